#include <random>

#include "support/game_test.hpp"

namespace diorama::test {
namespace {

using RecordedInput = GameTest;

std::string stateOf(const Input& input) {
  std::string state = Value(Vec3(input.pointer(), 0)).text();
  for (const char* key : {"w", "space", "shift", "mouse1", "+"})
    state += input.pressed(key) ? (input.down(key) ? 'P' : 'p') : (input.down(key) ? 'D' : '.');
  return state;
}

TEST_F(RecordedInput, AKeyIsDownFromItsFrameUntilItsUp) {
  open("");
  EXPECT_EQ(must(game.replayInput(
                "\xEF\xBB\xBF{\"frame\": 3, \"up\": \"w\"}\r\n\r\n// Go.\r\n{\"frame\": 1, \"down\": \"W\"}",
                "run")),
            4U);
  std::string seen;
  for (int i = 0; i < 5; ++i) {
    game.step();
    seen += game.input().pressed("w") ? 'P' : game.input().down("KeyW") ? 'D' : '.';
  }
  EXPECT_EQ(seen, ".PD..");
}

TEST_F(RecordedInput, AReplayGivesEachFrameWhatTheRunDid) {
  open("");
  std::string recording;
  const Subscription recorder = game.recordInput([&](const std::string& line) { recording += line + "\n"; });
  const std::vector<std::string> keys{"KeyW", "Space", "ShiftLeft", "mouse1", "BracketRight"};
  std::mt19937 random(16);
  std::vector<std::string> states;
  for (int frame = 0; frame < 300; ++frame) {
    for (auto events = random() % 4; events > 0; --events) {
      const std::string& key = keys[random() % keys.size()];
      random() % 2 == 0 ? game.input().press(key, key == "BracketRight" ? "+" : "")
                        : game.input().release(key);
    }
    if (random() % 30 == 0) game.input().releaseAll();
    if (random() % 5 == 0) game.input().movePointer({random() % 777, random() % 333}, {777, 333});
    game.step();
    states.push_back(stateOf(game.input()));
  }
  Game again;
  must(again.open(scene.path()));
  must(again.replayInput(recording, "run"));
  for (const std::string& state : states) {
    again.step();
    ASSERT_EQ(stateOf(again.input()), state) << again.framesPlayed();
  }
}

TEST_F(RecordedInput, ABadLineIsNamed) {
  for (const auto& [line, cause] : {std::pair("{'down': 'w'}", "needs a \"frame\""),
                                    {"{'frame': -1}", "needs a \"frame\""},
                                    {"{'frame': 1, 'dwon': 'w'}", "\"down\""},
                                    {"{'frame': 1, 'down': ['w']}", "one key"},
                                    {"{'frame': 1, 'size': [0, 1]}", "positive"},
                                    {"{'frame': 1", "syntax"}}) {
    const Result<std::uint64_t> read =
        game.replayInput(withDoubleQuotes(std::string("{'frame': 0}\n") + line), "run.jsonl");
    ASSERT_FALSE(read) << line;
    EXPECT_THAT(read.error().text(),
                testing::AllOf(testing::HasSubstr("run.jsonl:2:"), testing::HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace diorama::test
