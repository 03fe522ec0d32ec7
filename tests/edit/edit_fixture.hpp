/// A project folder with a lamp prefab, and ways to compare worlds.
#pragma once

#include <diorama/scene.hpp>
#include <string>

#include "support/support.hpp"

namespace diorama::test {

inline Value json(std::string_view text) { return must(Value::parse(text)); }

/// A line for each node with all that can be read of it, and the diagnostics last.
inline std::string describeWorld(World& world, SceneId scene = {}) {
  world.update();
  std::string text;
  const auto describe = [&](NodeId node) {
    const Value definition = world.addressed(world.definition(node));
    text += world.address(node) + " < " + world.address(world.parent(node)) + " " + definition.text() +
            (world.visible(node) ? "" : " hidden");
    for (const Vec4& row : world.worldMatrix(node).rows)
      text += Value(Quat(row.w, row.x, row.y, row.z)).text();
    for (const auto& type : world.components().types()) {
      if (definition["components"][type->name].isNull()) continue;
      for (const FieldInfo& field : type->fields) {
        const Value value = world.get(node, "components." + type->name + "." + field.name);
        if (!value.isNull()) text += " " + field.name + "=" + world.addressed(value).text();
      }
    }
    text += "\n";
  };
  for (const NodeId root : world.roots(scene)) world.forEach(describe, root);
  // The last bits of the bounds depend on the order of the slots. The offset keeps round numbers off a step.
  const auto coarse = [](Vec3 corner) { return Value(glm::floor(corner * 64.F + 0.318F)).text(); };
  const Bounds bounds = world.bounds();
  return text + coarse(bounds.min) + coarse(bounds.max) + "\n";
}

struct Turret {
  NodeId barrel;
  NodeId target;
  std::vector<NodeId> allies;
  float range = 10;
  int shots = 0;
};

struct Scratch {
  int value = 0;
};

inline void registerTurret(World& world) {
  world.components()
      .add<Turret>("Turret")
      .field("barrel", &Turret::barrel)
      .field("target", &Turret::target)
      .field("allies", &Turret::allies)
      .field("range", &Turret::range, {.min = 0, .was = {"reach"}})
      .field("shots", &Turret::shots, {.transient = true});
}

/// A glTF file whose one triangle reaches `size` along X and Y, under the nodes Body and Body/Head.
inline std::string triangleModel(int size) {
  // Three little-endian vertices in base 64: (0, 0, 0), (1, 0, 0) and (0, 1, 0).
  const std::string scale = std::to_string(size);
  return R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"name": "Body", "children": [1, 2]}, {"name": "Head", "mesh": 0, "scale": [)" +
         scale + "," + scale + R"(, 1]}, {"name": "Tail.001", "translation": [0, 0, -1]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "min": [0, 0, 0], "max": [1, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]})";
}

inline constexpr const char* kLampText = R"({
  "nodes": {
    "pole": {
      "mesh": { "kind": "cylinder" },
      "children": {
        // It leans over the road.
        "arm": {
          "position": [0, 2, 0],
          "children": {
            "bulb": { "mesh": { "kind": "sphere" }, "components": { "Flicker": { "rate": 1, "on": { "$ref": "pole" } } } }
          }
        }
      }
    }
  }
}
)";

inline constexpr const char* kStreetText = R"({
  "diorama": 1,
  "nodes": {
    // The bent one.
    "lamp1": { "prefab": "lamp.scene.json", "position": [2.50, 0, 0] },
    "lamp2": { "prefab": "lamp.scene.json", "overrides": { "pole/arm": { "position": [0, 5, 0] } } },
    "route": {
      "position": [0, 0, 1e1],
      "children": {
        "start": {}, // by the gate
        "corner": { "position": [5, 0, 0], "mood": "odd" }
      }
    }
  }
}
)";

/// The text with the first `from` replaced, which must be there.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

class StreetTest : public testing::Test {
 protected:
  StreetTest() {
    registerTurret(world);
    folder.write("diorama.project.json", "{}\n");
    folder.write("lamp.scene.json", kLampText);
    folder.write("fox.gltf", triangleModel(1));
    scene = must(workspace.open(folder.write("street.scene.json", kStreetText)));
  }

  /// In place of the street.
  void openInstead(const std::string& name, const std::string& text) {
    workspace.close(scene);
    scene = must(workspace.open(folder.write(name, text)));
  }
  Edited apply(const Edit& edit) { return must(scene.edit(edit)); }
  Vec3 where(const std::string& address) {
    return world.worldMatrix(must(world.require(address))).position();
  }
  Value written(const std::string& key) const { return json(scene.text())["nodes"][key]; }
  std::string reopened(const std::string& path) const {
    World fresh;
    registerTurret(fresh);
    must(fresh.load(path));
    return describeWorld(fresh);
  }
  /// The code of an edit that must leave the text, the world and the history alone.
  std::string refusal(const Edit& edit) {
    const auto state = [&] {
      return scene.text() + describeWorld(world) + std::to_string(workspace.history().size());
    };
    const std::string before = state();
    std::string code = codeOf(scene.edit(edit));
    EXPECT_EQ(state(), before);
    return code;
  }

  TempFolder folder;
  World world;
  Workspace workspace{world};
  Scene scene;
};

}  // namespace diorama::test
