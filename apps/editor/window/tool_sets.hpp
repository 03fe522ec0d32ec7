/// Each of these adds its commands, panels and viewport tools to the window.
#pragma once

namespace diorama::editor {

class MainWindow;

/// Brushes, arranging, routes and physics.
void addBuildingTools(MainWindow& window);
/// Overrides, variants, parameters and the project's files.
void addPrefabTools(MainWindow& window);
/// Comparing with the last commit, and settling conflicts.
void addTeamTools(MainWindow& window);
/// Keeping cells loaded.
void addCellCommands(MainWindow& window);

}  // namespace diorama::editor
