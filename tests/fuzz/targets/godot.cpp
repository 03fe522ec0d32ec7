// The input is the main scene of a Godot project, whose other files are those of tests/godot/project. One
// target's seeds are text and the other's binary.
#include <diorama/import_godot.hpp>

#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {
namespace {

const Files& godotProject() {
  static const Files kFiles = filesBelow("tests/godot/project");
  return kFiles;
}

bool convertAndLoad(const std::string& name, const Bundle& bundle) {
  const auto source = std::make_shared<MemoryFiles>();
  for (const Files* files : {&godotProject(), &bundle.named}) {
    for (const auto& [path, bytes] : *files) source->write(kFolder + path, bytes);
  }
  source->write(kFolder + name, bundle.first);
  const Result<Conversion> made = convertGodot(kFolder + name, {.files = source});
  if (!made) return refused(made.error());
  checkDiagnostics(made->warnings);

  const auto imported = std::make_shared<MemoryFiles>();
  const auto add = [&](const std::string& path, const std::string& bytes) {
    require(!path.starts_with('/') && ("/" + path).find("/../") == std::string::npos,
            "each file is in the folder", path);
    imported->write(kFolder + path, bytes);
  };
  for (const auto& [path, document] : made->documents) add(path, document.text());
  for (const auto& [path, bytes] : made->files) add(path, bytes);
  World world({.files = imported, .project = kFolder});
  required(world.load(kFolder + made->mainScene), "an imported scene loads");
  for (const Diagnostic& problem : world.diagnostics()) {
    // A model or an image is copied with its flaws.
    const bool isSources =
        !bundle.named.empty() &&
        (problem.code == "bad-asset" || problem.code == "missing-file" || problem.code == "limit");
    require(isSources || (problem.severity != Severity::Error && !problem.code.starts_with("unresolved")),
            "an import has no error and no address that leads nowhere", problem.text());
  }
  return true;
}

}  // namespace

bool runGodotText(std::string_view input) { return convertAndLoad("fuzz.tscn", Bundle::split(input)); }
bool runGodotBinary(std::string_view input) { return convertAndLoad("fuzz.scn", {std::string(input)}); }

Inputs godotTextSeeds() {
  const Files& project = godotProject();
  return {project.at("part.tscn"),
          Bundle{project.at("part.tscn").substr(0, project.at("part.tscn").find("[sub_resource")) +
                     "[node name=\"A\" type=\"Node3D\"]\n",
                 {{"thing.gd", project.at("thing.gd")}}}
              .joined(),
          Bundle{project.at("level.tscn").substr(0, project.at("level.tscn").find('\n')) +
                     "\n[ext_resource type=\"PackedScene\" path=\"res://big.gltf\" id=\"1\"]\n"
                     "[node name=\"A\" instance=ExtResource(\"1\")]\n",
                 {{"project.godot", project.at("project.godot")},
                  {"big.gltf.import", project.at("big.gltf.import")}}}
              .joined()};
}

Inputs godotBinarySeeds() {
  return {godotProject().at("part_binary.scn"), godotProject().at("part_compressed.scn")};
}

}  // namespace diorama::fuzz
