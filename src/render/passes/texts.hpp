/// Draws the `Text` components: all those in the world together, and then all those on the screen.
#pragma once

#include <map>
#include <unordered_map>

#include "render/gl/device.hpp"
#include "render/text/layout.hpp"

namespace diorama::render {

class Texts {
 public:
  explicit Texts(GpuMemoryStats& memoryStats);

  /// Lays out the texts that changed, and uploads what differs.
  void prepare(const Frame& frame);
  /// Draws into the bound framebuffer, where blending and the depth test must be on.
  void drawInWorld(const Frame& frame);
  /// Draws over the bound framebuffer.
  void drawOnScreen(const Frame& frame);
  std::size_t glyphs() const { return glyphs_.size(); }

 private:
  // These three are as the shaders read them.
  struct Curve {
    GlyphCurve points;
    Vec2 unused{0};
  };
  struct Glyph {
    /// Its lower left and upper right corners.
    Vec4 box;
    Vec2 origin;
    float firstCurve = 0;
    float endCurve = 0;
    float text = 0;
    float isShadow = 0;
    Vec2 unused{0};
  };
  struct Placing {
    /// Of the text's top left corner: relative to the eye, or in pixels. Then one em along each of its axes.
    Vec4 corner;
    Vec4 right;
    Vec4 up;
    Vec4 color;
  };

  struct Entry {
    NodeId node;
    Text text;
    TextLayout layout;
    std::uint64_t seenInFrame = 0;
  };

  /// Returns whether any layout is new.
  bool collect(const Frame& frame, std::vector<const Entry*>& shown);
  const Glyph& outlineOf(const PlacedGlyph& glyph);
  void listGlyphs();
  void draw(const Mat4& clipFromPlace, std::size_t first, std::size_t count, float leastAlpha);

  Fonts fonts_;
  std::weak_ptr<const bool> world_;
  std::unordered_map<NodeId, Entry> entries_;
  /// Those in the world, and then those on the screen in definition order.
  std::vector<const Entry*> shown_;
  std::size_t glyphsInWorld_ = 0;
  std::uint64_t frame_ = 0;
  std::map<std::pair<const Font*, unsigned>, Glyph> outlines_;

  MirroredArray<Curve> curves_;
  MirroredArray<Glyph> glyphs_;
  MirroredArray<Placing> placings_;
  GpuBuffer curveBuffer_;
  GpuBuffer glyphBuffer_;
  GpuBuffer placingBuffer_;
  GlObject program_;
  GlObject noVertices_;
};

}  // namespace diorama::render
