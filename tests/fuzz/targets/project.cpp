// The first file is diorama.project.json. The scene uses files at their present paths and at former ones.
#include <diorama/pack.hpp>

#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {
namespace {

constexpr const char* kSceneWithFormerPaths = R"({"nodes": {
  "a": {"prefab": "old.scene.json"}, "b": {"prefab": "huts/hut.scene.json"}, "c": {"model": "gone.gltf"},
  "d": {"mesh": {}, "material": {"base": "gone.json"}}, "e": {"prefab": "a/b/lamp.scene.json"}}})";

std::string outlineOfScene(const std::shared_ptr<MemoryFiles>& files, const std::string& path) {
  World world({.files = files});
  required(world.load(path), "no project file keeps a scene from loading");
  checkNodes(world);
  return outlineOf(world);
}

}  // namespace

bool runProject(std::string_view input) {
  static const std::string kUnmoved = outlineOfScene(Bundle().project(), kMain);
  const auto files = Bundle{"", {{"diorama.project.json", std::string(input)}}}.project();
  requireSame(outlineOfScene(files, kMain), kUnmoved, "a path that leads to a file means that file");

  files->write(kFolder + "user.scene.json", kSceneWithFormerPaths);
  const std::string outline = outlineOfScene(files, kFolder + "user.scene.json");
  const Result<Pack> pack =
      makePack(kFolder + "user.scene.json", {.source = {.files = files, .project = kFolder}});
  if (!pack) return !refused(pack.error()) && Value::parse(input);
  files->write(kFolder + "user.pack", pack->bytes);
  requireSame(outlineOfScene(files, kFolder + "user.pack"), outline,
              "a pack follows the same moves as a load");
  return true;
}

Inputs projectSeeds() {
  return {
      R"({"moved": {"old.scene.json": "older.scene.json", "older.scene.json": "lamp.scene.json", "huts/": "parts/",
    "gone.gltf": "fox.gltf", "gone.json": "paint.json", "a/b/lamp.scene.json": "lamp.scene.json"}, "guids": {}})"};
}

}  // namespace diorama::fuzz
