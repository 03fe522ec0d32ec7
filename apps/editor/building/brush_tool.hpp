/// The three brushes, and what they share.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "building/pointer_tool.hpp"
#include "building/stroke.hpp"

namespace diorama::editor {

std::shared_ptr<ViewTool> makeStampBrush(MainWindow& window, std::shared_ptr<Brush> brush);
std::shared_ptr<ViewTool> makeTileBrush(MainWindow& window, std::shared_ptr<Brush> brush);
std::shared_ptr<ViewTool> makeScatterBrush(MainWindow& window, std::shared_ptr<Brush> brush);

/// What the keys [ and ] do, with `sign` -1 and 1: they turn a stamp or a tile, or size the scatter brush.
void adjustBrush(Brush& brush, const ViewSettings& settings, float sign);

class BrushTool : public PointerTool {
 public:
  BrushTool(MainWindow& window, Tool tool, std::shared_ptr<Brush> brush);

 protected:
  Brush& brush() const { return *brush_; }
  /// Measures the asset if that is due. Call it outside painting, since it makes an edit and takes it back.
  void measure();
  /// Of the asset with its default arguments; null if it cannot be placed.
  const AssetShape* shape() const { return shape_ ? &*shape_ : nullptr; }
  Quat brushTurn() const { return fromEuler({0, brush().*turnSetting_, 0}); }
  /// Outlines the asset as it would rest on a point.
  void paintPreview(const Viewport& viewport, QPainter& painter, Vec3 point, Quat turn) const;
  /// The pixels from the last call's to this one, at most `gap` apart, so that a quick drag leaves no holes.
  std::vector<Vec2> pixelsUpTo(Vec2 pixel, float gap);
  /// False when the brush cannot paint.
  bool beginStroke(const Pointer& pointer, const std::string& verb);

  void release(bool keep) override;
  bool key(int key) override;

  std::unique_ptr<Stroke> stroke_;
  /// Whether Shift is held, or was when the stroke began.
  bool erasing_ = false;

 private:
  MainWindow& owner_;
  std::shared_ptr<Brush> brush_;
  float Brush::* turnSetting_;
  std::optional<AssetShape> shape_;
  /// The asset and the state of its file when it was measured.
  QString measured_;
  Vec2 lastPixel_{0};
  Subscription turned_;
};

}  // namespace diorama::editor
