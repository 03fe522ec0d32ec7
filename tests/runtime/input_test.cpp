/// The names of keys.
#include <diorama/game.hpp>

#include "support/support.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class KeyNames : public testing::Test {
 protected:
  /// Those of `names` that are down once the last press is no longer new.
  std::vector<std::string> downAmong(std::vector<std::string> names) {
    game.step();
    game.step();
    std::erase_if(names, [&](const std::string& name) { return !input.down(name); });
    return names;
  }

  Game game;
  Input& input = game.input();
};

TEST_F(KeyNames, EachSpellingCanBeSentAskedForAndReleased) {
  const std::vector<std::vector<std::string>> keys{
      {"KeyW", "w", "W"},      {"Digit1", "1"},
      {"ArrowLeft", "left"},   {"Space", " "},
      {"Enter", "Return"},     {"Escape", "Esc"},
      {"Delete", "del"},       {"Insert", "ins"},
      {"PageUp", "pgup"},      {"PageDown", "pgdown"},
      {"ContextMenu", "menu"}, {"PrintScreen", "print"},
      {"Minus", "-"},          {"BracketLeft", "["},
      {"Backslash", "\\"},     {"Backquote", "`"},
      {"ShiftRight", "shift"}, {"MetaLeft", "meta"},
      {"AltLeft", "alt"},      {"ControlLeft", "Ctrl", "control"}};
  for (const auto& names : keys) {
    for (const std::string& sent : names) {
      for (const std::string& released : names) {
        input.press(sent);
        EXPECT_EQ(downAmong(names), names) << sent;
        input.release(released);
        EXPECT_THAT(downAmong(names), IsEmpty()) << sent << " released as " << released;
      }
    }
  }
}

TEST_F(KeyNames, AModifierIsDownWhileEitherOfItsKeysIs) {
  input.press("ShiftLeft", "Shift");
  input.press("ShiftRight", "Shift");
  input.release("ShiftLeft");
  EXPECT_THAT(downAmong({"shift", "ShiftLeft", "ShiftRight"}), ElementsAre("shift", "ShiftRight"));
}

TEST_F(KeyNames, AKeyAlsoAnswersToItsMeaningUntilItIsReleased) {
  const std::vector<std::string> names{"1", "!", "Digit1", "Numpad1", "enter"};
  input.press("Digit1", "!");
  game.step();
  EXPECT_TRUE(input.pressed("!"));
  EXPECT_THAT(downAmong(names), ElementsAre("1", "!", "Digit1"));
  input.release("Digit1");
  input.press("Numpad1", "1");
  input.press("NumpadEnter", "Enter");
  EXPECT_THAT(downAmong(names), ElementsAre("1", "Numpad1", "enter"));
}

TEST_F(KeyNames, LatinLettersArePositionsInEveryLayout) {
  input.press("KeyW", "z");
  input.press("KeyA", "ф");
  EXPECT_THAT(downAmong({"w", "z", "a", "ф", ""}), ElementsAre("w", "a", "ф"));
}

}  // namespace
}  // namespace diorama::test
