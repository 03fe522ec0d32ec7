/// One drag of a gizmo, from the press to the release: it turns pointer positions into edits.
#pragma once

#include <QString>
#include <optional>
#include <vector>

#include "stage/play_values.hpp"
#include "stage/stage.hpp"
#include "view/gizmo.hpp"

class QPainter;

namespace diorama::editor {

/// The selected nodes that a gizmo acts on: the topmost ones that no lock covers.
std::vector<NodeId> gizmoTargets(const Stage& stage);
/// The gizmo of the selection, in the middle of its targets; nothing when it has none. Its places are
/// measured in the Vicinity around the last target.
std::optional<Gizmo> gizmoFor(const Stage& stage, Tool tool, bool local, const View& view, Vec2 size);

class GizmoDrag {
 public:
  GizmoDrag(Stage& stage, Gizmo gizmo, Handle handle, Vec2 from);
  GizmoDrag(const GizmoDrag&) = delete;
  GizmoDrag& operator=(const GizmoDrag&) = delete;
  /// Takes the drag back, unless it was finished.
  ~GizmoDrag();

  void moveTo(Vec2 pixel, const Snap& snap);
  /// Makes it one undo step. One that ended where it began is left to be taken back.
  void finish();

  Handle handle() const { return handle_; }
  /// Such as "X 1.5 m".
  QString readout() const;
  void paint(QPainter& painter) const { gizmo_.paintSweep(painter, handle_, from_, motion_); }

 private:
  struct Target {
    NodeId node;
    /// As the files have it, and as it is shown. They differ by what play has done.
    LocalPlace start;
    LocalPlace shownStart;
    Affine worldToParent;
  };

  /// Where turning or growing about the gizmo takes each target, in the world.
  std::vector<Vec3> sweptPositions(const Snap& snap) const;
  /// The points as measured from one of the grid.
  std::vector<Vec3> fromGrid(std::vector<Vec3> points, const Snap& snap) const;
  /// `start` after the motion, which moves this target by `offset` in the world.
  LocalPlace moved(const Target& target, const LocalPlace& start, Vec3 offset) const;
  Result<> write(const Target& target, Vec3 offset, bool snapped) const;

  Stage& stage_;
  Vicinity here_;
  Gizmo gizmo_;
  Handle handle_;
  Vec2 from_;
  Motion motion_;
  std::vector<Target> targets_;
  /// Where each target was shown in the world when the drag began.
  std::vector<Vec3> worldStarts_;
  bool finished_ = false;
};

}  // namespace diorama::editor
