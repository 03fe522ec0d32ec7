#include "window/tool_sets.hpp"

namespace diorama::editor {

void addPrefabTools(MainWindow&) {}

}  // namespace diorama::editor
