// The brush that puts one instance where each click ends.
#include <glm/gtc/quaternion.hpp>
#include <memory>
#include <optional>
#include <utility>

#include "building/brush_tool.hpp"
#include "view/surfaces.hpp"

namespace diorama::editor {
namespace {

class StampBrush : public BrushTool {
 public:
  using BrushTool::BrushTool;

 private:
  QString help() const override { return "Click to place. Shift+click erases. [ and ] turn."; }

  void hover(const Pointer& pointer) override {
    measure();
    if (!stroke_) erasing_ = pointer.shift();
    spot_ = surfaceAlong(stage(), pointer.ray());
    if (spot_ && !erasing_) spot_ = surfaceOnGrid(stage(), *spot_, pointer.snapStep());
  }

  bool press(const Pointer& pointer) override {
    beginStroke(pointer, "Stamp");
    return true;
  }

  void drag(const Pointer& pointer) override { hover(pointer); }

  void release(bool keep) override {
    if (stroke_ && keep && spot_) stroke_->step([this] { return erasing_ ? erase() : stamp(); });
    BrushTool::release(keep);
  }

  void draw(const Viewport& viewport, QPainter& painter) override {
    if (spot_ && hovering() && !erasing_) paintPreview(viewport, painter, spot_->point, turn());
  }

  Quat turn() const {
    return brush().align ? turnBetween(kWorldUp, spot_->normal) * brushTurn() : brushTurn();
  }

  Result<> stamp() {
    return stroke_->add(spot_->point, turn()).map([this](NodeId node) { stage().select({node}); });
  }

  Result<> erase() {
    const NodeId thing = placedThing(stage(), spot_->node);
    return thing && stroke_->isOfAsset(thing) ? stroke_->remove(thing) : Result<>();
  }

  std::optional<Hit> spot_;
};

}  // namespace

std::shared_ptr<ViewTool> makeStampBrush(MainWindow& window, std::shared_ptr<Brush> brush) {
  return std::make_shared<StampBrush>(window, Tool::Stamp, std::move(brush));
}

}  // namespace diorama::editor
