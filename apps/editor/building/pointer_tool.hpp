/// What the building tools have in common: a drag of the left button, which Esc cancels, and a line of help.
#pragma once

#include <QPointF>
#include <QString>
#include <optional>

#include "view/viewport.hpp"

class QColor;
class QMouseEvent;

namespace diorama::editor {

class MainWindow;

/// Where the pointer is, and the keys that are held. Rays and points here are measured in Stage::vicinity.
struct Pointer {
  const Viewport& viewport;
  Vec2 pixel;
  Qt::KeyboardModifiers modifiers;

  Ray ray() const { return rayAt(pixel); }
  Ray rayAt(Vec2 other) const { return viewport.nearbyView().ray(other, viewport.viewSize()); }
  bool shift() const { return modifiers.testFlag(Qt::ShiftModifier); }
  /// The grid's step in metres, or 0. Ctrl turns snapping the other way.
  float snapStep() const;
};

/// Nothing for a point behind the view.
std::optional<QPointF> pixelIn(const Viewport& viewport, Vec3 point);
/// Whether a point shows near enough to the pointer to be taken.
bool isWithinReach(const Pointer& pointer, Vec3 point);
void paintLine(QPainter& painter, const Viewport& viewport, Vec3 from, Vec3 to);
/// A dot that can be dragged.
void paintGrip(QPainter& painter, const Viewport& viewport, Vec3 point, const QColor& color);

/// It acts while its Tool is the viewport's and the scene does not play.
class PointerTool : public ViewTool {
 public:
  PointerTool(MainWindow& window, Tool tool) : window_(window), tool_(tool) {}

  bool handle(Viewport& viewport, QEvent& event) final;
  void paint(const Viewport& viewport, QPainter& painter) final;

 protected:
  Stage& stage() const;
  Vicinity here() const { return stage().vicinity(); }
  /// Whether the pointer is over a viewport.
  bool hovering() const { return hovering_; }

  virtual QString help() const = 0;
  virtual void hover(const Pointer&) {}
  /// False leaves the press to the viewport, which selects.
  virtual bool press(const Pointer& pointer) = 0;
  /// It comes once the pointer has gone too far for a click.
  virtual void drag(const Pointer& pointer) = 0;
  virtual void release(bool keep) = 0;
  /// True if the key meant something.
  virtual bool key(int /*key*/) { return false; }
  virtual void draw(const Viewport&, QPainter&) {}

 private:
  bool handleMouse(Viewport& viewport, const QMouseEvent& event);
  bool handleKey(Viewport& viewport, int pressed);
  void end(bool keep);

  MainWindow& window_;
  Tool tool_;
  /// Where the button went down, while it is held.
  std::optional<Vec2> pressed_;
  bool dragged_ = false;
  bool hovering_ = false;
};

/// Repaints what the tools draw, without the scene.
void repaintTools(const MainWindow& window);
void chooseTool(Viewport& viewport, Tool tool);

}  // namespace diorama::editor
