/// @file
/// The built-in component that draws text. Every Game has it; docs/guides/text.md is the guide.
#pragma once

#include <cstdint>
#include <diorama/components.hpp>
#include <string>

namespace diorama {

/// Text on the screen, or in the world at its node.
/// ```
/// world.modify<Text>(score)->text = "Coins: 3";
/// ```
struct Text {
  /// A place on the screen. With None the text stands in the node's XY plane, and reads from +Z.
  enum class Anchor : std::uint8_t {
    None,
    TopLeft,
    Top,
    TopRight,
    Left,
    Center,
    Right,
    BottomLeft,
    Bottom,
    BottomRight
  };
  /// Auto is the anchor's side, or else the centre.
  enum class Align : std::uint8_t { Auto, Left, Center, Right };

  /// The height of the picture in the units of text on the screen, whatever its number of pixels.
  static constexpr float kScreenHeight = 720;

  /// UTF-8. A line feed starts a new line.
  std::string text;
  /// The font's size, in screen units or in metres. With 0 it is 32 on the screen and 0.5 in the world.
  float size = 0;
  Color color;
  /// A TrueType or OpenType file. The default font draws the characters that it lacks.
  AssetPath font;
  Anchor anchor = Anchor::None;
  /// Moves it right and down, in the units of `size`.
  Vec2 offset{0};
  /// How its lines are aligned.
  Align align = Align::Auto;
  /// Lines break at spaces to stay this narrow, in the units of `size`; 0 for no limit.
  float width = 0;
  float opacity = 1;
  /// Puts a dark copy behind it, so that it reads on any backdrop.
  bool shadow = false;
  /// In the world: whether it turns to face the view.
  bool billboard = false;

  bool operator==(const Text&) const = default;
};

}  // namespace diorama
