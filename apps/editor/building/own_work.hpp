/// Tells an instance as a brush leaves it from one that somebody has worked on since.
#pragma once

#include "stage/stage.hpp"

namespace diorama::editor {

/// Whether the scene gives an instance more than its asset, its arguments and its place: children, overrides,
/// components, tags or any other field, in any choice.
bool holdsOwnWork(const Stage& stage, NodeId instance);

}  // namespace diorama::editor
