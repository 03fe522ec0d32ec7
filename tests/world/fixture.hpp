/// A world over files in memory.
#pragma once

#include <diorama/world.hpp>

#include "support/support.hpp"
#include "world/sync.hpp"

namespace diorama::test {

/// A glTF file with these nodes and scene roots, in which mesh 0 is a red triangle.
inline std::string triangleModel(const std::string& nodes, const std::string& roots) {
  return R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": )" + roots + R"(}], "nodes": )" +
         nodes +
         R"(, "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "roughnessFactor": 0.25}}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                   "min": [0, 0, 0], "max": [1, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36,
      "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]})";
}

inline Value json(std::string_view text) { return must(Value::parse(text)); }

class WorldTest : public testing::Test {
 protected:
  /// Writes a scene with these members of `nodes`. They start on its first line.
  void prefab(const std::string& name, const std::string& nodes) {
    files->write(name, R"({"nodes": {)" + nodes + "}}");
  }
  SceneId open(const std::string& nodes) {
    prefab("main", nodes);
    return must(world.load("main"));
  }
  /// A lamp: `pole` at height 2, its `arm` one metre out, and a `bulb` below that.
  void lampPrefab() {
    prefab("lamp", R"("pole": {"mesh": {"kind": "cylinder"}, "position": [0, 2, 0], "children": {
      "arm": {"position": [1, 0, 0], "children": {
        "bulb": {"mesh": {"kind": "sphere"}, "position": [0, -0.5, 0], "material": {"color": "#ff0", "roughness": 0.5}}}}}})");
  }
  /// Gives an open file other nodes, as an edit or a reload would.
  void rewrite(const std::string& name, const std::string& nodes) {
    SourceFile* file = world.state().library.find(name);
    must(file->document->assign(R"({"nodes": {)" + nodes + "}}"));
    syncFiles(world.state(), {&file, 1});
  }

  NodeId at(std::string_view address) { return must(world.require(address)); }
  Vec3 positionOf(std::string_view address) { return world.worldMatrix(at(address)).position(); }
  std::string field(std::string_view address, std::string_view name) {
    return world.addressed(world.definition(at(address))[name]).text();
  }
  Material materialOf(std::string_view address) {
    return world.state().stateOf(world.state().find(at(address))).look->material(0);
  }
  std::vector<std::string> addresses(const std::vector<NodeId>& nodes) const {
    std::vector<std::string> list;
    list.reserve(nodes.size());
    for (const NodeId node : nodes) list.push_back(world.address(node));
    return list;
  }
  std::vector<std::string> all() {
    std::vector<NodeId> nodes;
    world.forEach([&](NodeId node) { nodes.push_back(node); });
    return addresses(nodes);
  }
  std::vector<std::string> problems() const {
    std::vector<std::string> lines;
    for (const Diagnostic& diagnostic : world.diagnostics()) lines.push_back(diagnostic.text());
    return lines;
  }

  std::shared_ptr<MemoryFiles> files = std::make_shared<MemoryFiles>();
  World world{{files}};
};

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

}  // namespace diorama::test
