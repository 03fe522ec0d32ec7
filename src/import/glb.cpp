#include <algorithm>
#include <diorama/export.hpp>
#include <diorama/import.hpp>
#include <diorama/world.hpp>

namespace diorama {

Result<std::string> encodeGlb(const std::shared_ptr<const Mesh>& mesh) {
  // The node's key is the part's name in the file, and keys have rules that names do not.
  std::string key = mesh->name.empty() || mesh->name.starts_with("__") ? "mesh" + mesh->name : mesh->name;
  std::ranges::replace(key, '/', '_');

  World world({.files = std::make_shared<MemoryFiles>()});
  const Value scene = Value::Object{{"nodes", Value::Object{{key, Value::Object{}}}}};
  return world.load("mesh.scene.json", scene.text())
      .and_then([&](SceneId) { return world.setMesh(world.roots().front(), mesh); })
      .and_then([&] { return exportGlb(world); })
      .map([](Export glb) { return std::move(glb.bytes); });
}

}  // namespace diorama
