#include "render/text/font.hpp"

#include <fmt/core.h>
#include <freetype/freetype.h>
#include <freetype/ftoutln.h>

#include <algorithm>
#include <array>

#include "world/state.hpp"

namespace diorama::render {
namespace {

class OutlineReader {
 public:
  explicit OutlineReader(float unit) : unit_(unit) {}

  std::vector<GlyphCurve> read(FT_Outline& outline) && {
    const FT_Outline_Funcs steps{
        .move_to = [](const FT_Vector* to,
                      void* reader) { return of(reader).pen_ = of(reader).point(to), 0; },
        .line_to =
            [](const FT_Vector* to, void* reader) {
              OutlineReader& self = of(reader);
              return self.quadratic((self.pen_ + self.point(to)) / 2.F, self.point(to)), 0;
            },
        .conic_to =
            [](const FT_Vector* control, const FT_Vector* to, void* reader) {
              return of(reader).quadratic(of(reader).point(control), of(reader).point(to)), 0;
            },
        .cubic_to =
            [](const FT_Vector* first, const FT_Vector* second, const FT_Vector* to, void* reader) {
              OutlineReader& self = of(reader);
              return self.cubic({self.pen_, self.point(first), self.point(second), self.point(to)}, 0), 0;
            }};
    FT_Outline_Decompose(&outline, &steps, this);
    return std::move(curves_);
  }

 private:
  static OutlineReader& of(void* reader) { return *static_cast<OutlineReader*>(reader); }
  Vec2 point(const FT_Vector* at) const { return Vec2(at->x, at->y) * unit_; }

  /// Cuts the curve where it turns back on an axis.
  void quadratic(Vec2 control, Vec2 to) {
    const Vec2 turns = (pen_ - control) / (pen_ - 2.F * control + to);
    const auto inside = [](float share) { return share > 1e-3F && share < 1 - 1e-3F ? share : 1; };
    const float share = std::min(inside(turns.x), inside(turns.y));
    const Vec2 first = glm::mix(pen_, control, share);
    const Vec2 second = glm::mix(control, to, share);
    const Vec2 end = share < 1 ? glm::mix(first, second, share) : to;
    if (end != pen_)
      curves_.push_back({pen_, glm::clamp(first, glm::min(pen_, end), glm::max(pen_, end)), end});
    pen_ = end;
    if (share < 1) quadratic(second, to);
  }

  /// Halves the curve until one quadratic is within a five-thousandth of an em of it.
  void cubic(const std::array<Vec2, 4>& p, int depth) {
    constexpr float kLargestThirdDifference = 4e-3F;
    if (depth == 4 || glm::length(p[3] - 3.F * p[2] + 3.F * p[1] - p[0]) <= kLargestThirdDifference)
      return quadratic((3.F * (p[1] + p[2]) - p[0] - p[3]) / 4.F, p[3]);
    const Vec2 middle = (p[0] + 3.F * (p[1] + p[2]) + p[3]) / 8.F;
    cubic({p[0], (p[0] + p[1]) / 2.F, (p[0] + 2.F * p[1] + p[2]) / 4.F, middle}, depth + 1);
    cubic({middle, (p[1] + 2.F * p[2] + p[3]) / 4.F, (p[2] + p[3]) / 2.F, p[3]}, depth + 1);
  }

  float unit_;
  Vec2 pen_{0};
  std::vector<GlyphCurve> curves_;
};

}  // namespace

Result<std::shared_ptr<Font>> Font::open(std::string bytes) {
  auto font = std::make_shared<Font>();
  font->bytes_ = std::move(bytes);
  // A library of FreeType's is for one thread, and renderers may be on several.
  FT_Library library = nullptr;
  if (FT_Init_FreeType(&library) != 0) throw std::bad_alloc();
  font->library_.reset(library, FT_Done_FreeType);
  FT_Face face = nullptr;
  const FT_Error error = FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(font->bytes_.data()),
                                            static_cast<FT_Long>(font->bytes_.size()), 0, &face);
  if (error == 0) font->face_.reset(face, FT_Done_Face);

  const std::shared_ptr<hb_blob_t> blob(
      hb_blob_create(font->bytes_.data(), static_cast<unsigned>(font->bytes_.size()), HB_MEMORY_MODE_READONLY,
                     nullptr, nullptr),
      hb_blob_destroy);
  const std::shared_ptr<hb_face_t> tables(hb_face_create(blob.get(), 0), hb_face_destroy);
  if (error != 0 || !FT_IS_SCALABLE(face) || face->units_per_EM == 0 ||
      hb_face_get_glyph_count(tables.get()) == 0)
    return fail("bad-asset",
                "it is no TrueType or OpenType font with outlines; name a .ttf, .otf or .ttc file");
  font->shaper_.reset(hb_font_create(tables.get()), hb_font_destroy);
  font->unit_ = 1.F / static_cast<float>(face->units_per_EM);
  font->ascent_ = static_cast<float>(face->ascender) * font->unit_;
  font->lineHeight_ = static_cast<float>(face->height) * font->unit_;
  return font;
}

bool Font::has(char32_t character) const {
  hb_codepoint_t glyph = 0;
  return hb_font_get_nominal_glyph(shaper(), character, &glyph) != 0;
}

std::vector<GlyphCurve> Font::outline(unsigned glyph) const {
  if (FT_Load_Glyph(face_.get(), glyph, FT_LOAD_NO_SCALE) != 0 ||
      face_->glyph->format != FT_GLYPH_FORMAT_OUTLINE)
    return {};
  return OutlineReader(unit_).read(face_->glyph->outline);
}

Result<std::shared_ptr<Font>> Fonts::get(const World& world, const std::string& path) {
  if (const auto found = fonts_.find(path); found != fonts_.end()) return found->second;
  Result<std::string> bytes = path.empty() ? diskFiles()->read(DIORAMA_DEFAULT_FONT)
                                           : world.state().library.assets().followedFiles().read(path);
  if (!bytes && path.empty()) {
    return fail("missing-file",
                fmt::format("the default font, {}, is missing; install the package fonts-dejavu-core",
                            DIORAMA_DEFAULT_FONT));
  }
  if (!bytes) return fail(bytes.error());
  return Font::open(std::move(*bytes)).map([&](std::shared_ptr<Font>&& font) {
    return fonts_[path] = std::move(font);
  });
}

}  // namespace diorama::render
