#include <limits>
#include <stdexcept>
#include <utility>

#include "support/game_test.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class FrameSystems : public GameTest {
 protected:
  /// A system that adds its name to `ran`.
  Subscription logging(const std::string& name, FramePhase phase = FramePhase::AfterAspects, int order = 0) {
    return game.addSystem(name, phase, [this, name](Game&, double) { ran.push_back(name); }, order);
  }
  std::vector<std::string> ranInAFrame() {
    game.step();
    return std::exchange(ran, {});
  }
  void addLoggingAspect() {
    must(game.components().addDynamic("Log", {}));
    game.setHooks("Log", {.update = [this](const Context&, void*, double) { ran.emplace_back("aspect"); }});
  }

  std::vector<std::string> ran;
};

TEST_F(FrameSystems, RunByPhaseThenByOrderThenAsTheyWereAdded) {
  addLoggingAspect();
  open(R"("a": {"components": {"Log": {}}})");
  const auto frame = game.onFrame([&](std::uint64_t) { ran.emplace_back("frame"); });
  const auto last = logging("last", FramePhase::AfterTransforms, std::numeric_limits<int>::min());
  const auto second = logging("second");
  const auto third = logging("third");
  const auto first = logging("first", FramePhase::AfterAspects, -1);
  const auto early = logging("early", FramePhase::BeforeAspects, 100);
  EXPECT_THAT(ranInAFrame(), ElementsAre("early", "aspect", "first", "second", "third", "last", "frame"));
}

TEST_F(FrameSystems, RunOnlyInFramesThatPlayAndSeeThatFramesTime) {
  std::vector<std::pair<double, double>> seen;
  const auto clock = game.addSystem("clock", FramePhase::BeforeAspects,
                                    [&](Game& own, double dt) { seen.emplace_back(own.time(), dt); });
  const auto late = logging("late", FramePhase::AfterTransforms);
  open(R"("a": {})", Mode::Edit);
  game.step(1);
  game.setMode(Mode::Play);
  game.settle();
  game.step(0.5);
  game.setPaused(true);
  game.step(2);
  game.singleStep();
  EXPECT_THAT(seen, ElementsAre(std::pair(0.5, 0.5), std::pair(0.5 + game.timeStep(), game.timeStep())));
  EXPECT_EQ(ran.size(), 2U);
}

TEST_F(FrameSystems, MayAddAndRemoveSystemsDuringAFrame) {
  Subscription added;
  Subscription once;
  Subscription victim = logging("victim", FramePhase::AfterAspects, 1);
  once = game.addSystem("once", FramePhase::AfterAspects, [&, name = std::string("once")](Game&, double) {
    once.reset();
    victim.reset();
    added = logging("added", FramePhase::AfterTransforms);
    ran.push_back(name);
  });
  const auto stays = logging("stays", FramePhase::AfterAspects, 2);
  EXPECT_THAT(ranInAFrame(), ElementsAre("once", "stays"));
  EXPECT_THAT(ranInAFrame(), ElementsAre("stays", "added"));
}

TEST_F(FrameSystems, OneThatThrowsIsReportedAndStopsUntilPlayStartsAgain) {
  int heard = 0;
  const auto listener = game.onDiagnostic([&](const Diagnostic&) { ++heard; });
  Subscription broken = game.addSystem("wind", FramePhase::AfterAspects, [&](Game& own, double) {
    ran.emplace_back("wind");
    own.step();
  });
  const auto sound = logging("sound");
  EXPECT_THAT(ranInAFrame(), ElementsAre("wind", "sound"));
  EXPECT_THAT(ranInAFrame(), ElementsAre("sound"));
  EXPECT_THAT(problems(),
              isOneProblemWith("error[script]", R"(the system "wind" stopped: Game::step cannot)"));
  EXPECT_EQ(heard, 1);
  game.setMode(Mode::Edit);
  game.setMode(Mode::Play);
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_THAT(ranInAFrame(), ElementsAre("wind", "sound"));
  broken.reset();
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_THROW((void)game.addSystem("empty", FramePhase::AfterAspects, nullptr), std::invalid_argument);
}

TEST_F(FrameSystems, WhatOneSpawnsBeforeTheAspectsUpdatesInThatFrame) {
  addLoggingAspect();
  open("");
  const auto spawner = game.addSystem("spawner", FramePhase::BeforeAspects, [](Game& own, double) {
    must(own.world().spawn(json(R"({"components": {"Log": {}}})")));
  });
  EXPECT_THAT(ranInAFrame(), ElementsAre("aspect"));
}

TEST_F(FrameSystems, TheLastPhaseSeesGeneratedNodesAndSelectorsSeeItsWrites) {
  game.addFactory("post", [](const ReadContext&, const Value& args) {
    return Value::Array{Value::Object{{"name", "top"}, {"position", Vec3(0, args["height"].asFloat(), 0)}}};
  });
  open(R"("post": {"make": {"fn": "post", "args": {"height": 1}}}, "eye": {})");
  const auto grow = game.addSystem("grow", FramePhase::AfterAspects, [&](Game&, double) {
    must(world.set(at("post"), "make.args.height", 5));
  });
  const auto follow = game.addSystem("follow", FramePhase::AfterTransforms, [&](Game&, double) {
    world.setPosition(at("eye"), placeOf("post/__generated/make/top"));
  });
  const auto height = game.select(
      [eye = at("eye")](const World& seen) { return seen.worldMatrix(eye).position().y; }, [](float) {});
  game.step();
  EXPECT_EQ(height.value(), 5);
}

TEST_F(FrameSystems, ASubscriptionMayOutliveItsGameAndBeOwnedByAnotherSystem) {
  Subscription outer;
  {
    Game other;
    const auto nothing = [](Game&, double) {};
    auto inner = std::make_shared<Subscription>(other.addSystem("inner", FramePhase::AfterAspects, nothing));
    outer = other.addSystem("outer", FramePhase::AfterAspects, [inner](Game&, double) {});
  }
  outer.reset();
  auto owned = std::make_shared<Subscription>(logging("owned"));
  outer = game.addSystem("owner", FramePhase::AfterAspects, [held = std::move(owned)](Game&, double) {});
  EXPECT_THAT(ranInAFrame(), ElementsAre("owned"));
  outer.reset();
  EXPECT_THAT(ranInAFrame(), IsEmpty());
}

}  // namespace
}  // namespace diorama::test
