#include "render/text/layout.hpp"

#include <fribidi.h>

#include <algorithm>
#include <span>

namespace diorama::render {
namespace {

using ShapingBuffer = std::unique_ptr<hb_buffer_t, decltype(&hb_buffer_destroy)>;

ShapingBuffer newBuffer() { return {hb_buffer_create(), hb_buffer_destroy}; }

/// Bytes that are no UTF-8 become replacement characters.
std::vector<FriBidiChar> charactersOf(std::string_view text) {
  const ShapingBuffer buffer = newBuffer();
  const auto size = static_cast<int>(std::min(text.size(), 4 * kMaxTextLength + 4));
  hb_buffer_add_utf8(buffer.get(), text.data(), size, 0, size);
  unsigned count = 0;
  const hb_glyph_info_t* infos = hb_buffer_get_glyph_infos(buffer.get(), &count);
  std::vector<FriBidiChar> characters;
  // Unicode's stream-safe limit. Shaping a run of marks takes the square of its length.
  constexpr int kMostMarks = 30;
  for (int marks = 0; const hb_glyph_info_t& info : std::span(infos, count)) {
    marks = fribidi_get_bidi_type(info.codepoint) == FRIBIDI_TYPE_NSM ? marks + 1 : 0;
    if (info.codepoint != '\r' && marks <= kMostMarks)
      characters.push_back(info.codepoint == '\t' ? ' ' : info.codepoint);
  }
  return characters;
}

/// Chinese and Japanese have no spaces, and may break before any character.
bool mayBreakBefore(FriBidiChar before, FriBidiChar character) {
  const auto isIdeographic = [](FriBidiChar c) { return c >= 0x3040 && c <= 0x9FFF; };
  return character != ' ' && (before == ' ' || isIdeographic(character));
}

/// The text between two line feeds.
class Paragraph {
 public:
  struct Line {
    std::vector<PlacedGlyph> glyphs;
    float width = 0;
  };

  Paragraph(std::span<const FriBidiChar> text, std::span<const std::shared_ptr<Font>> fonts,
            char32_t& missing)
      : text_(text), fonts_(fonts), missing_(missing), styles_(text.size()), advances_(text.size()) {
    if (!text.empty()) findStyles();
  }

  /// With a `width` of 0 it is one line.
  void appendLines(float width, std::vector<Line>& lines) {
    Line whole = shapeLine(0, text_.size());
    if (!(width > 0) || whole.width <= width) return lines.push_back(std::move(whole));
    const std::vector<float> advances = advances_;
    std::size_t start = 0;
    std::size_t lastBreak = 0;
    float used = 0;
    float beforeBreak = 0;
    for (std::size_t i = 0; i < text_.size(); ++i) {
      if (i > start && mayBreakBefore(text_[i - 1], text_[i])) {
        lastBreak = i;
        beforeBreak = used;
      }
      used += advances[i];
      if (used <= width || text_[i] == ' ' || lastBreak == start) continue;
      std::size_t end = lastBreak;
      while (end > start && text_[end - 1] == ' ') --end;
      lines.push_back(shapeLine(std::exchange(start, lastBreak), end));
      used -= beforeBreak;
    }
    lines.push_back(shapeLine(start, text_.size()));
  }

 private:
  struct RunStyle {
    FriBidiLevel level = 0;
    hb_script_t script = HB_SCRIPT_COMMON;
    std::size_t font = 0;

    bool operator==(const RunStyle&) const = default;
  };
  struct Run {
    std::size_t start = 0;
    std::size_t end = 0;
  };

  void findStyles() {
    const auto count = static_cast<FriBidiStrIndex>(text_.size());
    std::vector<FriBidiCharType> types(text_.size());
    std::vector<FriBidiBracketType> brackets(text_.size());
    std::vector<FriBidiLevel> levels(text_.size());
    fribidi_get_bidi_types(text_.data(), count, types.data());
    fribidi_get_bracket_types(text_.data(), count, types.data(), brackets.data());
    FriBidiParType direction = FRIBIDI_PAR_ON;
    if (fribidi_get_par_embedding_levels_ex(types.data(), brackets.data(), count, &direction,
                                            levels.data()) == 0)
      throw std::bad_alloc();

    RunStyle style;
    for (std::size_t i = 0; i < text_.size(); ++i) {
      const hb_script_t script = hb_unicode_script(hb_unicode_funcs_get_default(), text_[i]);
      // Punctuation belongs to the script before it, and a mark to the font of its letter too.
      if (script != HB_SCRIPT_COMMON && script != HB_SCRIPT_INHERITED) style.script = script;
      if (script != HB_SCRIPT_INHERITED) {
        const auto font = std::ranges::find_if(fonts_, [&](const auto& each) { return each->has(text_[i]); });
        style.font = font != fonts_.end() ? static_cast<std::size_t>(font - fonts_.begin()) : 0;
      }
      style.level = levels[i];
      styles_[i] = style;
    }
  }

  /// From left to right, by rule L2 of Unicode's bidirectional algorithm.
  std::vector<Run> runsOf(std::size_t start, std::size_t end) const {
    std::vector<Run> runs;
    FriBidiLevel highest = 0;
    for (std::size_t i = start; i < end; ++i) {
      if (i == start || styles_[i] != styles_[i - 1]) runs.push_back({i});
      runs.back().end = i + 1;
      highest = std::max(highest, styles_[i].level);
    }
    for (FriBidiLevel level = highest; level > 0; --level) {
      const auto isBelow = [&](const Run& run) { return styles_[run.start].level < level; };
      for (auto first = runs.begin(); (first = std::find_if_not(first, runs.end(), isBelow)) != runs.end();) {
        const auto last = std::find_if(first, runs.end(), isBelow);
        std::reverse(std::exchange(first, last), last);
      }
    }
    return runs;
  }

  Line shapeLine(std::size_t start, std::size_t end) {
    Line line;
    const ShapingBuffer buffer = newBuffer();
    for (const Run& run : runsOf(start, end)) {
      const RunStyle& style = styles_[run.start];
      const std::shared_ptr<Font>& font = fonts_[style.font];
      hb_buffer_clear_contents(buffer.get());
      hb_buffer_add_utf32(buffer.get(), text_.data(), static_cast<int>(text_.size()),
                          static_cast<unsigned>(run.start), static_cast<int>(run.end - run.start));
      // No language is set, since HarfBuzz would take the user's, and a picture would depend on the locale.
      hb_buffer_set_direction(buffer.get(), style.level % 2 != 0 ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
      hb_buffer_set_script(buffer.get(), style.script);
      hb_shape(font->shaper(), buffer.get(), nullptr, 0);
      unsigned count = 0;
      const hb_glyph_info_t* infos = hb_buffer_get_glyph_infos(buffer.get(), &count);
      const hb_glyph_position_t* places = hb_buffer_get_glyph_positions(buffer.get(), nullptr);
      for (unsigned i = 0; i < count; ++i) {
        if (infos[i].codepoint == 0 && missing_ == 0) missing_ = text_[infos[i].cluster];
        line.glyphs.push_back(
            {font, infos[i].codepoint,
             Vec2(line.width, 0) + Vec2(places[i].x_offset, places[i].y_offset) * font->unit()});
        const float advance = static_cast<float>(places[i].x_advance) * font->unit();
        line.width += advance;
        advances_[infos[i].cluster] += advance;
      }
    }
    return line;
  }

  std::span<const FriBidiChar> text_;
  std::span<const std::shared_ptr<Font>> fonts_;
  char32_t& missing_;
  /// For each character.
  std::vector<RunStyle> styles_;
  std::vector<float> advances_;
};

}  // namespace

float sizeOf(const Text& text) {
  if (text.size > 0) return text.size;
  return text.anchor == Text::Anchor::None ? 0.5F : 32;
}

Vec2 anchorShare(const Text& text) {
  const int place =
      static_cast<int>(text.anchor == Text::Anchor::None ? Text::Anchor::Center : text.anchor) - 1;
  return Vec2(glm::ivec2(place % 3, place / 3)) / 2.F;
}

TextLayout layOut(const Text& text, const World& world, Fonts& fonts) {
  std::vector<std::shared_ptr<Font>> usable;
  for (const std::string& path : {text.font.path, std::string()}) {
    if (const Result<std::shared_ptr<Font>> font = fonts.get(world, path)) usable.push_back(*font);
  }
  TextLayout layout;
  if (usable.empty()) return layout;
  std::vector<FriBidiChar> characters = charactersOf(text.text);
  layout.cutShort = characters.size() > kMaxTextLength;
  if (layout.cutShort) characters.resize(kMaxTextLength);
  std::vector<Paragraph::Line> lines;
  for (auto start = characters.begin();; ++start) {
    const auto end = std::find(start, characters.end(), '\n');
    Paragraph({start, end}, usable, layout.missing).appendLines(text.width / sizeOf(text), lines);
    if (end == characters.end()) break;
    start = end;
  }

  const Font& font = *usable.front();
  const float side = text.align == Text::Align::Auto
                         ? anchorShare(text).x
                         : static_cast<float>(static_cast<int>(text.align) - 1) / 2;
  layout.size.x = std::ranges::max_element(lines, {}, &Paragraph::Line::width)->width;
  for (Paragraph::Line& line : lines) {
    const Vec2 origin((layout.size.x - line.width) * side, -layout.size.y - font.ascent());
    for (PlacedGlyph& glyph : line.glyphs) layout.glyphs.emplace_back(std::move(glyph)).origin += origin;
    layout.size.y += font.lineHeight();
  }
  return layout;
}

}  // namespace diorama::render
