#include <fmt/core.h>

#include <algorithm>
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

constexpr std::string_view kStarterScene = R"({
  "$schema": "diorama.schema.json",
  "diorama": 2,
  "env": { "background": "#a9c4e0", "ambient": "#7c8796" },
  "nodes": {
    "sun": { "light": { "kind": "sun" }, "eulerAngles": [-50, 35, 0] },
    "view": { "camera": { "fov": 40 }, "position": [0, 2.6, 6.5], "eulerAngles": [-16, 0, 0] },
    "ground": { "mesh": { "kind": "plane", "size": [60, 60] }, "material": { "color": "#7f9470" } },
    "crate": {
      "mesh": { "kind": "box" },
      "material": { "color": "#d9823b" },
      "position": [-0.9, 0.5, 0],
      "eulerAngles": [0, 30, 0],
      "components": { "Spin": { "speed": 45 } }
    },
    "ball": {
      "mesh": { "kind": "sphere", "radius": 0.6 },
      "material": { "color": "#3b6fd9", "roughness": 0.3 },
      "position": [0.9, 0.6, 0]
    }
  }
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
  const std::string schemaName = "diorama.schema.json";
  const std::string schema = sceneSchema(types).pretty() + "\n";
  const Result<> written =
      files.make(std::string(kProjectFileName), "{\n  \"plugins\": [],\n  \"guids\": {}\n}\n")
          .and_then([&] {
            return scenesBelow(folder).empty() ? files.make("main.scene.json", kStarterScene) : Result<>();
          })
          .and_then([&] {
            return options.updateSchema ? files.write(schemaName, schema, "written")
                                        : files.make(schemaName, schema,
                                                     "it is out of date, and --update-schema writes it anew");
          })
          .and_then([&] { return files.make(".vscode/settings.json", kEditorSettings); })
          .and_then([&] { return files.addAttributes(); });
  if (!written) return fail(written.error());
  if (options.git) files.steps.push_back({"git", setUpGit(folder, options.program)});
  return std::move(files.steps);
}

}  // namespace diorama
