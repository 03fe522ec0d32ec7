/// Events, timers, calls and `start`, in C++.
#include <functional>
#include <stdexcept>

#include "support/game_test.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Ear {
  int pings = 0;
  bool started = false;

  static inline std::vector<std::string> log;
  static inline std::function<void(const Context&, const EventInfo&)> react;

  void start(const Context& at) const {
    log.push_back(at.world.name(at.node) + " starts at " + std::to_string(pings));
  }
  void onPing(const Context& at, const EventInfo& event) {
    ++pings;
    log.push_back(at.world.name(at.node) + " " + event.data.text());
    if (react) react(at, event);
  }
  Value add(const Context& /*at*/, std::span<const Value> arguments) {
    if (arguments.empty()) throw std::runtime_error("nothing to add");
    return pings += static_cast<int>(arguments[0].asNumber());
  }
};

class Events : public GameTest {
 protected:
  Events() {
    Ear::react = nullptr;
    game.addAspect<Ear>("Ear").field("pings", &Ear::pings);
    game.addHandler("ping", &Ear::onPing);
    game.addMethod("add", &Ear::add);
    game.addStart(&Ear::start, &Ear::started);
    open(
        withDoubleQuotes("'a': {'components': {'Ear': {}}}, 'b': {'components': {'Ear': {}}}, 'c': "
                         "{'components': {'Ear': {}}}"));
    Ear::log.clear();
  }
  std::vector<std::string> afterAFrame() {
    game.step();
    return std::exchange(Ear::log, {});
  }
};

TEST_F(Events, GoInTheOrderOfSendingAndThenOfUpdating) {
  const Subscription listener = game.onEvent(
      "ping", [](const EventInfo& event) { Ear::log.push_back("listener " + event.data.text()); });
  Ear::react = [&](const Context& context, const EventInfo& event) {
    if (context.node == at("c") && event.data == Value(1)) game.send(at("a"), "ping", 3);
  };
  game.send(at("c"), "ping", 1);
  game.emit("pong", 9);
  game.emit("ping", 2);
  EXPECT_THAT(Ear::log, IsEmpty());
  EXPECT_THAT(afterAFrame(),
              ElementsAre("c 1", "listener 1", "a 2", "b 2", "c 2", "listener 2", "a 3", "listener 3"));
  EXPECT_THAT(afterAFrame(), IsEmpty());
  EXPECT_TRUE(game.hears("ping"));
  EXPECT_FALSE(game.hears("pong"));
}

TEST_F(Events, PassOverWhatAHandlerRemovesOrMakesInactive) {
  Ear::react = [&](const Context& context, const EventInfo&) {
    world.remove(context.node);
    world.remove(at("b"));
    must(world.set(at("c"), "active", false));
  };
  game.emit("ping", 1);
  game.send(at("b"), "ping", 2);
  game.emit("ping", 3);
  EXPECT_THAT(afterAFrame(), ElementsAre("a 1"));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Events, ReachANodeThatAHandlerHasJustSpawned) {
  Ear::react = [&](const Context& context, const EventInfo&) {
    if (context.node == at("a"))
      game.send(must(scene.spawn(json(R"({"components": {"Ear": {}}})"), {}, "d")), "ping", 2);
  };
  game.send(at("a"), "ping", 1);
  EXPECT_THAT(afterAFrame(), ElementsAre("a 1", "d starts at 0", "d 2"));
}

TEST_F(Events, ThatAnswerEachOtherWithoutEndStopOneComponent) {
  Ear::react = [&](const Context& context, const EventInfo&) { game.send(context.node, "ping"); };
  game.send(at("b"), "ping");
  EXPECT_EQ(afterAFrame().size(), 10'000U);
  EXPECT_THAT(problems(), isOneProblemWith("main.scene.json:1:", R"(Ear on "b")", "without end"));
  Ear::react = nullptr;
  game.emit("ping", 1);
  EXPECT_THAT(afterAFrame(), ElementsAre("a 1", "c 1"));
}

TEST_F(Events, ThatMultiplyAreStoppedToo) {
  Ear::react = [&](const Context&, const EventInfo&) {
    Ear::log.clear();
    game.emit("ping");
  };
  game.emit("ping");
  game.step();
  EXPECT_THAT(problems(), testing::Contains(testing::HasSubstr("without end")));
}

TEST_F(Events, AreDroppedWithPlayMode) {
  game.emit("ping", 1);
  game.setMode(Mode::Edit);
  game.emit("ping", 2);
  game.step();
  game.setMode(Mode::Play);
  EXPECT_THAT(afterAFrame(), ElementsAre("a starts at 0", "b starts at 0", "c starts at 0"));
}

TEST_F(Events, AListenerMayEndItselfOrThrow) {
  int heard = 0;
  Subscription once;
  once = game.onEvent("", [&](const EventInfo&) { ++heard, once = {}; });
  const Subscription failing = game.onEvent("pong", [&](const EventInfo&) {
    heard += 10;
    throw std::runtime_error("deaf");
  });
  game.emit("pong");
  game.emit("pong");
  game.step();
  EXPECT_EQ(heard, 21);
  EXPECT_THAT(problems(), isOneProblemWith("pong", "deaf"));
}

TEST_F(Events, TimersFireByTheirTimesAndEndWithTheirComponents) {
  const auto note = [&](double seconds, const std::string& text) {
    return game.after(seconds,
                      [this, text] { Ear::log.push_back(text + " " + std::to_string(game.framesPlayed())); });
  };
  Ear::react = [&](const Context& context, const EventInfo&) {
    note(0.25, world.name(context.node) + " rings");
  };
  note(0.5, "half");
  note(0.49, "sooner");
  game.cancelTimer(note(0.1, "cancelled"));
  game.emit("ping");
  afterAFrame();
  world.remove(at("b"));
  frames(40);
  // Frames count from 0, so the time is 1/60 s in frame 0, when the components set theirs.
  EXPECT_THAT(Ear::log, ElementsAre("a rings 15", "c rings 15", "sooner 29", "half 29"));
  EXPECT_THROW(game.after(-1, [] {}), std::invalid_argument);
}

TEST_F(Events, ACallRunsAtOnceAndSaysWhatIsWrong) {
  const std::vector<Value> five{5};
  EXPECT_THAT(must(game.call(at("a"), "Ear", "add", five)), ElementsAre(Value(5)));
  EXPECT_EQ(world.get(at("a"), "components.Ear.pings"), Value(5));
  EXPECT_EQ(codeOf(game.call(at("a"), "Eye", "add")), "unknown-component");
  EXPECT_EQ(codeOf(game.call(at("a"), "Ear", "ad")), "unknown-field");
  EXPECT_EQ(game.call(at("a"), "Ear", "add").error().first().message, "nothing to add");
}

TEST_F(Events, StartRunsOnceThroughInactivitySavesAndLoads) {
  must(world.set(at("a"), "active", false));
  game.step();
  must(world.set(at("a"), "active", true));
  game.step();
  must(game.save("a"));
  must(game.load("a"));
  EXPECT_THAT(afterAFrame(), IsEmpty());
  must(game.openLevel(folder.path("main.scene.json")));
  EXPECT_EQ(afterAFrame().size(), 3U);
}

}  // namespace
}  // namespace diorama::test
