/// Taking nodes out of the views for a while. It changes Stage::display alone, and never the scene.
#pragma once

#include <QString>

#include "stage/stage.hpp"

namespace diorama::editor {

/// Hides the selected nodes and deselects them. If they are all hidden already, it shows them.
void hideSelection(Stage& stage);
/// Hides all but the selected nodes, their ancestors and what is below them. If a selection is isolated
/// already, it goes back to what was hidden before.
void toggleIsolation(Stage& stage);
void revealAll(Stage& stage);

/// What to tell the user for as long as something is hidden; else empty.
QString hidingReminder(const Stage& stage);

}  // namespace diorama::editor
