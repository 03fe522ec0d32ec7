/// The window of `diorama play`: a scene that plays, with input and live reload.
#pragma once

#include <functional>

#include "stage/disk_watch.hpp"
#include "view/scene_view.hpp"

namespace diorama::editor {

class Player : public SceneView {
 public:
  /// The stage must outlive it. `report` hears once of each problem.
  Player(Stage& stage, std::function<void(const Diagnostic&)> report);

 private:
  void reportNewProblems();

  DiskWatch watch_;
  std::function<void(const Diagnostic&)> report_;
  Diagnostics reported_;
  Subscription becameIdle_;
};

}  // namespace diorama::editor
