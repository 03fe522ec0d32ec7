/// What a view should fit when the user asks it to frame something.
#pragma once

#include "stage/stage.hpp"

namespace diorama::editor {

/// The bounds of the selection, or of all that is not hidden when nothing is selected. What a selected node
/// has generated, such as a car's route, counts only if the node shows nothing else.
/// It is measured from `origin`.
Bounds boundsToFrame(const Stage& stage, DVec3 origin);

}  // namespace diorama::editor
