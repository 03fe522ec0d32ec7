/// Turns a text into placed glyphs: it finds runs of one direction, script and font, shapes them, and breaks
/// lines.
#pragma once

#include <diorama/text.hpp>
#include <memory>
#include <vector>

#include "render/text/font.hpp"

namespace diorama::render {

/// Only so many characters of a text are drawn.
inline constexpr std::size_t kMaxTextLength = 100'000;

struct PlacedGlyph {
  std::shared_ptr<Font> font;
  unsigned glyph = 0;
  /// In ems from the top left corner of the text, with Y up.
  Vec2 origin{0};
};

struct TextLayout {
  std::vector<PlacedGlyph> glyphs;
  /// In ems.
  Vec2 size{0};
  /// The first character that no font has, or 0.
  char32_t missing = 0;
  bool cutShort = false;
};

/// Text::size, or its default.
float sizeOf(const Text& text);
/// The anchor's place on the screen, from (0, 0) at the top left to (1, 1). In the world it is the centre.
Vec2 anchorShare(const Text& text);
/// The default font draws what the text's own lacks, and all of it if that does not load.
TextLayout layOut(const Text& text, const World& world, Fonts& fonts);

}  // namespace diorama::render
