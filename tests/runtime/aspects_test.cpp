#include <fmt/core.h>

#include <cmath>

#include "support/game_test.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Logs its hooks, and does what `act` says in each.
struct Tracer {
  inline static std::vector<std::string> log;
  inline static std::function<void(std::string_view hook, const Context&, Tracer&)> act;

  NodeId target;
  int count = 0;

  void trace(std::string_view hook, const Context& at) {
    log.push_back(fmt::format("{} {}", hook, at.world.address(at.node)));
    if (act) act(hook, at, *this);
  }
  void attach(const Context& at) { trace("attach", at); }
  void update(const Context& at, double /*dt*/) {
    ++count;
    trace("update", at);
  }
  void detach(const Context& at) { trace("detach", at); }
};

template <int Order>
struct Ordered {
  static constexpr int kOrder = Order;
  void update(const Context& at, double /*dt*/) {
    Tracer::log.push_back(fmt::format("{} {}", Order, at.world.address(at.node)));
  }
};

class Aspect : public GameTest {
 protected:
  Aspect() {
    Tracer::log.clear();
    game.addAspect<Tracer>("Tracer").field("target", &Tracer::target).field("count", &Tracer::count);
  }
  ~Aspect() override { Tracer::act = nullptr; }

  static std::vector<std::string> taken() { return std::exchange(Tracer::log, {}); }
  static Value tracerNode() { return json(R"({"components": {"Tracer": {}}})"); }

  static constexpr const char* kThree = R"("a": {"components": {"Tracer": {}}},
      "b": {"components": {"Tracer": {"target": {"$ref": "c"}}}}, "c": {"components": {"Tracer": {}}})";
};

TEST_F(Aspect, AttachesAfterEveryNodeExistsAndDetachesLastFirst) {
  game.addFactory("one", [](const ReadContext&, const Value&) { return json(R"([{"name": "made"}])"); });
  std::vector<bool> found;
  Tracer::act = [&](std::string_view hook, const Context& at, Tracer& self) {
    if (hook == "attach")
      found = {at.world.alive(self.target), bool(at.world.find("late/__generated/make/made"))};
  };
  open(R"("a": {"components": {"Tracer": {}}}, "b": {"components": {"Tracer": {"target": {"$ref": "late"}}}},
          "late": {"make": {"fn": "one"}})");
  EXPECT_THAT(found, ElementsAre(true, true));
  game.step();
  game.setMode(Mode::Edit);
  EXPECT_THAT(taken(), ElementsAre("attach a", "attach b", "update a", "update b", "detach b", "detach a"));
}

TEST_F(Aspect, UpdatesByOrderThenDefinitionOrder) {
  game.addAspect<Ordered<-1>>("Early");
  game.addAspect<Ordered<0>>("Plain");
  game.addAspect<Ordered<5>>("Late");
  open(R"("a": {"components": {"Late": {}, "Plain": {}, "Tracer": {}}},
          "b": {"components": {"Tracer": {}, "Plain": {}, "Early": {}}})");
  taken();
  game.step();
  EXPECT_THAT(taken(), ElementsAre("-1 b", "0 a", "update a", "update b", "0 b", "5 a"));
}

TEST_F(Aspect, OrderFollowsInsertionAndMoves) {
  open(kThree);
  edit(Edit::add("first", tracerNode(), "", 0));
  must(scene.edit(Edit::move("a", "c")));
  taken();
  game.step();
  EXPECT_THAT(taken(), ElementsAre("update first", "update b", "update c", "update a"));
}

TEST_F(Aspect, EachInstanceOfAPrefabHasItsOwn) {
  folder.write("p.scene.json",
               R"({"nodes": {"gun": {"components": {"Tracer": {"target": {"$ref": "tip"}}}}, "tip": {}}})");
  open(R"("x": {"prefab": "p.scene.json"},
          "y": {"prefab": "p.scene.json", "overrides": {"gun": {"components": {"Tracer": {"count": 10}}}}})");
  frames(2);
  EXPECT_EQ(world.get<Tracer>(at("x/gun"))->count, 2);
  EXPECT_EQ(world.get<Tracer>(at("y/gun"))->count, 12);
  EXPECT_EQ(world.get<Tracer>(at("y/gun"))->target, at("y/tip"));
}

TEST_F(Aspect, RemovalInsideAHookIsSafeAndReferencesReadAsNull) {
  open(kThree);
  bool sawTarget = true;
  Tracer::act = [&](std::string_view hook, const Context& at, Tracer& self) {
    if (hook != "update") return;
    if (at.world.name(at.node) == "b") sawTarget = bool(self.target);
    if (at.world.name(at.node) != "a") return;
    at.world.remove(at.world.find("c"));
    at.world.remove(at.node);
  };
  taken();
  frames(2);
  EXPECT_THAT(taken(), ElementsAre("update a", "detach c", "detach a", "update b", "update b"));
  EXPECT_FALSE(sawTarget);
}

TEST_F(Aspect, WhatAHookSpawnsAttachesInThatFrameAndUpdatesFromTheNext) {
  open(R"("a": {"components": {"Tracer": {}}})");
  Tracer::act = [&](std::string_view hook, const Context& at, Tracer&) {
    if (hook == "update" && !at.world.find("new")) must(at.world.spawn(tracerNode(), {}, "new"));
  };
  taken();
  frames(2);
  EXPECT_THAT(taken(), ElementsAre("update a", "attach new", "update a", "update new"));
}

TEST_F(Aspect, InactiveSubtreesAreDetached) {
  folder.write("p.scene.json", R"({"nodes": {"part": {"components": {"Tracer": {}}}}})");
  open(
      R"("top": {"active": false, "children": {"a": {"components": {"Tracer": {}}}, "p": {"prefab": "p.scene.json"}}})");
  game.step();
  EXPECT_THAT(taken(), IsEmpty());
  world.setActive(at("top"), true);
  game.step();
  EXPECT_THAT(taken(), ElementsAre("attach a", "attach p/part", "update a", "update p/part"));
  Tracer::act = [](std::string_view hook, const Context& at, Tracer&) {
    if (hook == "update") at.world.setActive(at.world.find("p/part"), false);
  };
  game.step();
  EXPECT_THAT(taken(), ElementsAre("update a", "detach p/part"));
}

TEST_F(Aspect, AnExceptionStopsThatOneAndIsReportedOnce) {
  open(kThree);
  int heard = 0;
  const Subscription listening = game.onDiagnostic([&](const Diagnostic&) { ++heard; });
  Tracer::act = [](std::string_view, const Context& at, Tracer&) {
    if (at.world.name(at.node) == "b") throw std::runtime_error("out of cheese");
  };
  frames(3);
  EXPECT_EQ(world.get<Tracer>(at("b"))->count, 1);
  EXPECT_EQ(world.get<Tracer>(at("c"))->count, 3);
  EXPECT_EQ(heard, 1);
  EXPECT_THAT(
      problems(),
      ElementsAre(R"(main.scene.json:2:7: error[script]: Tracer on "b" stopped in update: out of cheese)"));
}

TEST_F(Aspect, AHookCannotRunAFrame) {
  Tracer::act = [](std::string_view, const Context& at, Tracer&) { at.game.step(); };
  open(R"("a": {"components": {"Tracer": {}}})");
  EXPECT_THAT(problems(), isOneProblemWith("stopped in attach", "Game::step cannot be called from a hook"));
  EXPECT_EQ(game.frame(), 0U);
}

TEST_F(Aspect, OneThatSpawnsItselfOnAttachIsStopped) {
  Tracer::act = [](std::string_view hook, const Context& at, Tracer&) {
    for (int i = 0; hook == "attach" && i < 2; ++i) must(at.world.spawn(tracerNode()));
  };
  open(R"("a": {"components": {"Tracer": {}}}, "other": {"components": {"Spin": {}}})");
  frames(2);
  EXPECT_THAT(problems(), isOneProblemWith("error[script]", "spawns itself without end"));
  EXPECT_LT(world.stats().nodes, 200U);
  EXPECT_NEAR(toEuler(world.transform(at("other")).rotation).y, 3, 1e-3);
}

TEST_F(Aspect, OneThatDoublesEachFrameIsStopped) {
  folder.write("cell.scene.json", R"({"nodes": {"cell": {"components": {"Tracer": {}}}}})");
  Tracer::act = [](std::string_view hook, const Context& at, Tracer&) {
    if (hook == "update") must(at.world.spawnPrefab("cell.scene.json"));
  };
  open(R"("a": {"components": {"Tracer": {}}})");
  frames(16);
  EXPECT_THAT(problems(), isOneProblemWith("spawns itself without end"));
  EXPECT_EQ(world.count<Tracer>(), 16384U);
}

TEST_F(Aspect, HooksThatComeLaterAttachToWhatIsThere) {
  open(R"("a": {"components": {"Late": {}}})");
  game.addAspect<Ordered<5>>("Late");
  game.step();
  EXPECT_THAT(taken(), ElementsAre("5 a"));
  game.setHooks("Late", {});
  game.step();
  EXPECT_THAT(taken(), IsEmpty());
}

TEST_F(Aspect, IsPlainDataInEditMode) {
  open(kThree, Mode::Edit);
  frames(2);
  game.singleStep();
  EXPECT_THAT(taken(), IsEmpty());
  EXPECT_EQ(game.time(), 0);
  EXPECT_EQ(game.frame(), 3U);
}

TEST_F(Aspect, MovingItsNodeLeavesTheFileAloneInEditMode) {
  const std::string text = R"({"nodes": {"top": {"eulerAngles": [0, 10, 0], "components": {"Spin": {}}},
    "car": {"components": {"FollowPath": {"path": {"$ref": "road"}}}},
    "road": {"children": {"p": {"position": [1, 0, 0]}, "q": {"position": [5, 0, 0]}}}}})";
  const std::string path = folder.write("nine.scene.json", text);
  for (int round = 0; round < 5; ++round) {
    Game editing({.mode = Mode::Edit});
    const Scene opened = must(editing.open(path));
    editing.step();
    must(opened.save());
    ASSERT_EQ(readText(path), text);
  }
}

TEST_F(Aspect, LeavingPlayModeRestoresTheEditedWorld) {
  open(std::string(kThree) + R"(, "top": {"components": {"Spin": {}}})", Mode::Edit);
  edit(Edit::set("top", "position", Vec3(1, 2, 3)));
  const auto describe = [&] {
    std::string all;
    world.forEach(
        [&](NodeId node) { all += world.address(node) + world.addressed(world.definition(node)).text(); });
    return all;
  };
  const std::string before = describe();
  game.setMode(Mode::Play);
  frames(5);
  world.remove(at("c"));
  must(world.spawn(tracerNode()));
  world.setVisible(at("a"), false);
  game.step();
  ASSERT_NE(describe(), before);
  game.setMode(Mode::Edit);
  EXPECT_EQ(describe(), before);
  EXPECT_EQ(world.get<Tracer>(at("b"))->target, at("c"));
  EXPECT_EQ(world.get<Tracer>(at("a"))->count, 0);
}

TEST_F(Aspect, PauseAndSingleStep) {
  open(kThree);
  game.setPaused(true);
  frames(3);
  EXPECT_EQ(world.get<Tracer>(at("a"))->count, 0);
  game.singleStep();
  EXPECT_EQ(world.get<Tracer>(at("a"))->count, 1);
  EXPECT_DOUBLE_EQ(game.time(), 1.0 / 60);
  EXPECT_EQ(game.frame(), 4U);
}

TEST_F(Aspect, AdvanceRunsWholeStepsAndGivesUpOnAStall) {
  open(kThree);
  EXPECT_EQ(game.advance(0.01), 0);
  EXPECT_EQ(game.advance(0.01), 1);
  EXPECT_EQ(game.advance(0.05), 3);
  EXPECT_EQ(game.advance(100), 8);
  EXPECT_EQ(game.advance(NAN), 0);
  EXPECT_EQ(world.get<Tracer>(at("a"))->count, 12);
}

TEST_F(Aspect, InputIsLatchedAtTheStartOfAFrame) {
  open("");
  Input& input = game.input();
  input.press("ArrowLeft");
  input.press("KeyW");
  input.release("w");
  input.movePointer({50, 150}, {200, 200});
  EXPECT_FALSE(input.down("left"));
  game.step();
  EXPECT_TRUE(input.down("left") && input.pressed("Left") && input.down("W") && input.pressed("w"));
  EXPECT_EQ(input.pointer(), Vec2(0.25F, 0.75F));
  input.press("left");
  game.step();
  EXPECT_TRUE(input.down("left"));
  EXPECT_FALSE(input.pressed("left") || input.down("w"));
}

TEST_F(Aspect, TheViewFollowsTheCameraOnlyInPlayMode) {
  open(R"("eye": {"camera": {}, "components": {"FollowPath": {"path": {"$ref": "rail"}, "speed": 60}}},
          "rail": {"children": {"p": {}, "q": {"position": [10, 0, 0]}}})",
       Mode::Edit);
  EXPECT_EQ(game.view(1).position, Vec3(0));
  edit(Edit::set("eye", "position", Vec3(0, 9, 0)));
  EXPECT_EQ(game.view(1).position, Vec3(0));
  game.setMode(Mode::Play);
  frames(3);
  EXPECT_TRUE(near(game.view(1).position, {3, 0, 0}));
  EXPECT_TRUE(near(game.view(1).ray({1, 1}, {2, 2}).direction, {1, 0, 0}));
}

}  // namespace
}  // namespace diorama::test
