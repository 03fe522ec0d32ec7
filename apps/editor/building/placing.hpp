/// The edits that the building tools share: moving a node in world space, and a drag as one undo step.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

/// Applies an edit to a field of the node, and keeps the formulas that its file has there.
Result<> editKeepingFormulas(Stage& stage, NodeId node, const Edit& edit);
/// Moves a node by an offset, and turns it about its own origin, both in world space. It writes only what
/// changes.
Result<> shiftNode(Stage& stage, NodeId node, Vec3 offset, std::optional<Quat> turn = {});
/// The topmost selected nodes that no lock covers. It tells the user of any that it leaves out.
std::vector<NodeId> movableSelection(Stage& stage);

/// One undo step that is open until `finish`. Without that call, it is taken back.
class OpenStep {
 public:
  OpenStep(Stage& stage, std::string label);
  OpenStep(const OpenStep&) = delete;
  OpenStep& operator=(const OpenStep&) = delete;
  ~OpenStep();

  /// Adds the body's edits to the step, or none if it fails.
  bool add(const std::function<Result<>()>& body);
  /// The same in place of the edits so far, so that the body sees the scene as it was at the start.
  bool replace(const std::function<Result<>()>& body);
  void finish(bool keep);

 private:
  Stage& stage_;
  std::string label_;
  bool open_ = true;
};

}  // namespace diorama::editor
