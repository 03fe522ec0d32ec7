#include "project/cells/tour.hpp"

#include <algorithm>
#include <diorama/stream.hpp>
#include <set>
#include <vector>

#include "world/state.hpp"

namespace diorama {
namespace {

/// A visit often costs the size of the scene's own file, so one cell at a time would be too slow.
constexpr std::size_t kMostCellsInVisit = 32;
constexpr std::size_t kMostPartsInVisit = 200'000;

class CellTour {
 public:
  CellTour(World& world, const std::function<void(std::span<const NodeId>)>& visit)
      : world_(world), streaming_(world), visit_(visit) {}

  /// Goes through the cells that have appeared since the outer levels looked.
  void run() {
    std::vector<NodeId> level;
    for (const Cell& cell : streaming_.cells()) {
      if (met_.insert(cell.node).second) level.push_back(cell.node);
    }
    std::ranges::sort(level);
    for (std::vector<NodeId> waiting = level; !waiting.empty();) {
      std::vector<NodeId> pinned;
      const std::vector<NodeId> cells = loadSome(waiting, pinned);
      visit_(cells);
      run();
      for (const NodeId cell : pinned) (void)streaming_.pin(cell, false);
      streaming_.settle();
      world_.update();
    }
    for (const NodeId cell : level) met_.erase(cell);
  }

 private:
  /// Takes one cell of an instance at most, since each has that instance composed again.
  std::vector<NodeId> loadSome(std::vector<NodeId>& waiting, std::vector<NodeId>& pinned) {
    std::vector<NodeId> cells;
    std::size_t parts = 0;
    std::erase_if(waiting, [&](NodeId node) {
      if (cells.size() >= kMostCellsInVisit || parts >= kMostPartsInVisit ||
          (!cells.empty() && cells.back().instance() == node.instance()))
        return false;
      const std::optional<Cell> cell = streaming_.cell(node);
      if (!cell) return true;
      if (!cell->pinned && streaming_.pin(node)) pinned.push_back(node);
      if (streaming_.load(node)) parts += world_.state().instanceOf(node.slot)->source().parts.size();
      cells.push_back(node);
      return true;
    });
    return cells;
  }

  World& world_;
  Streaming streaming_;
  const std::function<void(std::span<const NodeId>)>& visit_;
  std::set<NodeId> met_;
};

}  // namespace

void tourCells(World& world, const std::function<void(std::span<const NodeId>)>& visit) {
  Streaming streaming = world.streaming();
  const StreamOptions before = streaming.options();
  StreamOptions options = before;
  options.followsView = false;
  streaming.setOptions(options);
  CellTour(world, visit).run();
  streaming.setOptions(before);
}

}  // namespace diorama
