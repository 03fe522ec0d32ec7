// The command that pins cells.
#include <QAction>
#include <QMenu>
#include <algorithm>
#include <unordered_set>
#include <vector>

#include "window/main_window.hpp"
#include "window/tool_sets.hpp"

namespace diorama::editor {
namespace {

/// The cells at or below the selected nodes, and the one that each selected part is in.
std::vector<NodeId> selectedCells(const Stage& stage) {
  if (!stage.cells().any() || stage.selection().empty()) return {};
  World& world = stage.world();
  std::unordered_set<NodeId> cells;
  for (const Cell& cell : world.streaming().cells()) {
    // The cells inside a selected one are left to their distances.
    NodeId node = cell.node;
    while (node && !stage.isSelected(node)) {
      node = world.parent(node);
      if (cell.node.part != 0 && world.streaming().cell(node)) node = {};
    }
    if (node) cells.insert(cell.node);
  }
  for (const NodeId node : stage.selection()) {
    if (const std::vector<NodeId> around = cellsHolding(world, node);
        !around.empty() && !cells.contains(node))
      cells.insert(around.front());
  }
  return {cells.begin(), cells.end()};
}

bool keepsSelectedCells(const Stage& stage) {
  const std::vector<NodeId> cells = selectedCells(stage);
  return !cells.empty() &&
         std::ranges::all_of(cells, [&](NodeId cell) { return stage.cells().isPinned(cell); });
}

}  // namespace

void addCellCommands(MainWindow& window) {
  const auto toggle = [&window] {
    Stage& stage = window.stage();
    stage.cells().setPinned(selectedCells(stage), !keepsSelectedCells(stage));
    stage.display.changed();
  };
  QAction* keep =
      window.addCommand(window.menu("&Node"), {"Keep Cells Loaded", "Shift+L", toggle,
                                               [&window] { return !selectedCells(window.stage()).empty(); },
                                               [&window] { return keepsSelectedCells(window.stage()); }});
  window.listen(window.nodeMenuOpening, [keep](QMenu& menu) {
    if (keep->isEnabled()) menu.addAction(keep);
  });
}

}  // namespace diorama::editor
