/// What becomes of files that are dropped on the assets, the outliner or a viewport.
#pragma once

namespace diorama::editor {

class MainWindow;

void acceptFileDrops(MainWindow& window);

}  // namespace diorama::editor
