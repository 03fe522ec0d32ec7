/// The middle of the window: one to four viewports of the current scene.
#pragma once

#include <QSplitter>
#include <array>
#include <memory>
#include <vector>

#include "view/viewport.hpp"

namespace diorama::editor {

/// The viewports share their tools and their settings, but for ViewSettings::throughCamera. Each is made when
/// it is first shown, and lives as long as this does.
class Viewports : public QSplitter, public Panel {
 public:
  static constexpr int kMost = 4;

  Viewports();

  /// It is always shown, and the game plays in it.
  Viewport& first() const { return *views_.front(); }
  /// The one that had the focus last.
  Viewport& current() const { return *current_; }
  int shown() const { return shown_; }
  void setShown(int number);
  void addTool(const std::shared_ptr<ViewTool>& tool);
  /// Stores the cameras of all the open scenes in the user's settings.
  void rememberCameras() const;
  void keepCamerasOf(const Stage& other);
  void forget(const Stage& closed) override;

  /// The current viewport, or the settings of any.
  Signal<> changed;
  /// A right click, at this pixel of the current viewport.
  Signal<QPoint> menuWanted;

 protected:
  void attach() override;

 private:
  void addView();
  void makeCurrent(Viewport& view);
  void shareSettings(const Viewport& source);

  std::array<QSplitter*, 2> columns_{};
  std::vector<Viewport*> views_;
  Viewport* current_ = nullptr;
  int shown_ = 1;
  bool sharing_ = false;
  std::vector<std::shared_ptr<ViewTool>> tools_;
  std::vector<Subscription> listening_;
};

}  // namespace diorama::editor
