/// Imports a Godot project that the test writes, and opens the result. Text here has single quotes.
#pragma once

#include <diorama/game.hpp>
#include <diorama/import_godot.hpp>
#include <diorama/physics.hpp>
#include <diorama/script.hpp>

#include "support/support.hpp"

namespace diorama::test {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;

inline Value jsonOf(const std::string& text) { return must(Value::parse(withDoubleQuotes(text))); }

/// A one-triangle model with the nodes that the test gives, of which the first is at the top.
inline std::string gltfWith(const std::string& nodes) {
  return withDoubleQuotes(R"({'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [)" + nodes +
                          R"(],
    'materials': [{'name': 'Paint', 'pbrMetallicRoughness': {'baseColorFactor': [1, 0, 0, 1]}}],
    'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}],
    'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3', 'min': [0, 0, 0], 'max': [1, 1, 0]}],
    'bufferViews': [{'buffer': 0, 'byteLength': 36}],
    'buffers': [{'byteLength': 36, 'uri': 'data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA'}]})");
}

class GodotTest : public testing::Test {
 protected:
  GodotTest() {
    write("project.godot", "config_version=5\n[application]\nrun/main_scene='res://main.tscn'\n");
  }

  void write(const std::string& path, const std::string& text) { source.write(path, withDoubleQuotes(text)); }
  void scene(const std::string& path, const std::string& sections) {
    write(path, "[gd_scene format=3]\n" + sections);
  }
  /// The main scene: these resources, a plain root, and these nodes.
  void mainScene(const std::string& resources, const std::string& nodes) {
    scene("main.tscn", resources + "\n[node name='Main' type='Node3D']\n" + nodes);
  }
  static std::string link(const std::string& path, const std::string& type = "PackedScene") {
    return "[ext_resource type='" + type + "' path='res://" + path + "' id='" + path + "']\n";
  }

  /// Imports, and opens the main scene, which must have no problem.
  void import(const std::string& from = "") {
    made = must(convertGodot(from.empty() ? source.root() : from));
    report = must(writeImport(made, output.root()));
    open(report.mainScene);
  }
  void open(const std::string& path) {
    game = std::make_unique<Game>();
    enablePhysics(*game);
    enableLua(*game);
    must(game->open(path));
    for (const Diagnostic& problem : game->diagnostics()) ADD_FAILURE() << problem.text();
  }

  World& world() const { return game->world(); }
  NodeId at(const std::string& address) const { return must(world().require(address)); }
  Value get(const std::string& address, const std::string& field) const {
    return world().get(at(address), field);
  }
  Vec3 positionOf(const std::string& address) const { return world().worldMatrix(at(address)).position(); }
  const Value& document(const std::string& stem = "main") const {
    return made.documents.at(stem + ".scene.json");
  }
  std::string warnings() const { return Error{made.warnings}.text(); }

  TempFolder source;
  TempFolder output;
  Conversion made;
  ImportReport report;
  std::unique_ptr<Game> game;
};

}  // namespace diorama::test
