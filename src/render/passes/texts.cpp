#include "render/passes/texts.hpp"

#include <algorithm>
#include <glm/geometric.hpp>

#include "world/state.hpp"

namespace diorama::render {
namespace {

/// How far a text stays from the edges that it is anchored to, in screen units.
constexpr float kScreenMargin = 16;
/// In ems: the room around a glyph for its soft edge, and how far its shadow falls.
constexpr float kGlyphBorder = 0.1F;
constexpr Vec2 kShadowShift{0.05F, -0.05F};

bool isOnScreen(const Text& text) { return text.anchor != Text::Anchor::None; }

bool laysOutAlike(const Text& a, const Text& b) {
  return a.text == b.text && a.font == b.font && a.anchor == b.anchor && a.align == b.align &&
         a.shadow == b.shadow && a.width / sizeOf(a) == b.width / sizeOf(b);
}

}  // namespace

Texts::Texts(GpuMemoryStats& memoryStats)
    : curveBuffer_(memoryStats),
      glyphBuffer_(memoryStats),
      placingBuffer_(memoryStats),
      program_(linkProgram(ProgramSource::helper(HelperProgram::Text))),
      noVertices_(GlObject::vertexArray()) {}

bool Texts::collect(const Frame& frame, std::vector<const Entry*>& shown) {
  const World& world = frame.nodes;
  bool changed = world_.lock() != world.state().identity;
  if (changed) {
    world_ = world.state().identity;
    entries_.clear();
    outlines_.clear();
    curves_.resize(0);
    fonts_ = {};
  }
  ++frame_;
  world.forEach<Text>([&](NodeId node, const Text& text) {
    if (!world.visible(node) || !(text.opacity > 0) || frame.hidden.covers(world, node)) return;
    const auto [found, isNew] = entries_.try_emplace(node, Entry{node});
    Entry& entry = found->second;
    if (isNew || !laysOutAlike(entry.text, text)) {
      entry.layout = layOut(text, world, fonts_);
      changed = true;
    }
    entry.text = text;
    entry.seenInFrame = frame_;
    shown.push_back(&entry);
  });
  std::erase_if(entries_, [&](const auto& entry) { return entry.second.seenInFrame != frame_; });
  const auto comesFirst = [&](const Entry* a, const Entry* b) {
    return isOnScreen(a->text) != isOnScreen(b->text) ? isOnScreen(b->text)
                                                      : world.precedes(a->node, b->node);
  };
  if (!std::ranges::is_sorted(shown, comesFirst)) std::ranges::sort(shown, comesFirst);
  return changed;
}

const Texts::Glyph& Texts::outlineOf(const PlacedGlyph& placed) {
  const auto [found, isNew] = outlines_.try_emplace({placed.font.get(), placed.glyph});
  if (!isNew) return found->second;
  const std::vector<GlyphCurve> curves = placed.font->outline(placed.glyph);
  const std::size_t first = curves_.size();
  curves_.resize(first + curves.size());
  Bounds box;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    curves_.set(first + i, {curves[i]});
    box.add(Vec3(curves[i].to, 0));
  }
  return found->second = {Vec4(Vec2(box.min) - kGlyphBorder, Vec2(box.max) + kGlyphBorder), Vec2(0),
                          static_cast<float>(first), static_cast<float>(curves_.size())};
}

void Texts::listGlyphs() {
  std::vector<Glyph> glyphs;
  glyphsInWorld_ = 0;
  for (std::size_t number = 0; number < shown_.size(); ++number) {
    const Entry& entry = *shown_[number];
    for (int isShadow = entry.text.shadow ? 1 : 0; isShadow >= 0; --isShadow) {
      for (const PlacedGlyph& placed : entry.layout.glyphs) {
        Glyph glyph = outlineOf(placed);
        glyph.isShadow = static_cast<float>(isShadow);
        glyph.origin = placed.origin + kShadowShift * glyph.isShadow;
        glyph.text = static_cast<float>(number);
        if (glyph.firstCurve != glyph.endCurve) glyphs.push_back(glyph);
      }
    }
    if (!isOnScreen(entry.text)) glyphsInWorld_ = glyphs.size();
  }
  glyphs_.exchange(glyphs);
}

void Texts::prepare(const Frame& frame) {
  std::vector<const Entry*> shown;
  if (collect(frame, shown) || shown != shown_) {
    shown_ = std::move(shown);
    listGlyphs();
  }
  const Lens& lens = frame.lens;
  placings_.resize(shown_.size());
  for (std::size_t number = 0; number < shown_.size(); ++number) {
    const auto& [node, text, layout, seenInFrame] = *shown_[number];
    const Vec2 share = anchorShare(text);
    // From the anchor to the text's top left corner, in the units of its size and with Y down.
    Vec2 shift = text.offset - layout.size * sizeOf(text) * share;
    Vec3 color = text.color.srgb;
    Vec3 origin;
    Vec3 right;
    Vec3 up;
    if (isOnScreen(text)) {
      shift += kScreenMargin * (1.F - 2.F * share);
      origin = Vec3(Vec2(share.x, 1 - share.y) * lens.size, 0);
      right = {lens.size.y / Text::kScreenHeight, 0, 0};
      up = {0, right.x, 0};
    } else {
      const Affine matrix = frame.nodes.worldMatrixFrom(frame.origin, node);
      origin = matrix.position() - lens.eye();
      right = text.billboard ? lens.axes[0] * glm::length(matrix.axis(0)) : matrix.axis(0);
      up = text.billboard ? lens.axes[1] * glm::length(matrix.axis(1)) : matrix.axis(1);
      if (const auto& fog = frame.environment.fog) {
        const float thickness = (glm::length(origin) - fog->near) / std::max(fog->far - fog->near, 1e-6F);
        color = glm::mix(color, fog->color, std::clamp(thickness, 0.F, 1.F));
      }
    }
    placings_.set(number, {Vec4(origin + right * shift.x - up * shift.y, 0), Vec4(right * sizeOf(text), 0),
                           Vec4(up * sizeOf(text), 0), Vec4(color, std::min(text.opacity, 1.F))});
  }
  curveBuffer_.follow(curves_);
  glyphBuffer_.follow(glyphs_);
  placingBuffer_.follow(placings_);
}

void Texts::draw(const Mat4& clipFromPlace, std::size_t first, std::size_t count, float leastAlpha) {
  glUseProgram(program_.name());
  glBindSamplers(0, kSlotUnit, nullptr);
  glBindTextures(0, kSlotUnit, nullptr);
  for (GLuint unit = 0; GpuBuffer * buffer : {&glyphBuffer_, &placingBuffer_, &curveBuffer_})
    buffer->bindAsTexture(unit++, GL_RGBA32F, sizeof(Vec4));
  glUniformMatrix4fv(0, 1, GL_FALSE, &clipFromPlace[0][0]);
  glUniform1i(1, static_cast<GLint>(first));
  glUniform1f(2, leastAlpha);
  glDisable(GL_CULL_FACE);
  glBindVertexArray(noVertices_.name());
  glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(count));
  glBindTextures(0, kSlotUnit, nullptr);
}

void Texts::drawInWorld(const Frame& frame) {
  if (glyphsInWorld_ == 0) return;
  // The solid parts go into the depths first, so that a text hides those behind it whatever their order. The
  // offsets let it show on a surface in its own plane.
  glDepthFunc(GL_GEQUAL);
  glEnable(GL_POLYGON_OFFSET_FILL);
  for (const bool depths : {true, false}) {
    const GLboolean colors = depths ? GL_FALSE : GL_TRUE;
    glColorMask(colors, colors, colors, colors);
    glDepthMask(depths ? GL_TRUE : GL_FALSE);
    glPolygonOffset(depths ? 1 : 2, depths ? 64 : 128);
    draw(frame.lens.clipFromEye, 0, glyphsInWorld_, depths ? 0.9F : 0);
  }
  glDisable(GL_POLYGON_OFFSET_FILL);
}

void Texts::drawOnScreen(const Frame& frame) {
  if (glyphsInWorld_ == glyphs_.size()) return;
  Mat4 clipFromPixels(1);
  clipFromPixels[0][0] = 2 / frame.lens.size.x;
  clipFromPixels[1][1] = 2 / frame.lens.size.y;
  clipFromPixels[3] = {-1, -1, 0.5F, 1};
  glViewport(0, 0, frame.options.width, frame.options.height);
  glEnable(GL_BLEND);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
  draw(clipFromPixels, glyphsInWorld_, glyphs_.size() - glyphsInWorld_, 0);
  glDisable(GL_BLEND);
}

}  // namespace diorama::render
