/// @file
/// Keys and the pointer, as aspects see them.
#pragma once

#include <diorama/math.hpp>
#include <map>
#include <string>
#include <string_view>

namespace diorama {

/// A host reports events as they come, and aspects see them from the start of the next frame that plays.
///
/// A key is named by its position on the keyboard, whatever the layout, as a browser's `KeyboardEvent.code`
/// names it: "KeyW", "Digit1", "ArrowLeft", "Space", "ShiftLeft", "Numpad1", "F1" and so on. Letter case
/// makes no difference, and the short names "w", "1" and "left" mean the same keys, as do Qt's ("Return",
/// "Del") and the punctuation of a US keyboard ("-", "["). "shift", "control", "alt" and "meta" mean either
/// key of the pair. The pointer's buttons are "mouse1" (the main one), "mouse2" and "mouse3".
class Input {
 public:
  /// Reports that a key went down. Pressing a key that is already down, as key repeat does, is ignored.
  void press(std::string_view key);
  /// Reports that a key went down, with its meaning in the user's layout as `KeyboardEvent.key` gives it:
  /// "+", "é" or "Enter". Until it is released, the key can also be queried by that name. The letters "a" to
  /// "z" are excluded, because they always name positions.
  void press(std::string_view key, std::string_view meaning);
  /// Reports that a key went up. Releasing a key that is already up is ignored.
  void release(std::string_view key);
  /// Releases every key. Call it when the window loses the focus.
  void releaseAll();
  /// Reports the pointer's position, in pixels from the top left corner of a picture of this size.
  void movePointer(Vec2 pixel, Vec2 size);

  /// Whether a key is held. A key that went down and up between two frames counts as held for one frame.
  bool down(std::string_view key) const;
  /// True for the one frame after the key went down.
  bool pressed(std::string_view key) const;
  /// The pointer's position, from (0, 0) at the top left corner of the picture to (1, 1) at the bottom right.
  Vec2 pointer() const { return seen_.pointer; }
  /// The size that came with the pointer's last move.
  Vec2 pictureSize() const { return seen_.size; }

 private:
  friend struct GameState;
  friend class InputTrack;
  /// Makes the events so far visible.
  void beginFrame();

  struct Snapshot {
    /// From a key's position to its meaning, which may be empty.
    std::map<std::string, std::string> down;
    std::map<std::string, std::string> pressed;
    Vec2 pointer{0.5F};
    Vec2 size{1280, 720};
  };

  Snapshot reported_;
  Snapshot seen_;
};

}  // namespace diorama
