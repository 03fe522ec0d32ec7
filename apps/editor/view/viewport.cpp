#include "view/viewport.hpp"

#include <QColor>
#include <QEvent>
#include <QFontMetrics>
#include <QLabel>
#include <QObject>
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
#include "view/camera_preview.hpp"
#include "view/cell_boxes.hpp"

namespace diorama::editor {
namespace {

constexpr int kNoticeMilliseconds = 6000;
constexpr int kFlyMilliseconds = 16;
/// With less, a red car that is marked green would pass for amber.
constexpr float kMarkStrength = 0.75F;

}  // namespace

Viewport::Viewport(int number, const Viewport* first)
    : number_(number),
      first_(first),
      overlay_(new QWidget(this)),
      notice_(plainLabel("")),
      hideNotice_(kNoticeMilliseconds, [this] { notice_->hide(); }),
      nextFlyStep_(kFlyMilliseconds, [this] { flyStep(); }) {
  setAccessibleName(QString("View %1").arg(number + 1));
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
  if (preview_ != nullptr) preview_->setStage(stage());
  follow(stage().selectionChanged, [this] { redraw(); });
  follow(stage().changed, [this](const StageChanges& changes) {
    if (!changes.frame) return redraw();
    if (!showsHelpers()) return;
    updatePreview();
    overlay_->update();
  });
  follow(stage().display.changed, [this] { redraw(); });
  follow(stage().notice, [this](const QString& text) {
    if (standing_ != Standing::Other) showNotice(text);
  });
  follow(stage().modeChanged, [this] { followMode(); });
  if (!stage().playing()) cameras().free.reset();
  notice_->hide();
  if (isVisible()) aimAtScene();
  redraw();
}

void Viewport::followMode() {
  if (!stage().playing()) cameras().free.reset();
  setCursor(stage().picking() ? Qt::CrossCursor : Qt::ArrowCursor);
  if (stage().picking() ? standing_ != Standing::Other : gameHasInput()) setFocus();
  redraw();
}

void Viewport::setStanding(Standing standing) {
  if (std::exchange(standing_, standing) != standing) redraw();
}

void Viewport::redraw() {
  // The handle that was under the pointer may have moved away. The next pointer event finds it again.
  if (gesture_ == Gesture::None) hot_.reset();
  if (stageReady()) updatePreview();
  update();
  overlay_->update();
}

void Viewport::resizeGL(int width, int height) {
  overlay_->resize(width, height);
  if (!stageReady()) return;
  aimAtScene();
  updatePreview();
}

void Viewport::setSettings(const ViewSettings& settings) {
  settings_ = settings;
  redraw();
  settingsChanged();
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
    if (options.markers && settings_.colliders)
      options.lines = stage().game().colliderOutlines(view().position);
    if (options.markers) addCellBoxes(stage(), view(), viewSize(), options.lines);
    for (const std::shared_ptr<ViewTool>& tool : tools_) tool->addTo(*this, options);
  }
  return options;
}

std::optional<Gizmo> Viewport::gizmo() const {
  if (!showsHelpers() || incoming_ || stage().picking()) return std::nullopt;
  return gizmoFor(stage(), settings_.tool, settings_.local, view(), viewSize());
}

void Viewport::alignSelectionWithView() {
  const World& world = stage().world();
  const std::vector<NodeId> nodes = gizmoTargets(stage());
  const Affine eye = toAffine(Transform{view().position, view().rotation});
  std::vector<Edit> edits;
  for (const NodeId node : nodes) {
    const NodeId parent = world.parent(node);
    const Transform local = decompose(inverse(world.worldMatrix(parent)).value_or(Affine{}) * eye);
    const DVec3 position =
        world.toLocalSpace(parent, view().exactPosition()).value_or(view().exactPosition());
    // How the rotation is spelt must come from the file, and not from a script's write.
    dropPlayValue(stage(), node, "rotation");
    for (const Edit& edit : {Edit::set(world.address(node), "position", tidy(position)),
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
  if (event->type() == QEvent::FocusIn) focused();
  // A view that comes back at its old size is not resized, and the scene may be another by now.
  if (event->type() == QEvent::Show && isValid() && stageReady()) aimAtScene();
  if (gesture_ == Gesture::None && stageReady() && showsHelpers()) {
    if (event->isPointerEvent() || event->type() == QEvent::DragEnter || event->type() == QEvent::Drop)
      bringVicinity();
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

}  // namespace diorama::editor
