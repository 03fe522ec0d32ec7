#include "window/tool_sets.hpp"

namespace diorama::editor {

void addTeamTools(MainWindow&) {}

}  // namespace diorama::editor
