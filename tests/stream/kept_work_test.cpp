// What play and edits have changed in a cell outlasts its going.
#include "stream_test.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class CellWork : public StreamTest {
 protected:
  /// The file, with all its cells loaded.
  Game& reopened(const std::string& name) {
    other_ = std::make_unique<Game>(GameOptions{.world = {.streams = false}});
    addChest(*other_);
    must(other_->open(folder.path(name + ".scene.json")));
    EXPECT_THAT(other_->diagnostics(), IsEmpty());
    return *other_;
  }
  void playInA() {
    goTo(0);
    world.setPosition(at("a/chest"), {3, 4, 5});
    world.setRotation(at("a/lamp"), fromEuler({0, 90, 0}));
    must(world.setColor(at("a/ground"), {1, 0, 0}));
    world.remove(at("a/lamp/bulb"));
    *world.modify<Chest>(at("a/chest")) = {.gold = 9, .owner = at("a/ground"), .mood = 2};
    world.add<Chest>(at("a/lamp"))->gold = 1;
  }
  static void expectPlayed(const World& in) {
    EXPECT_EQ(in.transform(in.find("a/chest")).position, Vec3(3, 4, 5));
    EXPECT_TRUE(near(in.worldMatrix(in.find("a/lamp")).axis(0), {0, 0, -1}));
    EXPECT_EQ(in.material(in.find("a/ground"))->color, Vec3(1, 0, 0));
    EXPECT_FALSE(in.find("a/lamp/bulb"));
    EXPECT_EQ(in.get<Chest>(in.find("a/chest"))->gold, 9);
    EXPECT_EQ(in.get<Chest>(in.find("a/chest"))->owner, in.find("a/ground"));
    ASSERT_NE(in.get<Chest>(in.find("a/lamp")), nullptr);
    EXPECT_EQ(in.get<Chest>(in.find("a/lamp"))->gold, 1);
  }

 private:
  std::unique_ptr<Game> other_;
};

TEST_F(CellWork, IsBackBeforeAnyAspectAttaches) {
  open(row());
  playInA();
  leave();
  EXPECT_EQ(game.files().size(), 1);
  Chest::log.clear();
  goTo(0);
  expectPlayed(world);
  EXPECT_EQ(world.get<Chest>(at("a/chest"))->mood, 2);
  EXPECT_THAT(Chest::log, testing::UnorderedElementsAre("attach a/chest 9", "attach a/lamp 1"));
}

TEST_F(CellWork, IsInASavedLayerWithoutReadingTheCell) {
  open(row("'overrides': {'lamp': {'eulerAngles': [0, 10, 0]}},"));
  playInA();
  must(scene.saveLayer(folder.path("loaded.scene.json")));
  leave();
  must(scene.saveLayer(folder.path("unloaded.scene.json")));
  EXPECT_EQ(files->reads("a.scene.json"), 1);
  EXPECT_EQ(files->reads("b.scene.json"), 0);
  expectPlayed(reopened("loaded").world());
  expectPlayed(reopened("unloaded").world());
  EXPECT_THAT(folder.read("unloaded.scene.json"), testing::Not(HasSubstr("mood")));

  game.workspace().close(scene);
  scene = must(game.open(folder.path("unloaded.scene.json")));
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_EQ(cellsThatAre(), "");
  goTo(0);
  expectPlayed(world);
}

TEST_F(CellWork, IsSavedIntoTheSceneAsOverrides) {
  open(row("'overrides': {'lamp': {'eulerAngles': [0, 10, 0]}},"));
  playInA();
  leave();
  must(scene.save());
  expectPlayed(reopened("main").world());
  goTo(0);
  expectPlayed(world);
  EXPECT_EQ(world.get<Chest>(at("a/chest"))->mood, 2);
  leave();
  const std::string saved = folder.read("main.scene.json");
  must(scene.save());
  EXPECT_EQ(folder.read("main.scene.json"), saved);
}

TEST_F(CellWork, KeepsAKeyOutOfATableThatCodeTookItFrom) {
  write("a", "'chest': {'components': {'Chest': {'items': {'key': 1, 'map': 2}}}}");
  open(row());
  goTo(0);
  world.modify<Chest>(at("a/chest"))->items = json("{'map': 2}");
  const auto savedLayer = [&] {
    return must(Value::parse(must(scene.collectLayer(folder.path("x.scene.json")))));
  };
  leave();
  EXPECT_EQ(savedLayer()["root"]["overrides"]["a/chest"]["components"]["Chest"]["items"],
            json("{'map': 2, 'key': null}"));
  goTo(0);
  EXPECT_EQ(world.get<Chest>(at("a/chest"))->items, json("{'map': 2}"));
}

TEST_F(CellWork, EndsWithPlay) {
  open(row());
  playInA();
  leave();
  game.setMode(Mode::Edit);
  goTo(0);
  EXPECT_EQ(world.get<Chest>(at("a/chest"))->gold, 5);
  EXPECT_TRUE(world.find("a/lamp/bulb"));
}

TEST_F(CellWork, IncludesTheComponentsOfItsRootAndTheNodesThatTheSceneAdds) {
  write("a", "'peg': {}", "'root': {'components': {'Chest': {'gold': 1}}}, ");
  open(row("'overrides': {'peg': {'children': {'flag': {'prefab': 'lamp.scene.json'}}}},") +
       ", 'guard': {'components': {'Chest': {'owner': {'$ref': 'flag/bulb'}}}}");
  EXPECT_FALSE(world.find("flag"));
  goTo(0);
  world.modify<Chest>(at("a"))->gold = 2;
  world.setPosition(at("flag/bulb"), {0, 9, 0});
  leave();
  EXPECT_EQ(world.get<Chest>(at("a")), nullptr);
  must(scene.saveLayer(folder.path("layer.scene.json")));
  goTo(0);
  for (const World* in : {&world, &reopened("layer").world()}) {
    EXPECT_EQ(in->get<Chest>(in->find("a"))->gold, 2);
    EXPECT_EQ(in->transform(in->find("flag/bulb")).position, Vec3(0, 9, 0));
    EXPECT_EQ(in->get<Chest>(in->find("guard"))->owner, in->find("flag/bulb"));
  }
}

TEST_F(CellWork, WarnsWhenItsNodeHasLeftTheFile) {
  open(row());
  goTo(0);
  world.setPosition(at("a/chest"), {3, 4, 5});
  leave();
  write("a", "'ground': {}");
  goTo(0);
  EXPECT_THAT(problems(),
              testing::ElementsAre(HasSubstr(R"(code had changed "chest" before "a" was unloaded)")));
}

TEST_F(CellWork, KeepsACellLoadedWhileCodeHasMovedNodesInOrOut) {
  open(row() + ", 'hand': {}");
  goTo(0);
  must(world.reparent(at("a/chest"), at("hand")));
  goTo(100);
  const NodeId decal = must(world.spawn(Value::Object{}, at("b/ground")));
  leave();
  EXPECT_EQ(cellsThatAre(), "a b ");
  must(scene.saveLayer(folder.path("layer.scene.json")));
  world.remove(decal);
  game.settle();
  EXPECT_EQ(cellsThatAre(), "a ");

  game.workspace().close(scene);
  scene = must(game.open(folder.path("layer.scene.json")));
  EXPECT_EQ(cellsThatAre(), "a ");
  EXPECT_EQ(world.parent(at("a/chest")), at("hand"));
}

TEST_F(CellWork, IncludesAFieldOfTheRootThatCodeSetToItsDefault) {
  write("a", "", "'root': {'components': {'Chest': {'gold': 3}}}, ");
  open(row("'components': {'Chest': {'items': 1}},"));
  goTo(0);
  world.modify<Chest>(at("a"))->gold = 0;
  leave();
  must(scene.saveLayer(folder.path("layer.scene.json")));
  goTo(0);
  for (const World* in : {&world, &reopened("layer").world()})
    EXPECT_EQ(in->get<Chest>(in->find("a"))->gold, 0);
}

struct Litterer {
  void detach(const Context& at) const {  // NOLINT(readability-convert-member-functions-to-static): a hook.
    (void)at.world.spawn(Value::Object{}, at.node, "litter");
  }
};

TEST_F(CellWork, IncludesANodeThatADetachingAspectSpawnsUnderAPart) {
  game.addAspect<Litterer>("Litterer");
  write("a", "'bin': {'components': {'Litterer': {}, 'Chest': {}}}");
  open(row());
  goTo(0);
  leave();
  EXPECT_EQ(world.parent(at("litter")), at("a/bin"));
  EXPECT_THAT(Chest::log, testing::ElementsAre("attach a/bin 0", "detach a/bin 0", "attach a/bin 0"));
}

using CellReferences = CellWork;

TEST_F(CellReferences, InFilesAreNullUntilTheCellLoadsAndAreNoWarning) {
  open(row("'overrides': {'lamp': {'removed': true}},") +
       ", 'junk': {}, 'guard': {'components': {'Chest': {'owner': {'$ref': 'b/chest'}}}}");
  const auto owner = [&] { return world.get<Chest>(at("guard"))->owner; };
  EXPECT_FALSE(owner());
  EXPECT_THAT(problems(), IsEmpty());
  goTo(100);
  EXPECT_EQ(owner(), at("b/chest"));
  leave();
  EXPECT_FALSE(owner());
  world.remove(at("junk"));
  must(scene.save());
  EXPECT_THAT(folder.read("main.scene.json"), HasSubstr(R"({"$ref": "b/chest"})"));
}

TEST_F(CellReferences, ThatCodeSetComeBackUnlessItSetsAnother) {
  open(row() +
       ", 'one': {'components': {'Chest': {}}}, 'two': {'components': {'Chest': {}}},"
       "'three': {'components': {'Chest': {'owner': {'$ref': 'b/chest'}}}}");
  const auto owner = [&](const char* holder) -> NodeId& { return world.modify<Chest>(at(holder))->owner; };
  goTo(100);
  owner("one") = owner("two") = at("b/chest");
  owner("three") = {};
  leave();
  EXPECT_FALSE(owner("one"));
  owner("two") = at("one");
  must(scene.saveLayer(folder.path("layer.scene.json")));
  goTo(100);
  for (const World* in : {&world, &reopened("layer").world()}) {
    EXPECT_EQ(in->get<Chest>(in->find("one"))->owner, in->find("b/chest"));
    EXPECT_EQ(in->get<Chest>(in->find("two"))->owner, in->find("one"));
    EXPECT_FALSE(in->get<Chest>(in->find("three"))->owner);
  }
}

TEST_F(CellReferences, OutlastAChangeToTheRestOfTheirListOrTable) {
  open(row() +
       ", 'guard': {'components': {'Chest': {'items': {'n': 1, 'key': {'$ref': 'b/chest'},"
       "'list': [{'$ref': 'b/lamp'}, {'$ref': 'guard'}, {'$ref': 'b/ground'}]}}}}");
  const auto itemsIn = [](const World& in) { return in.addressed(in.get<Chest>(in.find("guard"))->items); };
  // As a script would: it does not see the end of the list.
  world.modify<Chest>(at("guard"))->items =
      Value::Object{{"n", 2}, {"key", Value()}, {"list", Value::Array{Value(), at("guard"), at("c")}}};
  must(scene.saveLayer(folder.path("layer.scene.json")));
  goTo(100);
  leave();
  world.modify<Chest>(at("guard"))->items.set("more", true);
  goTo(100);
  const World& saved = reopened("layer").world();
  for (const Value& items : {itemsIn(world), itemsIn(saved)}) {
    EXPECT_EQ(items["n"], Value(2));
    EXPECT_EQ(items["key"], json("{'$ref': 'b/chest'}"));
    EXPECT_EQ(items["list"],
              json("[{'$ref': 'b/lamp'}, {'$ref': 'guard'}, {'$ref': 'b/ground'}, {'$ref': 'c'}]"));
  }
}

TEST_F(CellReferences, FollowTheirItemsWhenAListShifts) {
  open(row() + ", 'guard': {'components': {'Chest': {}}}");
  const auto afterChange = [&](const std::string& before, const std::string& meanwhile) {
    goTo(100);
    must(world.set(at("guard"), "components.Chest.items", json(before)));
    leave();
    world.modify<Chest>(at("guard"))->items = json(meanwhile);
    goTo(100);
    return world.addressed(world.get<Chest>(at("guard"))->items);
  };
  const std::string lamp = "{'$ref': 'b/lamp'}";
  const std::string first = "{'id': 1, 'who': {'$ref': 'b/chest'}}";
  const std::string second = "{'id': 2, 'who': " + lamp + "}";
  const std::string queue = "[" + first + "," + second + "]";
  EXPECT_EQ(afterChange(queue, "[{'id': 2}]"), json("[" + second + "]"));
  EXPECT_EQ(afterChange(queue, "[{'id': 2}, {'id': 3}]"), json("[" + second + ", {'id': 3}]"));
  EXPECT_EQ(afterChange(queue, "[{'id': 2}, {'id': 1}]"), json("[" + second + "," + first + "]"));
  EXPECT_EQ(afterChange(queue, "[{'id': 1}, {'id': 7}]"),
            json("[" + first + ", {'id': 7, 'who': " + lamp + "}]"));
  EXPECT_EQ(afterChange("[" + lamp + ", 5]", "[4, null, 5]"), json("[4, " + lamp + ", 5]"));
  EXPECT_EQ(afterChange("[4, 5, " + lamp + "]", "[5]"), json("[5, " + lamp + "]"));
  EXPECT_EQ(afterChange(first, "{}"), json("{}"));
  EXPECT_THAT(problems(), IsEmpty());

  afterChange("[{'who': {'$ref': 'b/chest'}}, {'who': " + lamp + "}]", "[{}]");
  EXPECT_THAT(problems(), testing::ElementsAre(HasSubstr("give each item an id")));
}

TEST_F(CellReferences, DoNotBringBackAKeyThatCodeTookOutOfATable) {
  write("a",
        "'pot': {}, 'chest': {'components': {'Chest': {'owner': {'$ref': 'pot'}, 'items': {'key': 1, "
        "'sword': 1}}}}");
  open(row());
  goTo(0);
  world.modify<Chest>(at("a/chest"))->items = json("{'sword': 1}");
  leave();
  must(scene.saveLayer(folder.path("layer.scene.json")));
  const World& saved = reopened("layer").world();
  const Value& items = saved.get<Chest>(saved.find("a/chest"))->items;
  EXPECT_EQ(items["key"], Value());
  EXPECT_EQ(items["sword"], Value(1));
}

TEST_F(CellReferences, InArgumentsKeepTheirCellLoaded) {
  write("guard", "", "'params': {'foe': {'type': 'ref'}}, ");
  open(row() + ", 'guard': {'prefab': 'guard.scene.json'}");
  goTo(100);
  must(world.set(at("guard"), "args.foe", at("b/chest")));
  leave();
  EXPECT_EQ(world.get(at("guard"), "args.foe"), Value(at("b/chest")));
  must(world.set(at("guard"), "args.foe", Value()));
  game.settle();
  EXPECT_EQ(cellsThatAre(), "");

  goTo(100);
  const NodeId dog = must(world.spawn(
      Value::Object{{"prefab", "guard.scene.json"}, {"args", Value::Object{{"foe", at("b/chest")}}}}));
  leave();
  EXPECT_EQ(cellsThatAre(), "b ");
  world.remove(dog);
  game.settle();
  EXPECT_EQ(cellsThatAre(), "");
}

using CellEdits = CellWork;

TEST_F(CellEdits, ReachIntoAnUnloadedCellAndOverruleWhatPlayDid) {
  open(row());
  goTo(0);
  world.setPosition(at("a/chest"), {3, 4, 5});
  leave();
  const std::string before = scene.text();
  must(scene.edit(Edit::set("a/chest", "position", Vec3(8, 0, 0))));
  leave();
  EXPECT_EQ(cellsThatAre(), "");
  goTo(0);
  EXPECT_EQ(world.transform(at("a/chest")).position, Vec3(8, 0, 0));
  leave();
  must(game.workspace().undo());
  EXPECT_EQ(scene.text(), before);
}

TEST_F(CellEdits, ToTheCellsOwnFileOutlastItsGoing) {
  open(row());
  goTo(0);
  must(scene.edit(Edit::add("well", Value::Object{}).in("a.scene.json")));
  leave();
  EXPECT_THAT(game.workspace().unsaved(), testing::ElementsAre(folder.path("a.scene.json")));
  goTo(0);
  EXPECT_TRUE(world.find("a/well"));
  leave();
  must(game.workspace().save());
  EXPECT_THAT(folder.read("a.scene.json"), HasSubstr("well"));
}

TEST_F(CellEdits, InALinkedWorkspaceShowWhenTheCellComes) {
  open(row());
  Game tab({.mode = Mode::Edit});
  tab.workspace().link(game.workspace());
  must(must(tab.open(folder.path("a.scene.json"))).edit(Edit::add("well", Value::Object{})));
  goTo(0);
  EXPECT_TRUE(world.find("a/well"));
}

TEST_F(CellEdits, ThatAddOrTakeAwayStreamLoseNothing) {
  open("'a': {'prefab': 'a.scene.json'}");
  playInA();
  must(scene.edit(Edit::set("a", "stream.distance", 10)));
  EXPECT_EQ(world.get(at("a"), "stream.distance"), Value(10));
  leave();
  EXPECT_FALSE(world.find("a/chest"));
  must(game.workspace().undo());
  game.step();
  expectPlayed(world);
}

TEST_F(CellEdits, ThatRenameAPartKeepWhatPlayDidToIt) {
  open(row());
  goTo(0);
  world.setPosition(at("a/lamp/bulb"), {3, 4, 5});
  leave();
  must(scene.edit(Edit::rename("bulb", "globe").in("lamp.scene.json")));
  must(scene.edit(Edit::rename("a", "first")));
  goTo(0);
  EXPECT_EQ(world.transform(at("first/lamp/globe")).position, Vec3(3, 4, 5));
}

}  // namespace
}  // namespace diorama::test
