// Aspects, factories and selectors among roots, layers, arguments and moved parts.
#include <diorama/animator.hpp>

#include "support/game_test.hpp"
#include "support/rig.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Tally {
  int attaches = 0;
  int detaches = 0;
  int updates = 0;

  void attach(const Context& /*at*/) { ++attaches; }
  void update(const Context& /*at*/, double /*dt*/) { ++updates; }
  void detach(const Context& /*at*/) { ++detaches; }
};

/// A generator of `count` nodes.
struct Beads {
  int count = 0;

  Value rebuild(const ReadContext& /*at*/) const {
    return Value::Array(static_cast<std::size_t>(count), Value::Object{});
  }
};

class PlayingPrefabs : public GameTest {
 protected:
  PlayingPrefabs() {
    game.addAspect<Tally>("Tally");
    game.addAspect<Beads>("Beads").field("count", &Beads::count);
    game.addFactory("floors", [this](const ReadContext& /*at*/, const Value& args) {
      ++factoryRuns;
      return Value(Value::Array(static_cast<std::size_t>(args["count"].asNumber()), Value::Object{}));
    });
    MemoryFiles rig;
    writeRig(rig);
    for (const char* name : {"rig.gltf", "rig.bin"}) folder.write(name, must(rig.read(name)));
    write("island.json", R"("params": {"lift": 0, "count": 1},
      "variants": {"shore": {"sand": {}, "rock": {"__root": {"children": {"cliff": {"components": {"Tally": {}}}}}}}},
      "root": {"components": {"Tally": {}}},
      "nodes": {"coin": {"position": [0, {"$param": "lift"}, 0], "components": {"Tally": {}}},
                "hut": {"make": {"fn": "floors", "args": {"count": {"$param": "count"}}}},
                "chain": {"components": {"Beads": {"count": {"$param": "count"}}}}})");
  }

  void write(const std::string& name, const std::string& members) const {
    folder.write(name, R"({"diorama": 2, )" + members + "}");
  }
  void play(const std::string& nodes, const std::string& members = "") {
    open(nodes, Mode::Play, R"("diorama": 2, )" + members);
    EXPECT_THAT(problems(), IsEmpty());
  }
  void give(const std::string& address, std::string_view args) {
    must(address.empty() ? world.setSceneArguments(json(args)) : world.setArguments(at(address), json(args)));
    game.step();
  }
  std::vector<int> tallyOf(const std::string& address) const {
    const Tally* tally = world.get<Tally>(at(address));
    return tally != nullptr ? std::vector{tally->attaches, tally->detaches, tally->updates}
                            : std::vector<int>{};
  }
  std::size_t childrenOf(const std::string& address) const { return world.children(at(address)).size(); }

  int factoryRuns = 0;
};

TEST_F(PlayingPrefabs, AspectsKeepTheirStateWhenArgumentsChange) {
  play(R"("i": {"prefab": "island.json"})");
  give("i", R"({"lift": 2})");
  give("i", R"({"shore": "rock"})");
  edit(Edit::set("i", "args.count", 2));
  give("i", R"({"shore": "sand"})");
  EXPECT_THAT(tallyOf("i"), ElementsAre(1, 0, 4));
  EXPECT_THAT(tallyOf("i/coin"), ElementsAre(1, 0, 4));
  EXPECT_EQ(world.count<Tally>(), 2);
}

TEST_F(PlayingPrefabs, AspectsOfALayersBaseKeepTheirStateWhenTheScenesArgumentsChange) {
  play("", R"("root": {"prefab": "island.json"}, )");
  give("", R"({"lift": 2})");
  give("", R"({"shore": "rock", "count": 3})");
  EXPECT_THAT(tallyOf("__root"), ElementsAre(1, 0, 2));
  EXPECT_THAT(tallyOf("coin"), ElementsAre(1, 0, 2));
  EXPECT_THAT(tallyOf("cliff"), ElementsAre(1, 0, 1));
  EXPECT_EQ(childrenOf("hut"), 3);
  EXPECT_EQ(childrenOf("chain"), 3);
}

TEST_F(PlayingPrefabs, RecipesRunAgainOnlyForTheArgumentsThatTheyUse) {
  play(R"("i": {"prefab": "island.json"})");
  give("i", R"({"lift": 2})");
  give("i", R"({"shore": "rock"})");
  EXPECT_EQ(factoryRuns, 1);
  EXPECT_EQ(childrenOf("i/hut"), 1);
  give("i", R"({"count": 4})");
  EXPECT_EQ(factoryRuns, 2);
  EXPECT_EQ(childrenOf("i/hut"), 4);
  EXPECT_EQ(childrenOf("i/chain"), 4);
}

TEST_F(PlayingPrefabs, AFactoryOnARootRunsForEachInstance) {
  write(
      "tower.json",
      R"("params": {"count": 2}, "root": {"make": {"fn": "floors", "args": {"count": {"$param": "count"}}}})");
  write("keep.json", R"("nodes": {"t": {"prefab": "tower.json", "args": {"count": 3}}})");
  play(R"("a": {"prefab": "tower.json"}, "k": {"prefab": "keep.json"},
          "b": {"prefab": "tower.json", "make": {"args": {"count": 5}}})");
  const NodeId spawned = must(world.spawnPrefabWith("tower.json", json(R"({"count": 6})")));
  give("a", R"({"count": 4})");
  EXPECT_EQ(childrenOf("a"), 4);
  EXPECT_EQ(childrenOf("k/t"), 3);
  EXPECT_EQ(childrenOf("b"), 5);
  EXPECT_EQ(world.children(spawned).size(), 6);
}

TEST_F(PlayingPrefabs, AFactoryOnTheRootOfTheOpenedFileRuns) {
  play(
      "",
      R"("params": {"count": 2}, "root": {"make": {"fn": "floors", "args": {"count": {"$param": "count"}}}}, )");
  EXPECT_EQ(childrenOf("__root"), 2);
  give("", R"({"count": 3})");
  EXPECT_EQ(childrenOf("__root"), 3);
}

TEST_F(PlayingPrefabs, AMovedPartStopsAndStartsWithItsNewParent) {
  play(R"("i": {"prefab": "island.json"}, "bag": {"active": false})");
  must(world.reparent(at("i/coin"), at("bag")));
  game.step();
  EXPECT_THAT(tallyOf("i/coin"), ElementsAre(1, 1, 0));
  world.setActive(at("bag"), true);
  world.setActive(at("i"), false);
  game.step();
  EXPECT_THAT(tallyOf("i/coin"), ElementsAre(2, 1, 1));
  EXPECT_THAT(tallyOf("i"), ElementsAre(1, 1, 1));
  world.remove(at("bag"));
  game.step();
  EXPECT_EQ(world.count<Tally>(), 1);
}

TEST_F(PlayingPrefabs, LeavingPlayBringsBackArgumentsAndParts) {
  play(R"("i": {"prefab": "island.json"}, "bag": {"position": [5, 0, 0]})");
  must(world.reparent(at("i/coin"), at("bag")));
  give("i", R"({"lift": 2, "count": 3})");
  game.setMode(Mode::Edit);
  EXPECT_TRUE(near(placeOf("i/coin"), {0, 0, 0}));
  EXPECT_EQ(childrenOf("i/hut"), 1);
}

TEST_F(PlayingPrefabs, SelectorsFollowArgumentsAndMovedParts) {
  write(
      "bay.json",
      R"("params": {"tide": 0}, "nodes": {"i": {"prefab": "island.json", "args": {"lift": {"$param": "tide"}}}})");
  play(R"("b": {"prefab": "bay.json", "args": {"tide": {"$param": "moon"}}}, "bag": {})",
       R"("params": {"moon": 0}, )");
  const NodeId coin = at("b/i/coin");
  const NodeId island = at("b/i");
  const NodeId bag = at("bag");
  const auto ignore = [](const auto& /*value*/) {};
  const auto place = game.select([coin](const World& w) { return w.worldMatrix(coin).position(); }, ignore);
  const auto parent = game.select([coin](const World& w) { return w.parent(coin); }, ignore);
  const auto carried = game.select([bag](const World& w) { return w.children(bag).size(); }, ignore);
  const auto lift =
      game.select([island](const World& w) { return w.arguments(island)["lift"].asNumber(); }, ignore);
  const auto moon = game.select([](const World& w) { return w.sceneArguments()["moon"].asNumber(); }, ignore);
  give("", R"({"moon": 2})");
  EXPECT_EQ(moon.value(), 2);
  EXPECT_EQ(lift.value(), 2);
  EXPECT_EQ(place.value(), Vec3(0, 2, 0));
  give("b", R"({"tide": 3})");
  EXPECT_EQ(lift.value(), 3);
  must(world.reparent(coin, bag));
  game.step();
  EXPECT_EQ(parent.value(), bag);
  EXPECT_EQ(carried.value(), 1);
  world.setPosition(bag, {7, 0, 0});
  game.step();
  EXPECT_EQ(place.value(), Vec3(7, 3, 0));
}

TEST_F(PlayingPrefabs, AnAnimatorOnARootPlaysItsModelThroughAChangeOfArguments) {
  write("dancer.json", R"("params": {"pace": 1},
    "root": {"model": "rig.gltf", "components": {"Animator": {"clip": "Slide", "speed": {"$param": "pace"}}}})");
  write("star.json", R"("root": {"prefab": "dancer.json", "args": {"pace": 0.5}})");
  play(R"("d": {"prefab": "dancer.json"}, "s": {"prefab": "star.json"})",
       R"("root": {"prefab": "dancer.json"}, )");
  game.step(1);
  must(world.setArguments(at("d"), json(R"({"pace": 0.25})")));
  game.step(0.5);
  // The clip moves the flag by 2 m a second.
  EXPECT_FLOAT_EQ(placeOf("d/flag").x, 2.25F);
  EXPECT_FLOAT_EQ(placeOf("s/flag").x, 1.5F);
  EXPECT_FLOAT_EQ(placeOf("flag").x, 3);
}

TEST_F(PlayingPrefabs, SpinAndFollowPathOnARootMoveTheInstance) {
  write("car.json", R"("params": {"route": {"type": "ref"}, "speed": 1}, "root": {"components": {
    "FollowPath": {"path": {"$param": "route"}, "speed": {"$param": "speed"}, "face": false}, "Spin": {"speed": 45}}},
    "nodes": {"nose": {"position": [0, 0, 1]}})");
  play(R"("road": {"children": {"from": {}, "to": {"position": [10, 0, 0]}}},
          "car": {"prefab": "car.json", "args": {"route": {"$ref": "road"}}})");
  game.step(1);
  must(world.setArguments(at("car"), json(R"({"speed": 3})")));
  game.step(1);
  EXPECT_TRUE(near(placeOf("car"), {4, 0, 0}));
  EXPECT_TRUE(near(placeOf("car/nose"), {5, 0, 0}));
}

}  // namespace
}  // namespace diorama::test
