#include "view/viewport.hpp"

#include <QColor>
#include <QEvent>
#include <QFontMetrics>
#include <QLabel>
#include <QObject>
#include <QPainter>
#include <QPen>
#include <QPointF>
#include <QRectF>
#include <QSizeF>
#include <QWidget>
#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "stage/computed_fields.hpp"
#include "stage/node_edits.hpp"
#include "stage/play_values.hpp"
#include "view/compass.hpp"

namespace diorama::editor {
namespace {

constexpr int kNoticeMilliseconds = 6000;
constexpr int kFlyMilliseconds = 16;
constexpr float kMarkStrength = 0.6F;

void paintBadge(QPainter& painter, QPointF corner, const QString& text, const QColor& color) {
  const QRectF box(corner, QSizeF(painter.fontMetrics().size(0, text)) + QSizeF(18, 8));
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(16, 18, 22, 200));
  painter.drawRoundedRect(box, 5, 5);
  painter.setPen(color);
  painter.drawText(box, Qt::AlignCenter, text);
}

}  // namespace

Viewport::Viewport()
    : overlay_(new QWidget(this)),
      notice_(plainLabel("")),
      hideNotice_(kNoticeMilliseconds, [this] { notice_->hide(); }),
      nextFlyStep_(kFlyMilliseconds, [this] { flyStep(); }) {
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::PreventContextMenu);
  // A widget of its own, so that a handle lights up without the scene being drawn again.
  overlay_->setAttribute(Qt::WA_TransparentForMouseEvents);
  overlay_->installEventFilter(this);
  notice_->setParent(this);
  notice_->setObjectName("notice");
  notice_->setAttribute(Qt::WA_TransparentForMouseEvents);
  notice_->setWordWrap(true);
  notice_->hide();
}

void Viewport::attach() {
  SceneView::attach();
  aimed_ = orbits_.contains(&stage());
  follow(stage().selectionChanged, [this] { redraw(); });
  follow(stage().changed, [this](const StageChanges& changes) {
    if (!changes.frame) redraw();
  });
  follow(stage().display.changed, [this] { redraw(); });
  follow(stage().notice, [this](const QString& text) { showNotice(text); });
  follow(stage().modeChanged, [this] {
    setCursor(stage().picking() ? Qt::CrossCursor : Qt::ArrowCursor);
    if (gameHasInput() || stage().picking()) setFocus();
    redraw();
  });
  notice_->hide();
  if (isVisible()) aimAtScene();
  redraw();
}

void Viewport::redraw() {
  // The handle that was under the pointer may have moved away. The next pointer event finds it again.
  if (gesture_ == Gesture::None) hot_.reset();
  update();
  overlay_->update();
}

void Viewport::keepCameraOf(const Stage& other) {
  orbit() = orbits_[&other];
  redraw();
}

void Viewport::forget(const Stage& closed) {
  SceneView::forget(closed);
  orbits_.erase(&closed);
}

void Viewport::resizeGL(int width, int height) {
  overlay_->resize(width, height);
  if (stageReady()) aimAtScene();
}

void Viewport::aimAtScene() {
  if (std::exchange(aimed_, true) || stage().world().stats().meshes == 0) return;
  adoptSceneView();
  // From inside the camera's own marker, its lines would cross the picture.
  orbit().zoom(0.98F, orbit().pivot());
}

void Viewport::adoptSceneView() {
  const World& world = stage().world();
  const View start = world.view(aspect());
  const auto hit = world.pick(start.ray(viewSize() / 2.F, viewSize()));
  if (hit) return orbit().adopt(start, hit->distance);
  const Bounds bounds = world.bounds();
  orbit().adopt(start, bounds.empty() ? 10 : glm::distance(start.position, bounds.center()));
}

void Viewport::setSettings(const ViewSettings& settings) {
  settings_ = settings;
  redraw();
  settingsChanged();
}

bool Viewport::gameHasInput() const { return stage().playing() && !stage().game().paused(); }

View Viewport::view() const {
  return gameHasInput()            ? SceneView::view()
         : settings_.throughCamera ? stage().world().view(aspect())
                                   : orbit().view();
}

Orbit& Viewport::steer() {
  if (settings_.throughCamera) {
    adoptSceneView();
    settings_.throughCamera = false;
    settingsChanged();
  }
  redraw();
  return orbit();
}

RenderOptions Viewport::renderOptions() const {
  RenderOptions options = SceneView::renderOptions();
  options.batching = settings_.batching;
  options.culling = settings_.culling;
  options.shadows = settings_.shadows;
  if (showsHelpers()) {
    options.grid = settings_.grid && !settings_.throughCamera;
    options.markers = settings_.markers && !settings_.throughCamera;
    options.selection = stage().selection();
    const Display& display = stage().display;
    options.hidden.assign(display.hidden.begin(), display.hidden.end());
    for (const auto& [node, mark] : display.marks) {
      const QColor color = colorOf(mark);
      options.tints.push_back({node, {color.redF(), color.greenF(), color.blueF()}, kMarkStrength});
    }
    if (options.markers) options.lines = stage().game().colliderOutlines(view().position);
    for (const std::shared_ptr<ViewTool>& tool : tools_) tool->addTo(*this, options);
  }
  return options;
}

std::optional<Gizmo> Viewport::gizmo() const {
  if (!showsHelpers() || incoming_ || stage().picking()) return std::nullopt;
  return gizmoFor(stage(), settings_.tool, settings_.local, view(), viewSize());
}

void Viewport::frameSelection() {
  const World& world = stage().world();
  Bounds bounds = stage().selection().empty() ? world.bounds() : Bounds{};
  for (const NodeId node : stage().topmost()) {
    const Bounds own = world.bounds(node);
    const Vec3 origin = world.worldMatrix(node).position();
    bounds.add(own.empty() ? Bounds{origin, origin} : own);
  }
  steer().frame(bounds, aspect());
}

void Viewport::lookFrom(Vec3 direction) { steer().lookFrom(direction); }

void Viewport::toggleOrthographic() { steer().toggleOrthographic(); }

void Viewport::alignSelectionWithView() {
  const World& world = stage().world();
  const std::vector<NodeId> nodes = gizmoTargets(stage());
  const Affine eye = toAffine(Transform{view().position, view().rotation});
  std::vector<Edit> edits;
  for (const NodeId node : nodes) {
    const Transform local =
        decompose(inverse(world.worldMatrix(world.parent(node))).value_or(Affine{}) * eye);
    // How the rotation is spelt must come from the file, and not from a script's write.
    dropPlayValue(stage(), node, "rotation");
    for (const Edit& edit : {Edit::set(world.address(node), "position", tidy(local.position)),
                             rotationEdit(world, node, local.rotation)}) {
      const Result<Edit> kept = keepingFormulas(stage(), node, edit);
      if (!kept) return stage().notice(qt(kept.error().first().message));
      edits.push_back(*kept);
    }
  }
  if (edits.empty()) return showNotice("The selection is locked, so it stays where it is.");
  stage().edit(labelFor(world, "Align", nodes), edits);
}

void Viewport::showNotice(const QString& text) {
  notice_->setText(text);
  notice_->ensurePolished();
  const int wide = std::min(width() - 24, notice_->fontMetrics().horizontalAdvance(text) + 44);
  const int high = notice_->heightForWidth(wide);
  notice_->setGeometry((width() - wide) / 2, height() - high - 16, wide, high);
  notice_->show();
  hideNotice_.restart();
}

bool Viewport::event(QEvent* event) {
  if (gesture_ == Gesture::None && stageReady() && showsHelpers()) {
    for (const std::shared_ptr<ViewTool>& tool : tools_) {
      if (tool->handle(*this, *event)) return true;
    }
  }
  // In the middle of a gesture, keys steer it or cancel it; no menu may act.
  const bool busy = gesture_ != Gesture::None || (stageReady() && stage().picking());
  if (event->type() == QEvent::ShortcutOverride && busy) {
    event->accept();
    return true;
  }
  return SceneView::event(event);
}

bool Viewport::eventFilter(QObject* watched, QEvent* event) {
  if (watched == overlay_ && event->type() == QEvent::Paint && stageReady()) paintOverlay();
  return false;
}

void Viewport::paintOverlay() {
  QPainter painter(overlay_);
  painter.setRenderHint(QPainter::Antialiasing);
  if (stage().playing()) {
    painter.setPen(QPen(showsHelpers() ? colors::kAmber : colors::kGreen, 4));
    painter.drawRect(rect());
  }
  if (!showsHelpers()) return;
  if (drag_) drag_->paint(painter);
  if (const auto shown = gizmo()) shown->paint(painter, drag_ ? drag_->handle() : hot_, drag_ != nullptr);
  if (drag_) paintBadge(painter, toPoint(pointer_) + QPointF(18, 16), drag_->readout(), colors::kText);
  if (gesture_ == Gesture::Select && dragged_) {
    painter.setPen(colors::kAccent);
    painter.setBrush(QColor(90, 162, 255, 45));
    painter.drawRect(QRectF(toPoint(pressed_), toPoint(pointer_)).normalized());
  }
  for (const std::shared_ptr<ViewTool>& tool : tools_) tool->paint(*this, painter);
  paintCompass(painter, view(), viewSize());

  const QString mode = stage().picking()         ? "Click a node, here or in the outliner. Esc cancels."
                       : stage().playing()       ? "Paused"
                       : settings_.throughCamera ? "Scene camera"
                       : view().camera.ortho > 0 ? "Orthographic"
                                                 : "";
  if (!mode.isEmpty()) paintBadge(painter, {10, 10}, mode, colors::kAmber);
  if (meshesShown() == 0) {
    painter.setPen(colors::kDim);
    painter.drawText(rect().adjusted(0, 0, 0, -16), Qt::AlignHCenter | Qt::AlignBottom,
                     "Drag a model here from Assets, or use Add.");
  }
}

}  // namespace diorama::editor
