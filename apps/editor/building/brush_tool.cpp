#include "building/brush_tool.hpp"

#include <QFileInfo>
#include <QPainter>
#include <QPen>
#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <utility>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "stage/asset_files.hpp"
#include "window/main_window.hpp"

namespace diorama::editor {
namespace {

float Brush::* turnSettingOf(Tool tool) { return tool == Tool::Tiles ? &Brush::tileTurn : &Brush::stampTurn; }

}  // namespace

void adjustBrush(Brush& brush, const ViewSettings& settings, float sign) {
  if (settings.tool == Tool::Scatter) {
    brush.radius = std::clamp(brush.radius * std::pow(1.25F, sign), 0.05F, 500.F);
  } else {
    // Seen from above, ] turns clockwise.
    const float step = settings.tool == Tool::Tiles ? 90 : settings.steps.degrees;
    float& turn = brush.*turnSettingOf(settings.tool);
    turn = std::remainder((std::round(turn / step) - sign) * step, 360.F) + 0.F;
    if (turn == -180) turn = 180;
  }
  brush.changed();
}

BrushTool::BrushTool(MainWindow& window, Tool tool, std::shared_ptr<Brush> brush)
    : PointerTool(window, tool),
      owner_(window),
      brush_(std::move(brush)),
      turnSetting_(turnSettingOf(tool)),
      turned_(window.tabs().turned.listen([this](Stage&) { measured_.clear(); })) {}

void BrushTool::measure() {
  followMovedAsset(stage(), brush());
  const QString version = qt(brush().asset) + fileStamp(QFileInfo(qt(brush().asset)));
  if (std::exchange(measured_, version) == version) return;
  shape_.reset();
  const auto definition = brush().asset.empty() ? std::nullopt : assetNode(stage(), brush().asset);
  if (!definition) return;
  if (Result<AssetShape> shape = measureAsset(stage(), *definition, true)) shape_ = std::move(*shape);
  stage().sync();
}

void BrushTool::paintPreview(const Viewport& viewport, QPainter& painter, Vec3 point, Quat turn) const {
  if (!shape_) return;
  const Vec3 origin = shape_->originOver(point, turn);
  painter.setPen(QPen(colors::kAccent, 1));
  for (const auto& [from, to] : shape_->edges)
    paintLine(painter, viewport, origin + turn * from, origin + turn * to);
}

std::vector<Vec2> BrushTool::pixelsUpTo(Vec2 pixel, float gap) {
  const Vec2 from = std::exchange(lastPixel_, pixel);
  const int count = std::max(1, static_cast<int>(std::ceil(glm::distance(from, pixel) / gap)));
  std::vector<Vec2> pixels;
  for (int i = 1; i <= count; ++i)
    pixels.push_back(glm::mix(from, pixel, static_cast<float>(i) / static_cast<float>(count)));
  return pixels;
}

bool BrushTool::beginStroke(const Pointer& pointer, const std::string& verb) {
  lastPixel_ = pointer.pixel;
  erasing_ = pointer.shift();
  followMovedAsset(stage(), brush());
  stroke_ = Stroke::begin(stage(), brush(), erasing_ ? "Erase" : verb);
  return stroke_ != nullptr;
}

void BrushTool::release(bool keep) {
  if (const auto ended = std::exchange(stroke_, nullptr)) ended->finish(keep);
}

bool BrushTool::key(int key) {
  if (key != Qt::Key_BracketLeft && key != Qt::Key_BracketRight) return false;
  adjustBrush(brush(), owner_.viewport().settings(), key == Qt::Key_BracketLeft ? -1 : 1);
  return true;
}

}  // namespace diorama::editor
