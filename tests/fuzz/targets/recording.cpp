// The input is a recording of keys and the pointer.
#include <diorama/game.hpp>

#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {
namespace {

/// Plays the first frames of a recording, and records them again. `seen` gets a line for each frame.
Result<std::string> recordReplay(const std::string& recording, std::string& seen) {
  Game game;
  std::string recorded;
  const Subscription recorder = game.recordInput([&](const std::string& line) { recorded += line + "\n"; });
  if (const auto frames = game.replayInput(recording, "run.jsonl"); !frames) return fail(frames.error());
  for (int frame = 0; frame < 8; ++frame) {
    game.step();
    const Input& input = game.input();
    for (const char* key : {"w", "1", "+", "shift", "mouse1", "é"})
      seen +=
          std::string(key) + (input.down(key) ? " down" : "") + (input.pressed(key) ? " pressed, " : ", ");
    seen +=
        Value(Value::Array{input.pointer().x + 0.F, input.pointer().y + 0.F, input.pictureSize().x}).text() +
        "\n";
  }
  return recorded;
}

}  // namespace

bool runRecording(std::string_view input) {
  std::string seen;
  const Result<std::string> recorded = recordReplay(std::string(input), seen);
  if (!recorded) return refused(recorded.error());
  std::string seenAgain;
  required(recordReplay(*recorded, seenAgain), "a recording that was written can be read");
  requireSame(seenAgain, seen, "a recording of a replay gives the same input");
  return true;
}

Inputs recordingSeeds() {
  std::string all = "// by hand\n";
  for (const std::string& line : wordsOf("recording")) all += line + "\n";
  return {all};
}

}  // namespace diorama::fuzz
