/// Letting nodes fall under physics, as an edit.
#pragma once

#include "stage/stage.hpp"

class QWidget;

namespace diorama::editor {

/// Lets the selection fall on the meshes around it until it rests, and writes where it lies as one undo step.
/// The fall happens in a game of its own, so no node needs a collider and no script runs.
void settleSelection(QWidget* window, Stage& stage);

}  // namespace diorama::editor
