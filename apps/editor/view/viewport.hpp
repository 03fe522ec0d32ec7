/// The editing view: its camera, selection by pointer, gizmos, and assets dropped into the scene.
#pragma once

#include <QElapsedTimer>
#include <QPoint>
#include <QString>
#include <QStringList>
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

class CameraPreview;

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
  bool cameraPreview = true;
  /// Whether colliders are among the markers.
  bool colliders = true;
};

class Viewport : public SceneView {
 public:
  /// Its place among the views on show. The current one takes the commands and shows the notices.
  enum class Standing : std::uint8_t { Alone, Current, Other };

  /// The game plays in number 0. The others start out looking at the same spot as `first`, along the axes.
  Viewport(int number, const Viewport* first);

  void setStanding(Standing standing);

  const ViewSettings& settings() const { return settings_; }
  void setSettings(const ViewSettings& settings);

  View view() const override;
  /// The view as measured in Stage::vicinity.
  View nearbyView() const { return view().from(stage().vicinity().origin); }
  /// As it is drawn now.
  std::optional<Gizmo> gizmo() const;
  /// What the pointer can take: no hidden node, and no locked one unless a reference is being picked.
  PickOptions selectable() const;
  /// All but the hidden nodes.
  PickOptions inSight() const;
  /// The lines in its corner that tell of its state.
  QStringList badges() const;

  // In viewport_camera.cpp.

  /// With nothing selected, the whole scene.
  void frameSelection();
  void lookFrom(Vec3 direction);
  void toggleOrthographic();
  /// Looks through the selected camera, or else the scene's. If it does so already, it goes back to its own.
  void toggleSceneCamera();
  /// During play: takes the view and the input from the game, which runs on, or gives them back.
  void toggleFreeCamera();
  bool hasFreeCamera() const;
  void keepCameraOf(const Stage& other);
  /// Stores its camera for each open scene in the user's settings.
  void rememberCameras() const;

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
  Signal<> focused;
  /// A right click, at this pixel.
  Signal<QPoint> menuWanted;

 protected:
  void attach() override;
  RenderOptions renderOptions() const override;
  std::vector<DVec3> viewpoints() const override;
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

  /// How it looks at one stage.
  struct Cameras {
    Orbit orbit{};
    /// Takes the place of `orbit` until play stops.
    std::optional<Orbit> free{};
    /// The node that ViewSettings::throughCamera means; null for the scene's own choice.
    NodeId chosen{};
    /// Whether `orbit` has been given its first place.
    bool aimed = false;
  };

  Cameras& cameras() const { return cameras_[&stage()]; }
  Orbit& orbit() const;
  /// The orbit, about to be moved: a view through the scene's camera is left where it stands.
  Orbit& steer();
  void aimAtScene();
  /// For a streamed scene without a camera.
  void aimAtCells();
  /// Has the tools work around what this view looks at.
  void bringVicinity();
  /// Moves the orbit to a view, with its pivot on what that looks at.
  void adopt(const View& start);
  /// Each is null if there is none.
  NodeId selectedCamera() const;
  NodeId cameraInUse() const;
  void updatePreview();
  void followMode();
  bool showsHelpers() const { return !gameHasInput(); }
  void paintOverlay();

  Gesture gestureFor(const QMouseEvent& event) const;
  void cancelGesture();
  void hover(Vec2 pixel);
  void flyStep();
  NodeId nodeUnder(Vec2 pixel) const;
  /// What a click on `hit` selects: the outermost instance around it that the selection is not inside.
  NodeId selectionFor(NodeId hit, bool exact) const;
  void clickSelect(Vec2 pixel, Qt::KeyboardModifiers modifiers);
  void boxSelect(Qt::KeyboardModifiers modifiers);
  Snap snapFor(Qt::KeyboardModifiers modifiers) const;

  Vec3 surfaceAt(Vec2 pixel, NodeId ignored, const Snap& snap) const;
  void restOn(NodeId node, Vec3 point);

  int number_;
  const Viewport* first_;
  Standing standing_ = Standing::Alone;
  ViewSettings settings_;
  mutable std::map<const Stage*, Cameras> cameras_;
  std::vector<std::shared_ptr<ViewTool>> tools_;
  CameraPreview* preview_ = nullptr;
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
