// Editing and saving roots, arguments and layers.
#include "edit/edit_fixture.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

constexpr const char* kHutText = R"({
  "diorama": 2,
  "params": { "paint": "#fff", "floors": { "type": "integer", "default": 1, "max": 4 } },
  "nodes": {
    "walls": { "mesh": { "kind": "box" }, "material": { "color": { "$param": "paint" } } },
    "light": { "prefab": "lamp.scene.json" }
  },
  "variants": { "roof": { "none": {}, "flat": { "walls": { "scale": 2, "children": { "slab": {} } } } } }
}
)";

constexpr const char* kNightText = R"({
  "diorama": 2,
  "root": {
    "prefab": "street.scene.json",
    "overrides": {
      // Dimmed.
      "lamp2/bulb": { "visible": false }
    }
  },
  "nodes": {
    "moon": {}
  }
}
)";

class Layers : public StreetTest {
 protected:
  Layers() { folder.write("hut.scene.json", kHutText); }
  void openHuts() {
    openInstead(
        "huts.scene.json",
        R"({"diorama": 2, "nodes": {"h": {"prefab": "hut.scene.json"}, "cart": {"position": [5, 0, 0]}}})");
  }
  Value overrides() const { return json(scene.text())["root"]["overrides"]; }
};

TEST_F(Layers, AnEditOfABaseNodeIsAnOverrideInTheLayerAndUndoRestoresItsBytes) {
  openInstead("night.scene.json", kNightText);
  const NodeId corner = scene.find("corner");
  apply(Edit::set("corner", "position.1", 2));
  apply(Edit::remove("lamp1"));
  apply(Edit::move("start", "moon"));
  apply(Edit::add("moth", Value::Object{}, "lamp2/bulb"));
  EXPECT_EQ(
      overrides(),
      json(R"({"lamp2/bulb": {"visible": false, "children": {"moth": {}}}, "corner": {"position": [5, 2, 0]},
                                  "lamp1": {"removed": true}, "start": {"parent": "moon"}})"));
  EXPECT_EQ(scene.find("corner"), corner);
  EXPECT_EQ(where("corner"), Vec3(5, 2, 10));
  EXPECT_EQ(where("start"), Vec3(0));
  must(scene.save());
  EXPECT_EQ(folder.read("street.scene.json"), kStreetText);
  EXPECT_EQ(reopened(folder.path("night.scene.json")), describeWorld(world));
  must(workspace.goTo(0));
  EXPECT_EQ(scene.text(), kNightText);
}

TEST_F(Layers, AnEditOfTheBaseReachesAnOpenLayer) {
  openInstead("night.scene.json", kNightText);
  const NodeId corner = scene.find("corner");
  apply(Edit::set("route", "position", Vec3(0, 0, 1)).in("street.scene.json"));
  EXPECT_EQ(world.worldMatrix(corner).position(), Vec3(5, 0, 1));
}

TEST_F(Layers, ASavedLayerGivesTheSameWorldAndShowsALaterMend) {
  world.remove(scene.find("lamp1/arm"));
  world.remove(scene.find("start"));
  world.setPosition(scene.find("corner"), {6, 0, 0});
  must(world.reparent(scene.find("lamp2/bulb"), scene.find("corner")));
  must(world.spawnPrefabWith("hut.scene.json", Value::Object{{"roof", "flat"}}, {}, scene.find("route")));
  const std::string path = folder.path("slot.scene.json");
  must(scene.saveLayer(path));
  EXPECT_EQ(folder.read("street.scene.json"), kStreetText);
  EXPECT_EQ(json(folder.read("slot.scene.json"))["root"],
            json(R"({"prefab": "street.scene.json", "overrides": {
    "route": {"children": {"instance-1": {"prefab": "hut.scene.json", "args": {"roof": "flat"}}}},
    "lamp1/arm": {"removed": true}, "start": {"removed": true}, "corner": {"position": [6, 0, 0]},
    "lamp2/bulb": {"parent": "corner"}}})"));
  EXPECT_THAT(folder.read("slot.scene.json"), HasSubstr("\n      \"corner\": {"));

  folder.write("street.scene.json", replaced(kStreetText, "[0, 0, 1e1]", "[0, 0, 20]"));
  World later;
  must(later.load(path));
  EXPECT_EQ(later.worldMatrix(later.find("lamp2/bulb")).position(), Vec3(6, 0, 20));
  EXPECT_TRUE(later.find("instance-1/slab"));
  EXPECT_FALSE(later.find("start"));
}

TEST_F(Layers, ALayerThatIsSavedOverItselfKeepsWhatItHad) {
  openInstead("night.scene.json", kNightText);
  world.remove(scene.find("start"));
  world.setPosition(scene.find("moon"), {0, 9, 0});
  must(scene.saveLayer(folder.path("night.scene.json")));
  EXPECT_THAT(folder.read("night.scene.json"), HasSubstr("// Dimmed."));
  EXPECT_EQ(overrides(), json(R"({"lamp2/bulb": {"visible": false}, "start": {"removed": true}})"));
  EXPECT_EQ(reopened(folder.path("night.scene.json")), describeWorld(world));
}

TEST_F(Layers, ALayerIsNeverWrittenOverItsOwnBase) {
  world.remove(scene.find("start"));
  EXPECT_FALSE(scene.saveLayer(folder.path("street.scene.json")));
  EXPECT_FALSE(scene.saveLayer(folder.path("lamp.scene.json")));
  EXPECT_EQ(folder.read("street.scene.json") + folder.read("lamp.scene.json"),
            std::string(kStreetText) + kLampText);
}

TEST_F(Layers, OnlyALayerKeepsTheScenesArgumentsAndASaveInPlaceSaysSo) {
  openInstead("hut.scene.json", kHutText);
  must(world.setSceneArguments(Value::Object{{"floors", 3}}));
  EXPECT_EQ(json(must(scene.collectLayer(folder.path("tall.scene.json"))))["root"]["args"],
            json(R"({"floors": 3})"));
  const auto notSaved = [&] {
    const Diagnostics problems = world.diagnostics();
    return std::ranges::count(problems, "not-saved", &Diagnostic::code);
  };
  EXPECT_EQ(notSaved(), 0);
  must(scene.save());
  EXPECT_EQ(notSaved(), 1);
  EXPECT_EQ(folder.read("hut.scene.json"), kHutText);
}

TEST_F(Layers, AnEditChecksArgumentsSwapsAndMoves) {
  openHuts();
  EXPECT_EQ(refusal(Edit::set("h", "args.floors", 9)), "bad-value");
  EXPECT_EQ(refusal(Edit::set("h", "args.roof", "dome")), "bad-value");
  EXPECT_EQ(refusal(Edit::set("h", "args.flors", 2)), "unknown-field");
  EXPECT_EQ(refusal(Edit::set("h/light", "prefab", "huts.scene.json")), "prefab-cycle");
  EXPECT_EQ(refusal(Edit::move("h/light", "h/light/arm")), "bad-edit");

  const NodeId walls = scene.find("h/walls");
  apply(Edit::set("h", "args.roof", "flat"));
  apply(Edit::move("h/slab", "cart"));
  EXPECT_EQ(scene.find("h/walls"), walls);
  EXPECT_EQ(where("h/slab"), Vec3(5, 0, 0));
  EXPECT_EQ(
      written("h"),
      json(
          R"({"prefab": "hut.scene.json", "args": {"roof": "flat"}, "overrides": {"slab": {"parent": "cart"}}})"));
}

TEST_F(Layers, TheFirstEditOfTheRootWritesIt) {
  openHuts();
  const std::string before = scene.text();
  apply(Edit::set("__root", "position", Vec3(0, 1, 0)));
  EXPECT_EQ(json(scene.text())["root"], json(R"({"position": [0, 1, 0]})"));
  EXPECT_EQ(where("cart"), Vec3(5, 1, 0));
  apply(Edit::undo());
  EXPECT_EQ(scene.text(), before);
  EXPECT_EQ(where("cart"), Vec3(5, 0, 0));
}

TEST_F(Layers, DataThatWouldLoadAsAParameterIsNotSaved) {
  struct Note {
    Value data;
  };
  world.components().add<Note>("Note").field("data", &Note::data);
  openHuts();
  world.add<Note>(scene.find("cart"))->data = Value::Object{{"$param", "x"}};
  EXPECT_EQ(codeOf(scene.save()), "bad-value");
}

}  // namespace
}  // namespace diorama::test
