#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <diorama/files.hpp>
#include <diorama/starter.hpp>
#include <filesystem>

#include "assets/project/guids.hpp"
#include "core/paths.hpp"
#include "core/platform/disk.hpp"
#include "document/document.hpp"
#include "project/starter/git_attributes.hpp"
#include "project/starter/git_setup.hpp"

namespace diorama {
namespace {

/// A file of the source folder `templates`, by its path from there.
struct TemplateFile {
  std::string_view path;
  std::string_view text;
};

constexpr TemplateFile kTemplateFiles[] = {
#include "templates.inc"
};

/// In the order of ProjectTemplate.
constexpr std::array<std::string_view, 3> kTemplateFolders{"scene/", "game/", "cpp/"};

/// The language server finds the definitions by this. They are hidden, so that they count as no script.
constexpr std::string_view kLuaSettings = R"({
  "runtime.version": "Lua 5.4",
  "runtime.path": ["?.lua"],
  "runtime.builtin": { "io": "disable", "os": "disable", "debug": "disable" },
  "workspace.library": [".luals"]
}
)";

constexpr std::string_view kEditorSettings = R"({
  "files.associations": { "*.scene.json": "jsonc" },
  "json.schemas": [{ "fileMatch": ["*.scene.json"], "url": "./diorama.schema.json" }]
}
)";

std::vector<std::string> scenesBelow(const std::string& folder) {
  std::vector<std::string> files = diskFiles()->list(folder);
  std::erase_if(files, [](const std::string& file) { return !hasExtension(file, ".scene.json"); });
  return files;
}

/// By their paths in the new project.
std::vector<std::pair<std::string, std::string_view>> filesOfTemplate(ProjectTemplate starter) {
  const std::string_view prefix = kTemplateFolders.at(static_cast<std::size_t>(starter));
  std::vector<std::pair<std::string, std::string_view>> files;
  for (const auto& [path, text] : kTemplateFiles) {
    if (path.starts_with(prefix)) files.emplace_back(path.substr(prefix.size()), text);
  }
  return files;
}

class StarterFiles {
 public:
  explicit StarterFiles(std::string folder) : folder_(std::move(folder)) {}

  /// `advice` goes with the news that a different file is there.
  Result<> make(const std::string& name, std::string_view bytes, std::string_view advice = {}) {
    if (!exists(name)) return write(name, bytes, "written");
    const bool differs = !advice.empty() && readFile(pathOf(name)).value_or("") != bytes;
    steps.push_back({name, differs ? fmt::format("kept; {}", advice) : "kept"});
    return {};
  }

  Result<> write(const std::string& name, std::string_view bytes, std::string outcome) {
    const std::filesystem::path path = pathOf(name);
    if (std::error_code error; !std::filesystem::create_directories(path.parent_path(), error) && error) {
      return fail("write-failed", fmt::format("cannot make this folder: {}", error.message()),
                  {path.parent_path().string()});
    }
    return writeFile(path.string(), bytes).map([&] { steps.push_back({name, std::move(outcome)}); });
  }

  /// A file that follows Diorama's version or the project's types.
  Result<> makeDerived(const std::string& name, std::string_view bytes, bool update) {
    return update ? write(name, bytes, "written")
                  : make(name, bytes, "it is out of date, and --update-schema writes it anew");
  }

  /// Half a template over a project's own files would not run, so it is written whole or not at all.
  Result<> checkTemplate(ProjectTemplate starter) const {
    for (const auto& [name, text] : filesOfTemplate(starter)) {
      if (starter == ProjectTemplate::Scene || !exists(name) || readFile(pathOf(name)).value_or("") == text)
        continue;
      return fail(
          "file-exists",
          "the template has a file of this name; start it in an empty folder, or leave --template out",
          {pathIn(folder_, name)});
    }
    return {};
  }

  Result<> addTemplate(ProjectTemplate starter) {
    if (starter == ProjectTemplate::Scene && !scenesBelow(folder_).empty()) return {};
    Result<> result = starter == ProjectTemplate::Cpp ? make(".gitignore", "/build/\n") : Result<>();
    for (const auto& [name, text] : filesOfTemplate(starter)) {
      if (result) result = make(name, text);
    }
    return result;
  }

  Result<> addAttributes() {
    const std::string name = ".gitattributes";
    const Result<std::string> old = readFile(pathOf(name));
    const std::string wanted = withDriverAttributes(old.value_or(""));
    if (!old || *old == wanted) return make(name, wanted);
    return write(name, wanted, "extended");
  }

  std::vector<InitStep> steps;

 private:
  std::string pathOf(const std::string& name) const { return folder_ + "/" + name; }
  /// A link that leads nowhere counts too.
  bool exists(const std::string& name) const {
    std::error_code error;
    return std::filesystem::exists(std::filesystem::symlink_status(pathOf(name), error));
  }

  std::string folder_;
};

}  // namespace

Value projectScripts(const std::string& folder) {
  Value scripts = Value::Object{};
  for (const std::string& scene : scenesBelow(folder)) {
    const auto document =
        readFile(scene).and_then([&](std::string bytes) { return Document::parse(std::move(bytes), scene); });
    if (!document) continue;
    for (const auto& [type, script] : (*document)->file().scripts) {
      if (scripts.find(type) == nullptr)
        scripts.set(type, pathFrom(folder + "/scene", pathBeside(scene, script)));
    }
  }
  return scripts;
}

Result<std::vector<InitStep>> initProject(const std::string& folder, const ComponentRegistry& types,
                                          const InitOptions& options) {
  StarterFiles files(folder);
  const std::string_view plugins = options.starter == ProjectTemplate::Cpp ? R"("build/libgame.so")" : "";
  const std::string_view definitions =
      std::ranges::find(kTemplateFiles, "common/diorama.d.lua", &TemplateFile::path)->text;
  const auto makeProjectFile = [&] {
    return files.make(std::string(kProjectFileName),
                      fmt::format("{{\n  \"plugins\": [{}],\n  \"guids\": {{}}\n}}\n", plugins));
  };
  const Result<> written =
      files.checkTemplate(options.starter)
          .and_then(makeProjectFile)
          .and_then([&] { return files.addTemplate(options.starter); })
          .and_then([&] {
            return files.makeDerived("diorama.schema.json", sceneSchema(types).pretty() + "\n",
                                     options.updateSchema);
          })
          .and_then(
              [&] { return files.makeDerived(".luals/diorama.d.lua", definitions, options.updateSchema); })
          .and_then([&] { return files.make(".luarc.json", kLuaSettings); })
          .and_then([&] { return files.make(".vscode/settings.json", kEditorSettings); })
          .and_then([&] { return files.addAttributes(); });
  if (!written) return fail(written.error());
  if (options.git) files.steps.push_back({"git", setUpGit(folder, options.program)});
  return std::move(files.steps);
}

}  // namespace diorama
