#include "view/scene_view.hpp"

#include <QElapsedTimer>
#include <QEvent>
#include <QKeyEvent>
#include <QLabel>
#include <QMouseEvent>
#include <QOpenGLContext>
#include <QSize>
#include <QSurfaceFormat>
#include <QVBoxLayout>
#include <QWidget>
#include <string>
#include <utility>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "view/key_names.hpp"

namespace diorama::editor {
namespace {

constexpr const char* kSoftwareHint =
    "To draw without the GPU, start the program with LIBGL_ALWAYS_SOFTWARE=1 __GLX_VENDOR_LIBRARY_NAME=mesa "
    "QT_QPA_PLATFORM=xcb in its environment";

/// Function keys and chords stay with the menus, so that play can always be stopped.
bool belongsToMenus(const QKeyEvent& event) {
  return event.modifiers().testFlag(Qt::ControlModifier) ||
         (event.key() >= Qt::Key_F1 && event.key() <= Qt::Key_F12);
}

}  // namespace

void prepareOpenGl() {
  QSurfaceFormat format;
  // Left to choose, Qt asks for OpenGL ES on NVIDIA's EGL driver, as under Wayland, and gets no 4.5 context.
  format.setRenderableType(QSurfaceFormat::OpenGL);
  format.setVersion(4, 5);
  format.setProfile(QSurfaceFormat::CoreProfile);
  QSurfaceFormat::setDefaultFormat(format);
}

SceneView::SceneView(QWidget* parent) : QOpenGLWidget(parent), failureLabel_(plainLabel("", "detail")) {
  setObjectName("viewport");
  setAccessibleName("Scene");
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
  setMinimumSize(160, 120);
  failureLabel_->setAlignment(Qt::AlignCenter);
  failureLabel_->setWordWrap(true);
  failureLabel_->setAutoFillBackground(true);
  (new QVBoxLayout(this))->addWidget(failureLabel_);
  failureLabel_->hide();
}

SceneView::~SceneView() {
  if (context()) context()->disconnect(this);
  releaseRenderers();
}

View SceneView::view() const { return stage().game().view(aspect()); }

bool SceneView::gameHasInput() const { return stage().playing(); }

std::optional<Error> SceneView::failure() const {
  std::optional<Error> error = failure_;
  if (!isValid())
    error = fail("no-gl", "this display offers no OpenGL 4.5; install Mesa or a driver for your GPU").value();
  if (error && (error->first().code == "no-gl" || error->first().code.starts_with("gl-")))
    error->diagnostics.back().message += std::string(". ") + kSoftwareHint;
  return error;
}

void SceneView::attach() {
  // The releases of the keys that are down would go to the new stage.
  if (Stage* former = std::exchange(attached_, &stage())) former->game().input().releaseAll();
  follow(stage().changed, [this](const StageChanges&) { update(); });
  follow(stage().modeChanged, [this] { update(); });
  if (!isVisible()) stage().cells().setViewpoints(this, {});
  update();
}

void SceneView::forget(const Stage& closed) {
  makeCurrent();
  // A scene that has yet to be drawn inherits the renderer, whose shaders are compiled already.
  if (auto freed = renderers_.extract(&closed)) renderers_.try_emplace(&stage(), std::move(freed.mapped()));
  doneCurrent();
}

void SceneView::releaseRenderers() {
  makeCurrent();
  renderers_.clear();
  doneCurrent();
}

void SceneView::initializeGL() {
  connect(context(), &QOpenGLContext::aboutToBeDestroyed, this, [this] { releaseRenderers(); });
}

void SceneView::paintGL() {
  if (!stageReady()) return;
  QElapsedTimer clock;
  clock.start();
  stage().cells().setViewpoints(this, viewpoints());
  if (!renderers_.contains(&stage())) {
    auto made = Renderer::inCurrentContext();
    if (!made) {
      failure_ = made.error();
      return showFailure();
    }
    renderers_.emplace(&stage(), std::move(*made));
  }
  RenderOptions options = renderOptions();
  const QSize pixels = size() * devicePixelRatioF();
  options.width = pixels.width();
  options.height = pixels.height();
  options.framebuffer = defaultFramebufferObject();
  const auto stats = renderers_.at(&stage()).render(stage().world(), view(), options);
  failure_ = stats ? std::nullopt : std::optional(stats.error());
  showFailure();
  if (!stats) return (void)renderers_.erase(&stage());
  if (stats->uploading) update();
  ++framesDrawn_;
  meshesShown_ = stats->visible;
  drawn({*stats, static_cast<double>(clock.nsecsElapsed()) / 1e6});
}

void SceneView::showFailure() {
  const auto error = failure();
  if (error) failureLabel_->setText("The scene cannot be drawn: " + qt(error->first().message));
  failureLabel_->setVisible(error.has_value());
}

bool SceneView::event(QEvent* event) {
  if (stageReady() && stage().playing()) {
    passReleaseToGame(*event);
    if (gameHasInput() && passToGame(event)) return true;
  }
  const bool handled = QOpenGLWidget::event(event);
  if (event->type() == QEvent::Show) showFailure();
  if (event->type() == QEvent::Hide && window()->isVisible() && !event->spontaneous() && stageReady())
    stage().cells().setViewpoints(this, {});
  return handled;
}

void SceneView::passReleaseToGame(const QEvent& event) {
  switch (event.type()) {
    case QEvent::KeyRelease:
      if (const auto& key = dynamic_cast<const QKeyEvent&>(event); !key.isAutoRepeat())
        stage().game().input().release(keyPosition(key));
      break;
    case QEvent::MouseButtonRelease:
      stage().game().input().release(buttonName(dynamic_cast<const QMouseEvent&>(event).button()));
      break;
    // The focus can also leave while another thread works on the stage, when no event gets here.
    case QEvent::FocusIn:
    case QEvent::FocusOut:
      stage().game().input().releaseAll();
      break;
    default:
      break;
  }
}

bool SceneView::passToGame(QEvent* event) {
  Input& input = stage().game().input();
  const auto* key = dynamic_cast<QKeyEvent*>(event);
  const auto* mouse = dynamic_cast<QMouseEvent*>(event);
  if (mouse) input.movePointer(toVec(mouse->position()), viewSize());
  switch (event->type()) {
    case QEvent::ShortcutOverride:
      event->setAccepted(!belongsToMenus(*key));
      return true;
    case QEvent::KeyPress:
      input.press(keyPosition(*key), keyMeaning(*key));
      return true;
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
      input.press(buttonName(mouse->button()));
      return true;
    case QEvent::KeyRelease:
    case QEvent::MouseButtonRelease:
    case QEvent::MouseMove:
    case QEvent::Wheel:
      return true;
    default:
      return false;
  }
}

}  // namespace diorama::editor
