/// Fonts, and the outlines of their glyphs. Lengths are in ems.
#pragma once

#include <hb.h>

#include <diorama/math.hpp>
#include <diorama/world.hpp>
#include <map>
#include <memory>
#include <string>
#include <vector>

struct FT_FaceRec_;
struct FT_LibraryRec_;

namespace diorama::render {

/// A quadratic Bézier curve that turns back on neither axis.
struct GlyphCurve {
  Vec2 from;
  Vec2 control;
  Vec2 to;
};

class Font {
 public:
  /// Fails with `bad-asset`.
  static Result<std::shared_ptr<Font>> open(std::string bytes);

  hb_font_t* shaper() const { return shaper_.get(); }
  /// What one of the shaper's units is.
  float unit() const { return unit_; }
  bool has(char32_t character) const;
  /// From the top of a line to its baseline, and to the top of the next.
  float ascent() const { return ascent_; }
  float lineHeight() const { return lineHeight_; }
  /// It is empty for a space.
  std::vector<GlyphCurve> outline(unsigned glyph) const;

 private:
  std::string bytes_;
  std::shared_ptr<FT_LibraryRec_> library_;
  std::shared_ptr<FT_FaceRec_> face_;
  std::shared_ptr<hb_font_t> shaper_;
  float unit_ = 1;
  float ascent_ = 1;
  float lineHeight_ = 1;
};

/// Reads each file once.
class Fonts {
 public:
  /// With an empty path, the default font. A failure is not kept, since the file may yet come.
  Result<std::shared_ptr<Font>> get(const World& world, const std::string& path);

 private:
  std::map<std::string, std::shared_ptr<Font>> fonts_;
};

}  // namespace diorama::render
