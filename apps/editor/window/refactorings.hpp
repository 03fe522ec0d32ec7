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
/// The same by address, which reaches a removed part too, and into any prefab that the part comes from.
void applyOverridesTo(QWidget* window, Stage& stage, const std::string& address, const std::string& field,
                      const std::string& prefab);
/// These three ask for the name. With an empty `choice`, the parameter or the set itself is renamed.
void exposeAsParameter(QWidget* window, Stage& stage, NodeId node, const std::string& field);
void renameDeclared(QWidget* window, Stage& stage, const std::string& name, const std::string& choice);
void renameAsset(QWidget* window, Stage& stage, const std::string& path);
/// These three ask where the file is to go. A variant takes the instance's overrides.
void makeVariantOf(QWidget* window, Stage& stage, NodeId instance);
void extractPrefab(QWidget* window, Stage& stage, NodeId node);
void moveAsset(QWidget* window, Stage& stage, const std::string& path);
/// `from` is a file or a folder, and `to` its whole new path.
void moveAssetTo(QWidget* window, Stage& stage, const std::string& from, const std::string& to);
void unpackPrefab(QWidget* window, Stage& stage, NodeId node);

}  // namespace diorama::editor
