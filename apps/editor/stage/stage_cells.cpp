#include "stage/stage_cells.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <optional>

namespace diorama::editor {
namespace {

/// While editing, half of a frame may go to cells.
constexpr double kEditingBudget = 0.008;

std::string viewerName(std::size_t number) { return "editor " + std::to_string(number); }

}  // namespace

StageCells::StageCells(Game& game, std::function<void()> wake)
    : game_(game), streaming_(game.world()), wake_(std::move(wake)) {}

const std::vector<Cell>& StageCells::absent() const {
  if (std::exchange(absentVersion_, streaming_.version()) != streaming_.version()) {
    absent_ = streaming_.cells();
    std::erase_if(absent_, [](const Cell& cell) { return cell.state == CellState::Loaded; });
  }
  return absent_;
}

void StageCells::wake() {
  if (!any()) return;
  behind_ = true;
  wake_();
}

void StageCells::setViewpoints(const void* view, std::vector<DVec3> points) {
  std::erase_if(points, [](DVec3 point) { return !std::isfinite(point.x + point.y + point.z); });
  if (viewpoints_[view] == points) return;
  viewpoints_[view] = std::move(points);
  wake();
}

void StageCells::keepNodes(const std::vector<NodeId>& nodes) {
  if (!any()) return;
  std::set<NodeId> cells;
  for (const NodeId node : nodes) {
    for (const NodeId cell : cellsHolding(game_.world(), node)) cells.insert(cell);
  }
  if (cells == inUse_) return;
  inUse_ = std::move(cells);
  applyPins();
  wake();
}

void StageCells::setPinned(const std::vector<NodeId>& cells, bool pinned) {
  for (const NodeId cell : cells) pinned ? void(pinned_.insert(cell)) : void(pinned_.erase(cell));
  applyPins();
  wake();
}

void StageCells::applyPins() {
  std::erase_if(applied_, [&](NodeId cell) {
    if (pinned_.contains(cell) || inUse_.contains(cell)) return false;
    // It may be no cell any more.
    (void)streaming_.pin(cell, false);
    return true;
  });
  for (const std::set<NodeId>* wanted : {&pinned_, &inUse_}) {
    for (const NodeId node : *wanted) {
      const std::optional<Cell> cell = streaming_.cell(node);
      if (cell && !cell->pinned && streaming_.pin(node)) applied_.insert(node);
    }
  }
}

void StageCells::apply() {
  behind_ = false;
  if (!any()) return;
  std::size_t count = 0;
  for (const auto& [view, points] : viewpoints_) {
    for (const DVec3& point : points) streaming_.setViewer(viewerName(count++), point);
  }
  while (viewers_ > count) streaming_.removeViewer(viewerName(--viewers_));
  viewers_ = count;
  applyPins();

  const bool playing = game_.mode() == Mode::Play;
  StreamOptions options = streaming_.options();
  options.followsView = playing || count == 0;
  options.budget = playing ? StreamOptions().budget : kEditingBudget;
  streaming_.setOptions(options);
}

bool isAbsentCell(World& world, NodeId node) {
  const std::optional<Cell> cell = world.streaming().cell(node);
  return cell && cell->state != CellState::Loaded;
}

std::vector<NodeId> cellsHolding(World& world, NodeId node) {
  std::vector<NodeId> cells;
  for (bool belowPart = false; world.alive(node); node = world.parent(node)) {
    if (belowPart && world.streaming().cell(node)) cells.push_back(node);
    belowPart = belowPart || node.part != 0;
  }
  return cells;
}

NodeId nodeOrItsCell(World& world, const std::string& address) {
  if (const NodeId node = world.find(address)) return node;
  for (std::size_t end = address.find('/'); end != std::string::npos; end = address.find('/', end + 1)) {
    if (const NodeId node = world.find(address.substr(0, end)); isAbsentCell(world, node)) return node;
  }
  return {};
}

std::vector<Cell> cellsFromMiddle(World& world) {
  std::vector<Cell> cells = world.streaming().cells();
  if (cells.empty()) return cells;
  DVec3 min = cells[0].min;
  DVec3 max = cells[0].max;
  for (const Cell& cell : cells) {
    min = glm::min(min, cell.min);
    max = glm::max(max, cell.max);
  }
  std::ranges::sort(cells, {}, [&](const Cell& cell) {
    return std::pair(glm::distance(cell.min + cell.max, min + max), cell.node);
  });
  return cells;
}

Bounds boxOfCell(const Cell& cell, DVec3 origin) {
  const double reach = cell.min == cell.max ? 0.5 : 0;
  return {cell.min - origin - reach, cell.max - origin + reach};
}

}  // namespace diorama::editor
