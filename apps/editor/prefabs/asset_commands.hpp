/// What the Assets panel and the File menu do to the project's files.
#pragma once

#include <QString>
#include <string>

namespace diorama::editor {

class MainWindow;

/// These ask for a name.
void newFolder(MainWindow& window, const QString& parent);
void newScene(MainWindow& window, const QString& folder);
void newScript(MainWindow& window, const QString& folder);
/// An empty variant of a prefab or a model, or a layer over a level. It opens in a tab.
void newVariant(MainWindow& window, const std::string& base);

/// The copy stands beside the file, under the next free name.
void duplicateAsset(MainWindow& window, const std::string& path);
/// Lists the uses of a file, or of the files in a folder, and moves it to the trash if the user agrees.
void deleteAsset(MainWindow& window, const std::string& path);
/// False, after telling the user, if a tab has that file open or one in that folder.
bool isClosedOrExplain(MainWindow& window, const std::string& path);

/// Asks for the folder to write, which is inside `parent` unless the user says otherwise.
void importInto(MainWindow& window, const QString& source, const QString& parent);

}  // namespace diorama::editor
