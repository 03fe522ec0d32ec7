/// Arguments, spawning and moved parts, as clients see them.
#include "bridge/bridge_test.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class BridgePrefabs : public Bridge {
 protected:
  void SetUp() override {
    Bridge::SetUp();
    folder.write("parts/cap.json", R"({"nodes": {"peak": {}}})");
    folder.write("parts/goblin.json", R"({"diorama": 2,
      "params": {"hp": {"type": "integer", "default": 5, "min": 1}, "foe": {"type": "ref"}, "hat": {"type": "asset"}, "cry": ""},
      "root": {"position": [0, 0, -9], "components": {"Health": {"hp": {"$param": "hp"}}}},
      "nodes": {"hat": {"prefab": {"$param": "hat"}}, "coin": {"mesh": {"kind": "box"}}}})");
    must(scene.setText(R"({"diorama": 2, "params": {"wide": 9},
      "nodes": {"g": {"prefab": "parts/goblin.json"}, "b": {"position": [{"$param": "wide"}, 0, 0]}}})"));
  }
};

TEST_F(BridgePrefabs, SpawnsAnInstanceWithArguments) {
  const Value reply =
      ask(R"("type": "spawn", "prefab": "parts/goblin.json", "parent": "b", "position": [0, 0, 0],
    "args": {"hp": 8, "foe": {"$ref": "g"}, "hat": {"$asset": "parts/cap.json"}})");
  ASSERT_EQ(reply["result"], Value("instance-1")) << reply.text();
  EXPECT_EQ(world.get(at("instance-1"), "components.Health.hp"), Value(8));
  EXPECT_TRUE(near(placeOf("instance-1/hat/peak"), {9, 0, 0}));
  subscribe(1, "args", "instance-1");
  EXPECT_THAT(changes,
              ElementsAre(HasSubstr(
                  R"({"hp": 8, "foe": {"$ref": "g"}, "hat": {"$asset": "parts/cap.json"}, "cry": ""})")));
}

TEST_F(BridgePrefabs, SetsArgumentsAndSendsTheChange) {
  subscribe(1, "args", "g");
  subscribe(2, "args");
  ask(R"("type": "setArgs", "address": "g", "args": {"hp": 6})");
  EXPECT_THAT(changes, ElementsAre(R"([{"id": 1, "patch": [[["hp"], 6]]}])"));
  ask(R"("type": "setArgs", "args": {"wide": 2})");
  EXPECT_THAT(changes, ElementsAre(HasSubstr(R"("id": 2)")));
  EXPECT_TRUE(near(placeOf("b"), {2, 0, 0}));
}

TEST_F(BridgePrefabs, ListsParameters) {
  const std::string first =
      R"({"name": "hp", "type": "integer", "array": false, "variantSet": false, "default": 5, "doc": "", "min": 1})";
  EXPECT_EQ(ask(R"("type": "parameters", "prefab": "parts/goblin.json")")["result"].items().at(0).text(),
            first);
  subscribe(1, "parameters", "g");
  EXPECT_THAT(changes, ElementsAre(HasSubstr(first)));
  subscribe(2, "parameters");
  EXPECT_THAT(changes, ElementsAre(HasSubstr(R"("name": "wide")")));
}

TEST_F(BridgePrefabs, AMovedPartKeepsItsOwner) {
  ask(R"("type": "reparent", "address": "g/coin", "parent": "b")");
  const Value hit = ask(R"("type": "pick", "origin": [9, 0, 5], "direction": [0, 0, -1])")["result"];
  EXPECT_EQ(hit["address"], Value("g/coin"));
  EXPECT_EQ(hit["owners"].text(), R"(["g"])");
  ask(R"("type": "reparent", "address": "g/coin", "keepWorld": true)");
  EXPECT_FALSE(world.parent(at("g/coin")));
  EXPECT_TRUE(near(placeOf("g/coin"), {9, 0, 0}));
}

TEST_F(BridgePrefabs, TheNodesOfALayersBaseAreNoPiecesOfItsRoot) {
  folder.write("level.json", R"({"nodes": {"row": {"children": {"g": {"prefab": "parts/goblin.json"}}}}})");
  must(scene.setText(R"({"diorama": 2, "root": {"prefab": "level.json"}})"));
  EXPECT_EQ(ask(R"("type": "pick", "origin": [0, 0, 5], "direction": [0, 0, -1])")["result"]["owners"].text(),
            R"(["g"])");
}

TEST_F(BridgePrefabs, WrongRequestsChangeNothing) {
  const std::size_t nodes = world.stats().nodes;
  EXPECT_EQ(errorOf(R"("type": "spawn", "prefab": "parts/goblin.json", "args": {"hp": 0})"), "bad-value");
  EXPECT_EQ(errorOf(R"("type": "spawn", "prefab": "parts/goblin.json", "scale": "big")"), "bad-message");
  EXPECT_EQ(errorOf(R"("type": "spawn", "prefab": "gone.json")"), "missing-file");
  EXPECT_EQ(errorOf(R"("type": "setArgs", "address": "g", "args": {"hp": 2, "hq": 2})"), "unknown-field");
  EXPECT_EQ(errorOf(R"("type": "setArgs", "address": "g", "args": {"foe": {"$ref": "gone"}})"),
            "unknown-address");
  EXPECT_EQ(errorOf(R"("type": "reparent", "address": "g", "parent": "g/coin")"), "bad-value");
  ask(R"("type": "stop")");
  EXPECT_EQ(errorOf(R"("type": "setArgs", "address": "g", "args": {"hp": 2})"), "bad-message");
  EXPECT_EQ(world.stats().nodes, nodes);
  EXPECT_EQ(world.get(at("g"), "args.hp"), Value(5));
}

TEST_F(BridgePrefabs, NoArgumentOrExpressionNamesAFileOutsideTheProject) {
  const std::string text = scene.text();
  for (
      const char* request : {
          R"("type": "spawn", "prefab": "../x.json")",
          R"("type": "parameters", "prefab": "../x.json")",
          R"("type": "spawn", "prefab": "parts/goblin.json", "args": {"hat": {"$asset": "../x.json"}})",
          R"("type": "setArgs", "address": "g", "args": {"cry": "../../x.json"})",
          R"("type": "edit", "edit": {"op": "set", "address": "g", "field": "args.hat", "value": {"$asset": "../x.json"}})",
          R"("type": "edit", "edit": {"op": "set", "address": "g", "field": "args.cry", "value": {"$expr": "'x'"}})",
          R"("type": "edit", "edit": {"op": "set", "address": "/", "field": "params.file", "value": "../x.json"})",
          R"("type": "edit", "edit": {"op": "set", "address": "g/coin", "field": "material.map.$expr", "value": "'x'"})",
          R"("type": "edit", "edit": {"op": "add", "key": "n", "node": {"children": {"m": {"prefab": {"$expr": "'x'"}}}}})",
      }) {
    EXPECT_EQ(errorOf(request), "outside-project") << request;
  }
  EXPECT_EQ(scene.text(), text);
  EXPECT_EQ(
      errorOf(
          R"("type": "edit", "edit": {"op": "set", "address": "g", "field": "args.cry", "value": "Wait..."})"),
      "");
}

}  // namespace
}  // namespace diorama::test
