#include <fmt/core.h>

#include <random>

#include "support/game_test.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Health {
  float hp = 100;
  NodeId attacker;
};

struct Fuse {
  int left = 3;
  void update(const Context& /*at*/, double /*dt*/) { left = std::max(left - 1, 0); }
};

class Selector : public GameTest {
 protected:
  Selector() {
    game.components().add<Health>("Health").field("hp", &Health::hp).field("attacker", &Health::attacker);
    game.addAspect<Fuse>("Fuse").field("left", &Fuse::left);
    folder.write("lamp.scene.json", R"({"nodes": {"pole": {"children": {"bulb": {"mesh": {"kind": "box"}}}},
                                        "base": {"components": {"Health": {}}}}})");
    open(R"("hero": {"components": {"Health": {"attacker": {"$ref": "rock"}}}}, "rock": {"tags": ["hard"]},
            "street": {"children": {"lamp": {"prefab": "lamp.scene.json"}}}, "bomb": {"components": {"Fuse": {}}})");
  }

  /// Selects the hero's health, counting runs and keeping what the callback hears.
  template <class Equals = std::equal_to<>>
  Selection<float> selectHealth(Equals equals = {}) {
    return game.select([this, hero = at("hero")](const World& w) { return ++runs, w.get<Health>(hero)->hp; },
                       [this](float hp) { heard.push_back(hp); }, equals);
  }
  void hurtTo(float hp) {
    world.modify<Health>(at("hero"))->hp = hp;
    game.step();
  }

  int runs = 0;
  std::vector<float> heard;
};

TEST_F(Selector, RunsAtMostOnceAFrameAndCallsBackOnlyOnADifference) {
  const auto health = selectHealth();
  EXPECT_EQ(health.value() + health.value(), 200);
  world.modify<Health>(at("hero"))->hp = 90;
  hurtTo(80);
  hurtTo(80);
  EXPECT_EQ(health.value(), 80);
  EXPECT_EQ(runs, 3);
  EXPECT_THAT(heard, ElementsAre(80));
}

TEST_F(Selector, TakesTheCallersEquality) {
  const auto health = selectHealth([](float a, float b) { return std::abs(a - b) < 10; });
  for (const float hp : {96.F, 92.F, 88.F, 84.F}) hurtTo(hp);
  EXPECT_THAT(heard, ElementsAre(88));
}

TEST_F(Selector, IsNotRunWhenTheFrameMissedItsReads) {
  hurtTo(50);
  world.modify<Health>(at("hero"))->hp = 40;
  const auto health = selectHealth();
  const auto bulb =
      game.select([&, node = at("lamp/bulb")](const World& w) { return ++runs, w.worldMatrix(node); },
                  [](const Affine&) {});
  world.setPosition(at("hero"), Vec3(1));
  world.setPosition(at("lamp/base"), Vec3(1));
  world.modify<Health>(at("lamp/base"))->hp = 1;
  world.setVisible(at("rock"), false);
  frames(3);
  EXPECT_EQ(runs, 2);
  world.setPosition(at("lamp/pole"), Vec3(1));
  game.step();
  EXPECT_EQ(runs, 3);
  EXPECT_EQ(bulb.value().position(), Vec3(1));
}

TEST_F(Selector, SeesWhatAnAspectWritesToItsOwnFields) {
  const auto fuse =
      game.select([](const auto& w) { return w.get(w.find("bomb"), "components.Fuse.left").asFloat(); },
                  [&](float left) { heard.push_back(left); });
  frames(5);
  EXPECT_THAT(heard, ElementsAre(2, 1, 0));
}

TEST_F(Selector, OneThatReadsTheGameRunsEachFrame) {
  const auto seconds = game.select([&](const World&) { return static_cast<int>(game.time()); },
                                   [&](int whole) { heard.push_back(static_cast<float>(whole)); });
  for (int i = 0; i < 5; ++i) game.step(0.5);
  EXPECT_THAT(heard, ElementsAre(1, 2));
}

TEST_F(Selector, EndsWithItsHandleEvenInsideACallbackOrAfterTheGame) {
  Subscription first;
  Subscription second;
  Subscription third;
  first = game.select([&](const World& w) { return w.get<Health>(at("hero"))->hp; },
                      [&](float) {
                        first.reset();
                        second.reset();
                        third = selectHealth();
                      });
  second = selectHealth();
  hurtTo(1);
  EXPECT_THAT(heard, IsEmpty());
  hurtTo(2);
  EXPECT_THAT(heard, ElementsAre(2));
  third = Game().select([](const World& w) { return w.stats().nodes; }, [](std::size_t) {});
  hurtTo(3);
  EXPECT_THAT(heard, ElementsAre(2));
}

TEST_F(Selector, AThrowHarmsNoOtherAndIsReportedOnce) {
  const auto rude = game.select([&](const World& w) { return w.get<Health>(at("hero"))->hp; },
                                [](float) { throw std::runtime_error("no bar"); });
  const auto health = selectHealth();
  hurtTo(1);
  hurtTo(2);
  EXPECT_THAT(heard, ElementsAre(1, 2));
  EXPECT_THAT(problems(), isOneProblemWith("error[callback]", "no bar"));
}

TEST_F(Selector, WhatACallbackChangesIsSeenInTheNextFrame) {
  const auto healer = game.select([&](const World& w) { return w.get<Health>(at("hero"))->hp < 10; },
                                  [&](bool) { world.modify<Health>(at("hero"))->hp = 100; });
  const auto health = selectHealth();
  hurtTo(1);
  game.step();
  EXPECT_THAT(heard, ElementsAre(1, 100));
}

TEST_F(Selector, SubscribersHearOfEachFrameWhenTheWorldIsStill) {
  std::vector<std::uint64_t> versions;
  Subscription late;
  const Subscription rude = game.onFrame([](std::uint64_t) { throw 7; });
  Subscription once = game.onFrame([&](std::uint64_t) {
    once.reset();
    late = game.onFrame([&](std::uint64_t frame) { versions.push_back(frame); });
  });
  frames(3);
  EXPECT_THAT(versions, ElementsAre(2, 3));
  EXPECT_THAT(problems(), isOneProblemWith("a subscriber to frames threw"));
}

/// The reference is the selector itself, run after every frame.
TEST_F(Selector, NeverMissesAChange) {
  using Read = std::function<std::string(const World&)>;
  const std::vector<std::string> names{"hero",      "rock",      "street", "lamp", "lamp/pole",
                                       "lamp/bulb", "lamp/base", "extra",  "bomb"};
  std::vector<Read> reads{
      [](const World& w) { return fmt::format("{}", w.count<Health>()); },
      [](const World& w) { return fmt::format("{}", w.withTag("hard").size()); },
      [](const World& w) { return fmt::format("{}", w.withComponent("Health").size()); },
      [](const World& w) { return fmt::format("{} {}", w.stats().nodes, w.roots().size()); },
      [](const World& w) { return Value(w.bounds().max).text(); }};
  for (const std::string& name : names) {
    reads.emplace_back([=](const World& w) { return Value(w.worldMatrix(w.find(name)).position()).text(); });
    reads.emplace_back([=](const World& w) { return w.addressed(w.definition(w.find(name))).text(); });
    reads.emplace_back([=](const World& w) { return fmt::format("{}", w.children(w.find(name)).size()); });
    reads.emplace_back([=](const World& w) { return w.address(w.parent(w.find(name))); });
    reads.emplace_back([node = world.find(name)](const World& w) {
      return fmt::format("{} {}", w.alive(node), w.visible(node));
    });
    reads.emplace_back([node = world.find(name)](const World& w) {
      const auto* health = w.get<Health>(node);
      return health != nullptr ? fmt::format("{} {}", health->hp, bool(health->attacker)) : "";
    });
  }
  std::vector<Selection<std::string>> selections(reads.size());
  std::ranges::transform(reads, selections.begin(),
                         [&](const Read& read) { return game.select(read, [](const std::string&) {}); });

  std::mt19937 random(11);
  for (int round = 0; round < 250; ++round) {
    const std::string& name = names[random() % names.size()];
    const std::string& other = names[random() % names.size()];
    const NodeId node = world.find(name);
    const auto number = static_cast<float>(random() % 9);
    const std::vector<std::function<void()>> changes{
        [&] { world.setPosition(node, Vec3(number)); },
        [&] { world.setVisible(node, number > 3); },
        [&] { world.erase<Health>(node); },
        [&] { (void)world.set(node, "components.Health.hp", number); },
        [&] { (void)world.reparent(node, world.find(other)); },
        [&] { (void)scene.edit(Edit::set(name, "tags", json(number > 4 ? "[]" : R"(["hard"])"))); },
        [&] { (void)scene.edit(Edit::set("pole", "scale", number + 1).in("lamp.scene.json")); },
        [&] { (void)scene.edit(Edit::add("extra", json(R"({"components": {"Health": {}}})"), name)); },
        [&] { (void)scene.edit(Edit::remove(name)); },
        [&] { (void)game.workspace().undo(); },
        [&] { (void)game.workspace().goTo(0); },
        [&] { game.setMode(number > 2 ? Mode::Play : Mode::Edit); }};
    const std::size_t change = random() % changes.size();
    changes[change]();
    game.step();
    for (std::size_t i = 0; i < reads.size(); ++i) {
      ASSERT_EQ(selections[i].value(), reads[i](world))
          << "selector " << i << " after change " << change << " to " << name << " in round " << round;
    }
  }
}

}  // namespace
}  // namespace diorama::test
