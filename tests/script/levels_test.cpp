/// Changing level, and saving and loading.
#include <diorama/stream.hpp>
#include <filesystem>

#include "script/project_test.hpp"

namespace diorama::test {
namespace {

class Levels : public LuaProject {
 protected:
  Levels() {
    script("Hero", R"(return { fields = { gold = 0, friend = { type = "ref" } },
      start = function(self) log("start") end,
      on = { run = function(self, event) log({ load("local self = ... " .. event.code)(self) }) end } })");
    level("two.scene.json", "'cave': {'position': [{'$param': 'depth'}, 0, 0]}", "'params': {'depth': 1}, ");
  }
  void SetUp() override {
    play(
        "'wide': {'camera': {}}, 'coin': {}, 'raft': {'position': [5, 0, 0], 'children': {"
        "'hero': {'position': [0, 1, 0], 'components': {'Hero': {}}, 'children': {'eye': {'camera': {}}}}}}");
    logAfter();
  }
  /// Runs Lua in the hero's handler, and gives what it returns.
  std::string run(const std::string& code) {
    game.emit("run", Value::Object{{"code", code}});
    const std::vector<std::string> logged = logAfter();
    return logged.empty() ? "" : logged.front();
  }
  Value gold() const { return world.get(at("hero"), "components.Hero.gold"); }
};

TEST_F(Levels, OpeningReplacesTheNodesAtTheEndOfTheFrame) {
  EXPECT_EQ(run("return game.open('two.scene.json', { depth = 7 }), game.find('cave') == nil"),
            "[true, true]");
  EXPECT_TRUE(near(placeOf("cave"), {7, 0, 0}));
  EXPECT_FALSE(world.find("hero"));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Levels, OneThatDoesNotLoadLeavesTheGameAsItIs) {
  folder.write("broken.scene.json", "{\n\"nodes\": {");
  EXPECT_THAT(run("self.gold = 3; return game.open('broken.scene.json')"), testing::StartsWith("[false, "));
  EXPECT_THAT(problems(), isOneProblemWith("broken.scene.json:2:"));
  level("layer.scene.json", "", "'root': {'prefab': 'broken.scene.json'}, ");
  EXPECT_THAT(run("return game.open('layer.scene.json')"), testing::StartsWith("[false, "));
  EXPECT_THAT(run("return game.open('two.scene.json', { dept = 7 })"), HasSubstr("depth"));
  EXPECT_EQ(gold(), Value(3));
}

TEST_F(Levels, AKeptNodeComesAlongWithItsFieldsItsScriptAndTheCamera) {
  folder.write("bare.scene.json", R"({"diorama": 2, "nodes": {"own": {"camera": {}}}})");
  run("self.gold = 3; self.friend = game.find('eye'); game.camera = self.friend; game.keep(self.node); "
      "game.open('bare.scene.json')");
  EXPECT_THAT(logAfter(), IsEmpty());
  EXPECT_TRUE(near(placeOf("hero"), {5, 1, 0}));
  EXPECT_EQ(run("return self.gold, self.friend.name, game.camera.name, game.find('raft') == nil"),
            R"([3, "eye", "eye", true])");
  run("game.save('a'); game.load('a')");
  run("game.open('two.scene.json')");
  EXPECT_EQ(gold(), Value(3));
  run("game.keep(self.node, false); game.open('bare.scene.json')");
  EXPECT_FALSE(world.find("hero"));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Levels, AKeptNodeIsNotDoubledInALevelThatHasIt) {
  run("self.gold = 3; self.node.position = vec3(9); game.remove(game.find('coin')); game.keep(self.node); "
      "game.open('main.scene.json')");
  EXPECT_THAT(logAfter(), IsEmpty());
  EXPECT_EQ(world.stats().nodes, 5U);
  EXPECT_EQ(gold(), Value(3));
  EXPECT_TRUE(near(placeOf("hero"), {5, 1, 0}));
}

TEST_F(Levels, AKeptNodeKeepsItsLossesAndItsChildrensNamesThroughLoads) {
  run("game.spawn({ name = 'hat' }, self.node); game.find('coin').parent = self.node; "
      "game.find('coin').position = vec3(3);"
      "game.remove(game.find('eye')); self.node.scale = vec3(2); self.node.visible = false; "
      "game.keep(self.node)");
  for (const char* next : {"main", "two", "two", "main"}) {
    run("game.save('a'); game.load('a')");
    run(fmt::format("game.open('{}.scene.json')", next));
    EXPECT_EQ(run("local c = self.node.children; table.sort(c, function(a, b) return a.name < b.name end);"
                  "return c, game.find('coin').position, self.node.scale.x, self.node.visible"),
              R"([[{"$ref": "coin"}, {"$ref": "hat"}], [3, 3, 3], 2, false])")
        << next;
  }
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Levels, AKeptNodeBringsItsShadowsAndItsMaterialsColoursToALevelThatHasIt) {
  folder.write("car.gltf", R"({"asset": {"version": "2.0"}, "materials": [{"name": "Paint.001"}]})");
  level("one.scene.json", "'car': {'model': 'car.gltf'}");
  must(game.openLevel(folder.path("one.scene.json")));
  must(world.set(at("car"), "materials.Paint.001.color", "#f00"));
  must(world.set(at("car"), "castShadows", false));
  must(game.keep(at("car")));
  must(game.openLevel(folder.path("one.scene.json")));
  EXPECT_EQ(world.get(at("car"), "materials.Paint.001.color").asColor(), Vec3(1, 0, 0));
  EXPECT_EQ(world.get(at("car"), "castShadows"), Value(false));
}

TEST_F(Levels, AKeptNodeWhoseKeyTheLevelUsesGetsANumber) {
  level("clash.scene.json", "'eye': {'position': [0, 0, 9]}");
  run("self.friend = game.find('eye'); game.keep(self.node); game.open('clash.scene.json')");
  EXPECT_EQ(run("return self.friend.name, self.friend.parent.name, self.friend.camera ~= nil"),
            R"(["eye-1", "hero", true])");
  EXPECT_TRUE(near(placeOf("eye"), {0, 0, 9}));
  EXPECT_THAT(problems(), isOneProblemWith("renamed", "eye-1"));
}

TEST_F(Levels, AKeptPartThatLeftItsInstanceIsStillThatPart) {
  level("bag.scene.json", "'sword': {'mesh': {'kind': 'box'}, 'children': {'tip': {'position': [0, 1, 0]}}}");
  level("one.scene.json",
        "'knight': {'children': {'hand': {'position': [2, 0, 0]}, 'bag': {'prefab': 'bag.scene.json'}}}");
  level("clash.scene.json", "'bag': {'prefab': 'bag.scene.json'}");
  for (const auto& [next, bag] : {std::pair("two", "bag"), {"one", "bag"}, {"clash", "bag-1"}}) {
    SCOPED_TRACE(next);
    must(game.keep(world.find("knight"), false));
    must(game.openLevel(folder.path("one.scene.json")));
    must(world.reparent(at("bag/sword"), at("hand")));
    must(game.keep(at("knight")));
    must(game.openLevel(folder.path(std::string(next) + ".scene.json")));
    EXPECT_THAT(world.children(at("hand")), testing::ElementsAre(at(std::string(bag) + "/sword")));
    EXPECT_TRUE(near(placeOf(std::string(bag) + "/tip"), {2, 1, 0}));
  }
}

TEST_F(Levels, AKeptCellKeepsWhatPlayChangedInIt) {
  level("hold.scene.json", "'crate': {'mesh': {'kind': 'box'}}, 'rat': {}");
  level("one.scene.json", "'ship': {'children': {'hold': {'prefab': 'hold.scene.json', 'stream': {}}}}");
  Streaming streaming = world.streaming();
  for (const bool isAway : {false, true}) {
    SCOPED_TRACE(isAway);
    must(game.keep(world.find("ship"), false));
    must(game.openLevel(folder.path("one.scene.json")));
    must(streaming.load(at("hold")));
    world.setPosition(at("hold/crate"), {3, 0, 0});
    world.remove(at("hold/rat"));
    if (isAway) game.settle();
    ASSERT_EQ(!world.find("hold/crate"), isAway);
    must(game.keep(at("ship")));
    must(game.openLevel(folder.path("two.scene.json")));
    must(streaming.load(at("hold")));
    EXPECT_THAT(world.children(at("hold")), testing::ElementsAre(at("hold/crate")));
    EXPECT_TRUE(near(placeOf("hold/crate"), {3, 0, 0}));
    EXPECT_THAT(problems(), IsEmpty());
  }
}

TEST_F(Levels, AKeptPartOfACellStaysKeptWhileTheViewerIsAwayAndThroughALoad) {
  level("hold.scene.json", "'crate': {'mesh': {'kind': 'box'}}");
  level("one.scene.json", "'hold': {'prefab': 'hold.scene.json', 'stream': {}}");
  must(game.openLevel(folder.path("one.scene.json")));
  must(game.keep(must(world.streaming().reach("hold/crate"))));
  world.setPosition(at("hold/crate"), {3, 0, 0});
  game.settle();
  must(game.save("slot"));
  must(game.load("slot"));
  game.settle();
  // A layer over the loaded game must name a base that is on disk.
  must(game.workspace().scene().saveLayer(folder.path("layer.scene.json")));
  EXPECT_THAT(folder.read("layer.scene.json"), testing::HasSubstr("\"one.scene.json\""));
  must(game.openLevel(folder.path("two.scene.json")));
  EXPECT_TRUE(near(placeOf("crate"), {3, 0, 0}));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Levels, AKeptNodeKeepsItsReferenceIntoAKeptCellThatIsAway) {
  level("hold.scene.json", "'crate': {}");
  must(game.keep(at("hero")));
  const NodeId hold = must(
      world.spawn(Value::Object{{"prefab", "hold.scene.json"}, {"stream", Value::Object{}}}, {}, "hold"));
  must(game.keep(hold));
  must(world.set(at("hero"), "components.Hero.friend", must(world.streaming().reach("hold/crate"))));
  game.settle();
  ASSERT_FALSE(world.find("hold/crate"));
  must(game.openLevel(folder.path("two.scene.json")));
  const NodeId crate = must(world.streaming().reach("hold/crate"));
  EXPECT_EQ(world.get(at("hero"), "components.Hero.friend"), Value(crate));
}

TEST_F(Levels, AKeptInstanceKeepsItsArgumentsAndNeedsNoneOfItsLevels) {
  level("imp.scene.json", "'horn': {'position': [0, {'$param': 'size'}, 0]}, 'tail': {}",
        "'params': {'size': 1}, 'variants': {'mood': {'calm': {}, 'wild': {'tail': {'removed': true}}}}, ");
  level("one.scene.json",
        "'imp': {'prefab': 'imp.scene.json', 'args': {'size': {'$param': 'n'}}, 'position': [{'$expr': '2 * "
        "n'}, 0, 0],"
        "'overrides': {'horn': {'scale': {'$param': 'n'}}}}",
        "'params': {'n': 3}, ");
  level("three.scene.json", "'imp': {'prefab': 'imp.scene.json', 'position': [6, 0, 0]}");
  for (const char* next : {"two.scene.json", "three.scene.json"}) {
    must(game.keep(world.find("imp"), false));
    must(game.openLevel(folder.path("one.scene.json")));
    must(world.set(at("imp"), "args.mood", "wild"));
    must(game.keep(at("imp")));
    must(game.openLevel(folder.path(next)));
    EXPECT_TRUE(near(placeOf("imp/horn"), {6, 3, 0})) << next;
    EXPECT_EQ(world.transform(at("imp/horn")).scale, Vec3(3));
    EXPECT_EQ(world.arguments(at("imp")), json(R"({"size": 3, "mood": "wild"})"));
    EXPECT_FALSE(world.find("imp/tail"));
    EXPECT_THAT(problems(), IsEmpty());
  }
}

TEST_F(Levels, AScriptSeesTheSameTreeAfterALoad) {
  for (int i = 0; i < 2; ++i) {
    run("game.save('a'); game.load('a')");
    EXPECT_EQ(run("return self.node.parent.name, self.node.parent.parent == nil"), R"(["raft", true])");
  }
}

TEST_F(Levels, ASaveReplacesNoLevelAndSaysThatItFailed) {
  const std::string text = readText(level("saves/cave.scene.json", "'bat': {}"));
  std::string failed;
  const Subscription listener =
      game.onEvent("saveFailed", [&](const EventInfo& event) { failed = event.data["slot"].asString(); });
  run("game.save('cave')");
  game.step();
  EXPECT_EQ(failed, "cave");
  EXPECT_EQ(folder.read("saves/cave.scene.json"), text);
  EXPECT_THAT(problems(), isOneProblemWith("file-exists"));
}

TEST_F(Levels, LeavingPlayBringsBackTheFirstWithItsUnsavedEdits) {
  const std::string onDisk = folder.read("main.scene.json");
  edit(Edit::set("coin", "position", Vec3(1, 2, 3)));
  run("game.keep(self.node); game.open('two.scene.json')");
  run("game.save('a'); game.load('a')");
  game.setMode(Mode::Edit);
  EXPECT_TRUE(near(placeOf("coin"), {1, 2, 3}));
  EXPECT_EQ(folder.read("main.scene.json"), onDisk);
  undo();
  EXPECT_EQ(scene.text(), onDisk);
  EXPECT_EQ(codeOf(game.save("a")), "not-playing");
}

TEST_F(Levels, ALoadGivesWhatWasSavedAndStartsNothing) {
  frames(58);
  run("self.gold = 3; self.friend = game.spawn({ name = 'dog' }); game.remove(game.find('coin')); "
      "game.camera = game.find('eye'); game.save('Slot 1')");
  run("self.gold = 9; game.remove(self.friend); game.camera = nil; game.save('other')");
  EXPECT_EQ(run("return game.saves(), game.load('Slot 1')"), R"([["Slot 1", "other"], true])");
  EXPECT_NEAR(game.time(), 1, 1e-9);
  EXPECT_EQ(run("return self.gold, self.friend.name, game.find('coin') == nil, game.camera.name"),
            R"([3, "dog", true, "eye"])");
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Levels, ASaveIsALayerThatDependsOnNoOtherSlotAndFollowsItsLevel) {
  run("self.gold = 3; game.save('a'); game.load('a')");
  run("game.remove(game.find('coin')); game.save('b'); game.save('a')");
  std::filesystem::remove(folder.path("saves/a.scene.json"));
  level("main.scene.json", "'new': {}, 'coin': {}, 'hero': {'components': {'Hero': {}}}");
  Game later;
  enableLua(later);
  must(later.open(folder.path("saves/b.scene.json")));
  EXPECT_EQ(later.world().get(later.world().find("hero"), "components.Hero.gold"), Value(3));
  EXPECT_TRUE(later.world().find("new"));
  EXPECT_FALSE(later.world().find("coin"));
}

TEST_F(Levels, ABrokenSaveIsRefusedAndTheGameGoesOn) {
  run("self.gold = 3; game.save('a')");
  const std::string good = folder.read("saves/a.scene.json");
  const auto with = [&](const std::string& old, const std::string& text) {
    return std::string(good).replace(good.find(old), old.size(), text);
  };
  run("self.gold = 4");
  for (const std::string& text :
       {good.substr(0, good.size() / 2), std::string(), std::string("{}"), std::string(99, '\0'),
        with("main.scene", "gone.scene"), with("../main.scene", "a.scene"),
        with("\"gold\": 3", "\"gold\": \"much\"")}) {
    folder.write("saves/a.scene.json", text);
    EXPECT_THAT(run("return game.load('a')"), HasSubstr("cannot be loaded")) << text;
    EXPECT_EQ(gold(), Value(4));
  }
  EXPECT_THAT(problems(), testing::Each(HasSubstr("saves/a.scene.json")));
}

TEST_F(Levels, AnEmptySlotIsNoErrorAndAPathIsNoSlot) {
  EXPECT_THAT(run("return game.load('none')"), testing::StartsWith("[false, "));
  EXPECT_THAT(problems(), IsEmpty());
  for (const char* slot : {"../x", "/tmp/x", "a/b", "", ".", "x.json", " x"})
    EXPECT_EQ(codeOf(game.save(slot)), "bad-value") << slot;
  run("game.save('../x')");
  EXPECT_THAT(problems(), isOneProblemWith("Hero.lua:3:", "never a path"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("saves")));
}

TEST_F(Levels, ASaveThatFailsKeepsTheSlotsEarlierGame) {
  run("game.save('a')");
  const std::string good = folder.read("saves/a.scene.json");
  run("self.gold = 0 / 0; game.save('a')");
  EXPECT_EQ(folder.read("saves/a.scene.json"), good);
  EXPECT_THAT(problems(), testing::Contains(testing::AllOf(HasSubstr("error"), HasSubstr("gold"))));
}

}  // namespace
}  // namespace diorama::test
