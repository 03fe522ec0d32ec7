/// Files from outside the project, as they are dropped on the window.
#pragma once

#include <QString>
#include <QStringList>
#include <diorama/result.hpp>

class QMimeData;

namespace diorama::editor {

/// The paths that a drag carries.
QStringList localFiles(const QMimeData& data);

/// Whether it is for `diorama import`: a Godot project or scene, a USD stage, or a model that is no glTF.
bool needsImport(const QString& path);

/// Copies a folder, or a file with the models, images, scripts and prefabs that it names, and returns the
/// copy's path. It replaces nothing: a file that is there with the same bytes is shared, and if one differs,
/// the copy takes another name or a folder of its own. A failure leaves no new file behind.
Result<QString> copyInto(const QString& folder, const QString& source);

}  // namespace diorama::editor
