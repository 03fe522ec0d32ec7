#include <fmt/core.h>

#include <algorithm>
#include <diorama/import_godot.hpp>

#include "godot/resources/materials.hpp"
#include "godot/resources/model_file.hpp"
#include "godot/resources/scripts.hpp"
#include "godot/scenes/describe.hpp"
#include "godot/scenes/scenes.hpp"
#include "godot/values.hpp"

namespace diorama {
namespace godot {
namespace {

namespace fs = std::filesystem;

constexpr const char* kProjectFile = "project.godot";

/// The folder at or above `start` that has a project file.
std::optional<fs::path> projectAbove(const fs::path& start, const FileSource& files, bool isOnDisk) {
  fs::path folder = start.empty() ? "." : start.lexically_normal();
  for (fs::path whole = (isOnDisk ? fs::absolute(folder) : "/" / folder).lexically_normal() / "";;
       whole = whole.parent_path().parent_path() / "") {
    const Result<std::string> text = files.read(folder / kProjectFile);
    if (text || text.error().first().code != "missing-file") return folder;
    if (!whole.has_relative_path()) return std::nullopt;
    folder = (folder / "..").lexically_normal();
  }
}

Result<const Properties*> settingsOf(Project& project) {
  constexpr int kConfigOfGodot4 = 5;
  const Result<const File*>& file = project.loadSettings(kProjectFile);
  if (!file) return fail(file.error());
  const Properties& settings = (*file)->main->properties;
  if (settings["config_version"].asInteger(kConfigOfGodot4) < kConfigOfGodot4)
    return fail("bad-asset", std::string(kFromGodot3), {project.shown(kProjectFile)});
  return &settings;
}

/// The project's own choice; or, if it has none, its largest scene.
Result<std::string> mainSceneOf(Context& context, const Properties& settings) {
  Project& project = context.project;
  if (const std::string& written = settings["application/run/main_scene"].text; !written.empty()) {
    const Result<std::string> path = project.locate(written);
    if (path && project.paths().contains(*path)) return path;
    context.warn("missing-file", {project.shown(kProjectFile)},
                 fmt::format("the main scene, {}, is not in the project; the largest one stands in",
                             Value(written).text()));
  }
  std::string largest;
  std::ptrdiff_t most = -1;
  for (const std::string& path : project.paths()) {
    if (!isSceneFile(path)) continue;
    const Result<const File*>& file = project.load(path);
    const std::ptrdiff_t size = file ? std::ssize((*file)->nodes) : 0;
    if (size > most) std::tie(largest, most) = std::pair(path, size);
  }
  if (largest.empty())
    return fail("missing-file", "this project has no scenes", {project.shown(kProjectFile)});
  return largest;
}

/// Scripts load resources that no scene names, so a whole project's import has those too.
void convertLoose(Context& context, const std::string& path) {
  const Result<const File*>& file = context.project.load(path);
  if (!file) return context.warn(file.error(), {context.project.shown(path)});
  const Resource* resource = (*file)->main;
  if (resource == nullptr) return;
  if (resource->type == "MeshLibrary") convertLibrary(context, *resource);
  if (resource->type.ends_with("Material3D")) materialFile(context, materialOf(context, resource));
  if (resource->type == "ArrayMesh")
    drawableOf(context, {.kind = Variant::Kind::Resource, .resource = resource});
}

/// What the project's settings say of every scene goes into the main one.
void applySettings(Context& context, const Properties& settings) {
  Value& document = context.result.documents.at(context.result.mainScene);
  Value env = document["env"].isNull() ? Value::Object{} : document["env"];
  if (const Variant& color = settings["rendering/environment/defaults/default_clear_color"];
      !color.numbers.empty() && env.find("background") == nullptr && env.find("sky") == nullptr)
    env.set("background", colorValue(color.asPoint()));
  if (settings.has("physics/3d/default_gravity") || settings.has("physics/3d/default_gravity_vector")) {
    const Point gravity = settings["physics/3d/default_gravity_vector"].asPoint({0, -1, 0}) *
                          settings["physics/3d/default_gravity"].asNumber(9.8);
    env.set("gravity", pointValue(glm::clamp(gravity, -1e6, 1e6)));
  }
  if (env.size() == 0) return;
  document.erase("env");
  document.editMembers().emplace(document.editMembers().begin() + 1, "env", std::move(env));
}

Result<Conversion> convertProject(Project& project, const std::optional<std::string>& onlyScene,
                                  const GodotOptions& options) {
  const Result<const Properties*> settings = settingsOf(project);
  if (!settings) return fail(settings.error());
  Context context(project, options);
  context.result.source = "the Godot project " + Value((**settings)["application/config/name"].text).text();
  context.result.isProject = true;
  const Result<std::string> main = onlyScene ? *onlyScene : mainSceneOf(context, **settings);
  if (!main) return fail(main.error());
  const Result<const File*>& file = project.load(*main);
  if (!file) return fail(file.error());
  if ((*file)->nodes.empty())
    return fail("bad-asset",
                "this is a resource and no scene; import its project's folder, or a scene that uses it",
                {project.shown(*main)});

  std::vector<std::string> paths{*main};
  if (!onlyScene) {
    std::ranges::copy_if(project.paths(), std::back_inserter(paths), [](const std::string& path) {
      return isSceneFile(path) || isModelFile(path) || isResourceFile(path);
    });
  }
  for (std::size_t index = 0; index < paths.size(); ++index) {
    if (options.progress) options.progress("Converting", index, paths.size());
    if (extensionOf(paths[index]) == ".blend") {
      context.leaveOut("Blender files", paths[index]);
    } else if (isResourceFile(paths[index]) && index > 0) {
      convertLoose(context, paths[index]);
    } else {
      sceneAt(context, paths[index], {project.shown(paths[index])});
    }
  }
  while (!context.wantedScenes.empty()) {
    const auto [path, user] = context.wantedScenes.back();
    context.wantedScenes.pop_back();
    sceneAt(context, path, user);
  }
  declareScripts(context);
  context.result.mainScene = context.outputPath(*main, ".scene.json");
  if (!onlyScene || project.locate((**settings)["application/run/main_scene"].text).value_or("") == *main)
    applySettings(context, **settings);
  Conversion& result = context.result;
  std::erase_if(result.fileIdentities, [&](const auto& entry) {
    return !result.documents.contains(entry.first) && !result.files.contains(entry.first);
  });
  return std::move(result);
}

}  // namespace
}  // namespace godot

Result<Conversion> convertGodot(const std::string& source, const GodotOptions& options) {
  namespace fs = std::filesystem;
  const std::shared_ptr<const FileSource> files = options.files ? options.files : diskFiles();
  const bool isScene = godot::isSceneFile(source) || godot::isResourceFile(source);
  const fs::path start = isScene || fs::path(source).filename() == godot::kProjectFile
                             ? fs::path(source).parent_path()
                             : fs::path(source);
  const std::optional<fs::path> root = godot::projectAbove(start, *files, !options.files);
  const auto whole = [](const fs::path& path) {
    return fs::absolute(path.empty() ? "." : path).lexically_normal() / "";
  };
  if (!root) {
    const bool isOld = files->read(start / "engine.cfg").has_value();
    return fail("missing-file",
                isOld
                    ? std::string(godot::kFromGodot3)
                    : "this is not in a Godot project: neither its folder nor one above has a project.godot",
                {source});
  }
  if (!isScene && whole(*root) != whole(start))
    return fail("missing-file",
                fmt::format("this folder is inside the project {}; import that, or one of its scenes",
                            Value(root->string()).text()),
                {source});

  godot::Project project(*root, options.files);
  std::optional<std::string> scene;
  if (isScene)
    scene = fs::absolute(source).lexically_normal().lexically_relative(whole(*root)).generic_string();
  return godot::convertProject(project, scene, options);
}

}  // namespace diorama
