/// Locked nodes. A lock covers its node and all below it: the pointer passes over them, they have no gizmo,
/// and a command that would remove or rearrange them asks first. Their fields still edit.
#pragma once

#include <QString>
#include <diorama/world.hpp>
#include <vector>

namespace diorama::editor {

/// The node itself if it is locked, or else its nearest locked ancestor; null when there is none.
NodeId lockOver(const World& world, NodeId node);
/// The same for the first of these nodes that a lock covers.
NodeId lockOverAny(const World& world, const std::vector<NodeId>& nodes);
/// The first locked node that would go if these nodes were deleted, or that one of them is below.
NodeId lockAround(const World& world, const std::vector<NodeId>& nodes);

/// Whether a command may go ahead in spite of this lock, which it asks the user. `verb` names the command,
/// as in "Delete". A null lock needs no question.
bool agreesDespiteLock(const World& world, NodeId lock, const QString& verb);

}  // namespace diorama::editor
