#include <atomic>
#include <thread>

#include "support/game_test.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Weather {
  std::atomic<int> rain = 0;
  std::atomic<int> snapshots = 0;
  std::function<void()> notify;
  bool linked = false;

  ForeignWorld described() {
    const auto subscribe = [this](std::function<void()> given) {
      notify = std::move(given);
      linked = true;
      return Subscription([this] { linked = false; });
    };
    const auto snapshot = [this] {
      ++snapshots;
      if (rain < 0) throw std::runtime_error("the gauge broke");
      return Value(Value::Object{{"rain", rain.load()}});
    };
    return {"sky", "weather", "gauge", WorldObserver{subscribe, snapshot}};
  }
  void set(int value) {
    rain = value;
    notify();
  }
};

/// The weather comes first, to outlive the game.
class Foreign : protected Weather, public GameTest {
 protected:
  Foreign() { must(game.foreignWorlds().add(described())); }

  Observation sky() { return must(game.foreignWorlds().observe("sky")); }
};

TEST_F(Foreign, HasAVersionOfItsOwnAndOneSnapshotForEach) {
  frames(3);
  EXPECT_EQ(sky().version(), 0U);
  set(4);
  set(5);
  EXPECT_EQ(sky().snapshot().version, 2U);
  EXPECT_EQ((*sky().snapshot().value)["rain"], Value(5));
  EXPECT_EQ(snapshots, 1);
  EXPECT_EQ(game.frame(), 3U);
}

TEST_F(Foreign, ASelectorCallsBackOnlyOnADifference) {
  std::vector<bool> heard;
  Subscription wet = sky().select([](const Value& state) { return state["rain"].asNumber() > 0; },
                                  [&](bool value) { heard.push_back(value); });
  for (const int value : {0, 1, 2, 0}) set(value);
  wet.reset();
  set(9);
  EXPECT_THAT(heard, ElementsAre(true, false));
}

TEST_F(Foreign, NotifiesFromManyThreadsWhileOthersSubscribe) {
  int calls = 0;
  const Subscription counting = sky().subscribe([&] { ++calls; });
  {
    std::vector<std::jthread> threads(3);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < 200; ++i) set(i);
      });
    }
    for (int i = 0; i < 100; ++i) {
      const Subscription brief = sky().select([](const Value& state) { return state; }, [](const Value&) {});
      game.step();
    }
  }
  EXPECT_EQ(calls, 600);
  EXPECT_EQ(sky().version(), 600U);
}

TEST_F(Foreign, AnUnknownIdListsTheKnownOnes) {
  const auto sea = game.foreignWorlds().observe("sea");
  ASSERT_EQ(codeOf(sea), "unknown-world");
  EXPECT_THAT(sea.error().text(), HasSubstr(R"(no world "sea"; the known ones are "sky")"));
  EXPECT_EQ(codeOf(game.foreignWorlds().add({"sky", "other", "other"})), "bad-value");
}

TEST_F(Foreign, OneWithoutAnObserverIsReportedAndCannotBeObserved) {
  must(game.foreignWorlds().add({"balls", "physics", "box2d"}));
  const char* named = R"("balls" (kind "physics", adapter "box2d"))";
  EXPECT_THAT(problems(), isOneProblemWith("warning[no-observer]", named));
  const auto balls = game.foreignWorlds().observe("balls");
  ASSERT_EQ(codeOf(balls), "no-observer");
  EXPECT_THAT(balls.error().text(), HasSubstr(named));
}

TEST_F(Foreign, ASnapshotThatThrowsIsReportedAndTheLastOneStands) {
  set(3);
  const Value before = *sky().snapshot().value;
  set(-1);
  EXPECT_EQ(*sky().snapshot().value, before);
  EXPECT_THAT(problems(), isOneProblemWith("the gauge broke"));
}

TEST_F(Foreign, RemovalEndsTheLinkAndAnObservationOutlivesIt) {
  const Observation kept = sky();
  kept.snapshot();
  game.foreignWorlds().remove("sky");
  EXPECT_FALSE(linked);
  set(8);
  EXPECT_EQ((*kept.snapshot().value)["rain"], Value(0));
  EXPECT_EQ(codeOf(game.foreignWorlds().observe("sky")), "unknown-world");
}

}  // namespace
}  // namespace diorama::test
