#include "view/scene_view.hpp"

#include <QElapsedTimer>
#include <QEvent>
#include <QKeyEvent>
#include <QKeySequence>
#include <QLabel>
#include <QMouseEvent>
#include <QOpenGLContext>
#include <QSize>
#include <QSurfaceFormat>
#include <QVBoxLayout>
#include <QWidget>
#include <string>

#include "base/convert.hpp"
#include "base/theme.hpp"

namespace diorama::editor {
namespace {

std::string keyName(const QKeyEvent& event) {
  switch (event.key()) {
    case Qt::Key_Shift:
      return "shift";
    case Qt::Key_Control:
      return "control";
    case Qt::Key_Alt:
      return "alt";
    case Qt::Key_Escape:
      return "escape";
    default:
      return QKeySequence(event.key()).toString().toLower().toStdString();
  }
}

std::string buttonName(Qt::MouseButton button) {
  return button == Qt::LeftButton ? "mouse1" : button == Qt::RightButton ? "mouse2" : "mouse3";
}

/// Function keys and chords stay with the menus, so that play can always be stopped.
bool belongsToMenus(const QKeyEvent& event) {
  return event.modifiers().testFlag(Qt::ControlModifier) ||
         (event.key() >= Qt::Key_F1 && event.key() <= Qt::Key_F12);
}

}  // namespace

void prepareOpenGl() {
  // Mesa 22's idle driver crashes in its own threading.
  if (qEnvironmentVariableIsSet("GALLIUM_NOOP") && !qEnvironmentVariableIsSet("GALLIUM_THREAD"))
    qputenv("GALLIUM_THREAD", "0");
  QSurfaceFormat format;
  format.setVersion(4, 5);
  format.setProfile(QSurfaceFormat::CoreProfile);
  QSurfaceFormat::setDefaultFormat(format);
}

SceneView::SceneView(QWidget* parent) : QOpenGLWidget(parent), failureLabel_(plainLabel("", "detail")) {
  setObjectName("viewport");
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
  if (isValid()) return failure_;
  return fail("no-gl", "this display offers no OpenGL 4.5; install Mesa or a driver for your GPU").value();
}

void SceneView::attach() {
  follow(stage().changed, [this](const News&) { update(); });
  follow(stage().modeChanged, [this] { update(); });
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
  if (stageReady() && gameHasInput() && passToGame(event)) return true;
  const bool handled = QOpenGLWidget::event(event);
  if (event->type() == QEvent::Show) showFailure();
  return handled;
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
      input.press(keyName(*key));
      return true;
    case QEvent::KeyRelease:
      if (!key->isAutoRepeat()) input.release(keyName(*key));
      return true;
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
      input.press(buttonName(mouse->button()));
      return true;
    case QEvent::MouseButtonRelease:
      input.release(buttonName(mouse->button()));
      return true;
    case QEvent::MouseMove:
    case QEvent::Wheel:
      return true;
    case QEvent::FocusOut:
      input.releaseAll();
      return false;
    default:
      return false;
  }
}

}  // namespace diorama::editor
