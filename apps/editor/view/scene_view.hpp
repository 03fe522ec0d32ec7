/// A stage's picture. It is drawn only when something changed, and passes input to a game that plays.
#pragma once

#include <QOpenGLWidget>
#include <algorithm>
#include <cstdint>
#include <diorama/renderer.hpp>
#include <map>
#include <optional>
#include <vector>

#include "stage/panel.hpp"

class QLabel;
class QWidget;

namespace diorama::editor {

struct FrameReport {
  RenderStats stats;
  double milliseconds = 0;
};

class SceneView : public QOpenGLWidget, public Panel {
 public:
  explicit SceneView(QWidget* parent = nullptr);
  ~SceneView() override;

  virtual View view() const;
  /// In the units of pointer events, which on a dense screen are several pixels.
  Vec2 viewSize() const { return {std::max(width(), 1), std::max(height(), 1)}; }
  float aspect() const { return viewSize().x / viewSize().y; }
  std::uint64_t framesDrawn() const { return framesDrawn_; }
  /// Why there is no picture, if there is none.
  std::optional<Error> failure() const;
  void forget(const Stage& closed) override;
  /// Frees what it holds on the GPU, until it is next drawn.
  void releaseRenderers();

  Signal<const FrameReport&> drawn;

 protected:
  virtual RenderOptions renderOptions() const { return {.detail = Detail::Streaming}; }
  /// The points around which it wants cells loaded. A game that plays streams around its own camera too.
  virtual std::vector<DVec3> viewpoints() const { return {}; }
  /// Whether keys and the pointer belong to the game's scripts.
  virtual bool gameHasInput() const;
  /// As of the last frame. Asking the world takes a pass over it.
  std::size_t meshesShown() const { return meshesShown_; }
  void attach() override;
  void initializeGL() override;
  void paintGL() override;
  bool event(QEvent* event) override;

 private:
  /// A game hears of releases even while it is paused, or a key let go then would stay down.
  void passReleaseToGame(const QEvent& event);
  bool passToGame(QEvent* event);
  void showFailure();

  Stage* attached_ = nullptr;
  std::map<const Stage*, Renderer> renderers_;
  std::optional<Error> failure_;
  QLabel* failureLabel_;
  std::uint64_t framesDrawn_ = 0;
  std::size_t meshesShown_ = 0;
};

/// Asks for the OpenGL version that the renderer needs. Call it before the application is made.
void prepareOpenGl();

}  // namespace diorama::editor
