/// @file
/// Keys and the pointer, as aspects see them.
#pragma once

#include <diorama/math.hpp>
#include <set>
#include <string>
#include <string_view>

namespace diorama {

/// A host reports events as they come, and aspects see them from the start of the next frame that plays.
///
/// A key is named by its character ("w", "1") or as "space", "enter", "escape", "tab", "backspace",
/// "shift", "control", "alt", "left", "right", "up", "down", "f1"… The pointer's buttons are "mouse1"
/// (the main one), "mouse2" and "mouse3". Letter case makes no difference, and the names that browsers
/// and Qt use ("ArrowLeft", "KeyW", "Return") mean the same keys.
class Input {
 public:
  /// Pressing a key that is down already, as key repeat does, is ignored.
  void press(std::string_view key);
  /// Releasing a key that is up is ignored.
  void release(std::string_view key);
  /// For when the window loses the focus.
  void releaseAll();
  /// In pixels from the top left corner of a picture of this size.
  void movePointer(Vec2 pixel, Vec2 size);

  /// A key that went down and up between two frames is down for one.
  bool down(std::string_view key) const;
  /// True for the one frame after the key went down.
  bool pressed(std::string_view key) const;
  /// From (0, 0) at the top left corner of the picture to (1, 1).
  Vec2 pointer() const { return seen_.pointer; }
  /// The size that came with the pointer's last move.
  Vec2 pictureSize() const { return seen_.size; }

 private:
  friend struct GameState;
  /// Makes the events so far visible.
  void beginFrame();

  struct Snapshot {
    std::set<std::string, std::less<>> down;
    std::set<std::string, std::less<>> pressed;
    Vec2 pointer{0.5F};
    Vec2 size{1280, 720};
  };

  Snapshot reported_;
  Snapshot seen_;
};

}  // namespace diorama
