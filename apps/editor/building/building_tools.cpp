#include "window/tool_sets.hpp"

namespace diorama::editor {

void addBuildingTools(MainWindow&) {}

}  // namespace diorama::editor
