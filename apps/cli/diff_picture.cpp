#include "diff_picture.hpp"

#include <diorama/game.hpp>
#include <diorama/physics.hpp>
#include <diorama/renderer.hpp>
#include <diorama/review.hpp>
#include <diorama/script.hpp>
#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "budgets.hpp"
#include "console.hpp"
#include "output.hpp"
#include "picture_files.hpp"
#include "versions.hpp"
#include "viewing.hpp"

namespace diorama::cli {
namespace {

/// The disk, with other bytes in one file.
class FilesWithVersion final : public FileSource {
 public:
  FilesWithVersion(const std::string& path, std::string bytes)
      : identity_(diskFiles()->identity(path)), bytes_(std::move(bytes)) {}

  Result<std::string> read(const std::string& path) const override {
    return identity(path) == identity_ ? bytes_ : diskFiles()->read(path);
  }
  std::string identity(const std::string& path) const override { return diskFiles()->identity(path); }
  std::vector<std::string> list(const std::string& folder) const override {
    return diskFiles()->list(folder);
  }

 private:
  std::string identity_;
  std::string bytes_;
};

Result<std::unique_ptr<Game>> openVersion(const std::string& file, const std::string& path) {
  Result<SceneVersion> version = readVersion(file, file);
  if (!version) return fail(version.error());
  WorldOptions options = worldOptions("");
  options.files =
      std::make_shared<FilesWithVersion>(path, version->bytes.empty() ? "{}" : std::move(version->bytes));
  auto game = std::make_unique<Game>(GameOptions{.world = options, .mode = Mode::Edit});
  enableLua(*game);
  enablePhysics(*game);
  if (const Result<Scene> scene = game->open(path); !scene) return fail(scene.error());
  game->settle();
  return game;
}

/// The scene's own view if no change has a place.
View viewOfChanges(const World& world, const NodeChanges& changes, float aspect) {
  Bounds box;
  for (const auto* nodes : {&changes.added, &changes.changed}) {
    for (const NodeId node : *nodes) box.add(world.bounds(node));
  }
  for (const MarkerLine& line : changes.outlines) {
    box.add(line.origin + DVec3(line.from));
    box.add(line.origin + DVec3(line.to));
  }
  return box.empty() ? world.view(aspect) : View::framing(box, aspect);
}

/// What is unchanged fades, or the colours would be lost in a colourful scene.
std::vector<NodeTint> tintsOfChanges(const World& world, const NodeChanges& changes) {
  constexpr float kStrength = 0.75F;
  std::vector<NodeTint> tints;
  if (changes.added.empty() && changes.changed.empty() && changes.removed.empty()) return tints;
  for (const NodeId node : world.roots()) tints.push_back({node, Vec3(0.42F), kStrength});
  for (const NodeId node : changes.added) tints.push_back({node, kAddedColor, kStrength});
  for (const NodeId node : changes.changed) tints.push_back({node, kChangedColor, kStrength});
  return tints;
}

}  // namespace

Result<> writeDiffPicture(const Arguments& arguments, const std::string& older, const std::string& newer,
                          const std::string& path) {
  const std::string output = arguments.text("--picture");
  if (isStandardOutput(output))
    return wrongUsage("the changes are printed, so --picture needs a file's name");
  if (!hasPictureName(output))
    return wrongUsage("--picture names the picture to write, which must end in .png or .jpg");
  for (const std::string& scene : {older, newer, path}) {
    if (std::error_code error; std::filesystem::equivalent(output, scene, error))
      return wrongUsage("--picture would overwrite the scene; give it another name");
  }
  progress("Opening the scenes");
  const auto before = openVersion(older, path);
  if (!before) return fail(before.error());
  const auto after = openVersion(newer, path);
  if (!after) return fail(after.error());
  const World& world = (*after)->world();
  // What is missing from the picture is worth saying, but the exit status is the diff's.
  for (Diagnostic problem : (*after)->diagnostics()) {
    problem.severity = Severity::Warning;
    report(problem);
  }

  const NodeChanges changes = compareWorlds((*before)->world(), world);
  const Vec2 size = pictureSize(arguments);
  const Result<View> view = arguments.has("--camera") ? chosenView(arguments, world)
                                                      : viewOfChanges(world, changes, size.x / size.y);
  if (!view) return fail(view.error());
  const RenderOptions options{.width = static_cast<int>(size.x),
                              .height = static_cast<int>(size.y),
                              .repeatable = true,
                              .lines = changes.outlines,
                              .tints = tintsOfChanges(world, changes)};

  progress("Drawing");
  auto renderer = Renderer::headless(arguments.text("--device"));
  if (!renderer) return fail(renderer.error());
  report(renderer->warnings());
  return renderer->render(world, *view, options)
      .and_then([&](const RenderStats& /*stats*/) { return renderer->picture(); })
      .and_then([&](const Picture& picture) { return writePicture(output, picture); });
}

}  // namespace diorama::cli
