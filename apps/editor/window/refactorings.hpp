/// Changes that reach other files of the project. Each is one undo step. Its warnings, or the reasons
/// for refusing it, are listed among the problems.
#pragma once

#include <string>

#include "stage/stage.hpp"

class QWidget;

namespace diorama::editor {

/// A part is renamed in the prefab that defines it.
void renameNode(QWidget* window, Stage& stage, NodeId node, const std::string& name);
/// With an empty field, all of the node's overrides.
void applyOverrides(QWidget* window, Stage& stage, NodeId node, const std::string& field);
/// These two ask where the file is to go.
void extractPrefab(QWidget* window, Stage& stage, NodeId node);
void moveAsset(QWidget* window, Stage& stage, const std::string& path);
void unpackPrefab(QWidget* window, Stage& stage, NodeId node);

}  // namespace diorama::editor
