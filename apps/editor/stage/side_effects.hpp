/// What an edit would do to things that are not on show: other choices, and the instances of a prefab.
#pragma once

#include <QString>
#include <QStringList>
#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

/// Every stage that is alive. Each lists itself.
std::vector<const Stage*>& openStages();

/// The first few, one a line.
QString firstLines(QStringList lines);

/// A sentence for each entry of the file's choices that names one of these nodes or a node below them, as
/// "The choice shop changes door." Parts and the root are passed over, since deleting those leaves no entry
/// stale. There are none while a choice is being edited, since an edit then stays in that choice.
QStringList choiceEntriesWithin(const Stage& stage, const std::vector<NodeId>& nodes);

/// A sentence for each instance of this file, in any scene, that overrides the transform of one of these
/// nodes.
QStringList placesOverriddenElsewhere(const Stage& stage, const std::vector<NodeId>& nodes);

/// Whether the nodes may get this parent. It asks the user if that would move one of them in another choice
/// or in an instance. `verb` names the command, as in "Move".
bool agreesToNewParent(const Stage& stage, const std::vector<NodeId>& nodes, NodeId parent,
                       const QString& verb);

}  // namespace diorama::editor
