// The limits on events, saved games, text and physics, each at its value and one past it.
#include "capped_test.hpp"

namespace diorama::test {
namespace {

class PlayLimits : public CappedTest {
 protected:
  /// Plays one frame of a script with these members, and gives what it reports.
  std::string problemsOf(const std::string& members) const {
    folder.write("t.lua", "return {" + members + "}");
    version2("s.json", "'scripts': {'T': 't.lua'}, 'nodes': {'a': {'components': {'T': {}}}}");
    const Outcome outcome = run({"stats", "s.json", "--frames", "1"});
    return outcome.status == (outcome.err.empty() ? 0 : 1) ? outcome.err
                                                           : testing::PrintToString(outcome.status);
  }
};

TEST_F(PlayLimits, EventsAnswerEachOtherFor10000Rounds) {
  const auto rounds = [&](int count) {
    return problemsOf(fmt::format(
        "update = function() game.emit('ping', {{left = {}}}) end, on = {{ping = function(self, event) "
        "if event.left > 1 then game.emit('ping', {{left = event.left - 1}}) end end}}",
        count));
  };
  EXPECT_EQ(rounds(10'000), "");
  EXPECT_THAT(rounds(10'001), says("t.lua:1:", "10000 rounds"));
}

TEST_F(PlayLimits, AFrameHasAboutHalfAMillionAnswers) {
#ifndef NDEBUG
  GTEST_SKIP() << "skipped: it is slow without optimisation";
#endif
  const auto answers = [&](int thousands) {
    return problemsOf(
        fmt::format("update = function(self) self.left = {} game.emit('ping') end, on = {{pong = function() "
                    "end, ping = function(self) "
                    "for i = 1, 1000 do game.emit('pong') end self.left = self.left - 1 "
                    "if self.left > 0 then game.emit('ping') end end}}",
                    thousands));
  };
  EXPECT_EQ(answers(495), "");
  EXPECT_THAT(answers(505), says("t.lua:1:", "500000 answers"));
}

TEST_F(PlayLimits, CallsNest20Deep) {
  const auto nested = [&](int depth) {
    return problemsOf(
        fmt::format("update = function(self) self:dive({}) end, dive = function(self, left) "
                    "if left > 0 then self.node:component('T'):dive(left - 1) end end",
                    depth));
  };
  EXPECT_EQ(nested(20), "");
  EXPECT_THAT(nested(21), says("t.lua:1:", "20 deep"));
}

TEST_F(PlayLimits, AFrameSaves64TimesInSlotsOf100Bytes) {
  const auto saving = [&](int times, int letters) {
    return problemsOf(
        fmt::format("update = function() for i = 1, {} do game.save(('a'):rep({})) end end", times, letters));
  };
  EXPECT_EQ(saving(64, 100), "");
  EXPECT_THAT(saving(65, 100), says("t.lua:1:", "at most 64"));
  EXPECT_THAT(saving(1, 101), says("t.lua:1:", "up to 100"));
}

TEST_F(PlayLimits, ATextHas100000Characters) {
  const auto check = [&](std::size_t length) {
    return run({"check", version2("s.json", "'nodes': {'a': {'components': {'Text': {'text': '" +
                                                std::string(length, 'x') + "'}}}}")})
        .err;
  };
  EXPECT_EQ(check(100'000), "");
  EXPECT_THAT(check(100'001), says("s.json:1:", "warning[limit]", "100000"));
}

TEST_F(PlayLimits, BodiesInOnePlaceMakeOnlySoManyPairs) {
  const auto piled = [&](int count) {
    return version2(
        "s.json",
        "'nodes': {" +
            numbered(count, "'n{0}': {{'components': {{'Body': {{}}, 'Collider': {{'radius': 1}}}}}},") +
            "}");
  };
  // 480 bodies make 114,960 pairs, and may make 115,360; 481 make 115,440, and may make 115,392.
  EXPECT_THAT(quietly({"stats", piled(480), "--frames", "1"}), says(R"("nodes": 480)"));
  EXPECT_THAT(refusal({"stats", piled(481), "--frames", "1"}),
              says("s.json:1:", "error[limit]", "pairs of colliders"));
}

}  // namespace
}  // namespace diorama::test
