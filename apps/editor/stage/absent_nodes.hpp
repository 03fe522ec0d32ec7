/// Nodes that a scene's text has, but its world does not: removed parts, and nodes of other choices.
#pragma once

#include <string>
#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

struct AbsentNode : RemovedPart {
  /// The choice that adds it, which is not the one on show; both are "" for a node that is removed.
  std::string set{};
  std::string choice{};
};

/// Those whose parent is this node, or for null those of the top level.
std::vector<AbsentNode> absentChildren(const Scene& scene, NodeId parent);
/// Takes back its removal, which may be a choice's.
void restorePart(Stage& stage, const RemovedPart& node);

}  // namespace diorama::editor
