/// The editing view: its camera, selection by pointer, gizmos, and assets dropped into the scene.
#pragma once

#include <QElapsedTimer>
#include <QPoint>
#include <QString>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "view/gizmo_drag.hpp"
#include "view/orbit.hpp"
#include "view/scene_view.hpp"
#include "view/view_tool.hpp"

class QLabel;
class QObject;
class QWidget;

namespace diorama::editor {

struct ViewSettings {
  Tool tool = Tool::Move;
  bool local = false;
  /// Holding Ctrl turns it the other way.
  bool snapping = false;
  Snap steps{0.5F, 15, 0.1F};
  bool grid = true;
  bool markers = true;
  bool shadows = true;
  bool batching = true;
  bool culling = true;
  bool throughCamera = false;
};

class Viewport : public SceneView {
 public:
  Viewport();

  const ViewSettings& settings() const { return settings_; }
  void setSettings(const ViewSettings& settings);

  View view() const override;
  /// As it is drawn now.
  std::optional<Gizmo> gizmo() const;
  /// What the pointer can take: no hidden node, and no locked one unless a reference is being picked.
  PickOptions selectable() const;
  /// With nothing selected, the whole scene.
  void frameSelection();
  void lookFrom(Vec3 direction);
  void toggleOrthographic();
  void keepCameraOf(const Stage& other);
  /// Gives the selected nodes the view's place and direction.
  void alignSelectionWithView();

  /// Adds a node on the surface at a pixel, or in the middle of the view. `name` is for the undo step.
  void place(const std::string& name, Value definition, std::optional<Vec2> pixel = {});
  /// The same for a scene, a model or a script. A component script goes on the selected node.
  void placeAsset(const std::string& path);
  /// Shows a message for a few seconds.
  void showNotice(const QString& text);
  void forget(const Stage& closed) override;
  /// Repaints the scene and the overlay. Qt leaves the overlay as it is when only the scene is updated.
  void redraw();
  void addTool(std::shared_ptr<ViewTool> tool) { tools_.push_back(std::move(tool)); }

  Signal<> settingsChanged;
  /// A right click, at this pixel.
  Signal<QPoint> menuWanted;

 protected:
  void attach() override;
  RenderOptions renderOptions() const override;
  bool gameHasInput() const override;
  bool event(QEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;
  void resizeGL(int width, int height) override;

  // In viewport_input.cpp.
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void keyReleaseEvent(QKeyEvent* event) override;
  void focusOutEvent(QFocusEvent* event) override;

  // In viewport_placing.cpp.
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dragMoveEvent(QDragMoveEvent* event) override;
  void dragLeaveEvent(QDragLeaveEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  enum class Gesture : std::uint8_t { None, Select, Gizmo, Orbit, Pan, Fly };

  Orbit& orbit() const { return orbits_[&stage()]; }
  /// The orbit, about to be moved: a view through the scene's camera is left where it stands.
  Orbit& steer();
  void aimAtScene();
  void adoptSceneView();
  bool showsHelpers() const { return !gameHasInput(); }
  void paintOverlay();

  Gesture gestureFor(const QMouseEvent& event) const;
  void cancelGesture();
  void hover(Vec2 pixel);
  void flyStep();
  NodeId nodeUnder(Vec2 pixel) const;
  NodeId selectionFor(NodeId hit, bool exact) const;
  void clickSelect(Vec2 pixel, Qt::KeyboardModifiers modifiers);
  void boxSelect(Qt::KeyboardModifiers modifiers);
  Snap snapFor(Qt::KeyboardModifiers modifiers) const;

  Vec3 surfaceAt(Vec2 pixel, NodeId ignored, const Snap& snap) const;
  void restOn(NodeId node, Vec3 point);

  ViewSettings settings_;
  mutable std::map<const Stage*, Orbit> orbits_;
  std::vector<std::shared_ptr<ViewTool>> tools_;
  bool aimed_ = false;
  QWidget* overlay_;
  QLabel* notice_;
  Delay hideNotice_;

  Gesture gesture_ = Gesture::None;
  Qt::MouseButton button_ = Qt::NoButton;
  Vec2 pressed_{0};
  Vec2 pointer_{0};
  /// The pointer has gone too far for a click.
  bool dragged_ = false;
  std::optional<Handle> hot_;
  std::unique_ptr<GizmoDrag> drag_;
  std::set<std::string> flyKeys_;
  float flySpeed_ = 1;
  QElapsedTimer flyClock_;
  Delay nextFlyStep_;
  /// The asset that is being dragged in. It is in the scene already, inside an open gesture.
  NodeId incoming_;
};

}  // namespace diorama::editor
