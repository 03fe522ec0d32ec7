// The part of Streamer that says which cells are wanted.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "world/store/hierarchy.hpp"
#include "world/stream/bookmarks.hpp"
#include "world/stream/streamer.hpp"
#include "world/stream/transitions.hpp"

namespace diorama {

std::optional<DVec3> Streamer::viewPosition() const {
  if (!options.followsView || viewers.contains("view") || world_.store->scenes.empty()) return std::nullopt;
  if (editView) return editView;
  if (owner_.viewCamera() || world_.store->scenes.front().settingsInForce().camera)
    return owner_.view(1.F).exactPosition();
  // Such a view frames what is loaded, so it cannot say what to load.
  DVec3 min(std::numeric_limits<double>::infinity());
  DVec3 max = -min;
  for (const CellRecord& cell : table_.records()) {
    if (cell.node.part != 0) continue;
    min = glm::min(min, cell.min);
    max = glm::max(max, cell.max);
  }
  return min.x <= max.x ? (min + max) / 2. : DVec3(0);
}

std::vector<DVec3> Streamer::viewerPositions() const {
  std::vector<DVec3> positions;
  if (const std::optional<DVec3> view = viewPosition()) positions.push_back(*view);
  for (const auto& [name, viewer] : viewers) {
    if (const DVec3* point = std::get_if<DVec3>(&viewer)) {
      positions.push_back(*point);
    } else if (owner_.alive(std::get<NodeId>(viewer))) {
      positions.push_back(owner_.exactWorldPosition(std::get<NodeId>(viewer)));
    }
  }
  return positions;
}

/// A part that a `parent` override has moved may stand anywhere, and a node under it needs it for its place.
std::vector<NodeId> Streamer::cellsThatMovesNeed() const {
  std::vector<NodeId> needed;
  const auto add = [&](SlotIndex slot, const std::string& address) {
    for (const NodeId cell : cellsAlong(world_, world_.store->sceneOf(slot), address)) needed.push_back(cell);
  };
  for (const auto& [slot, addresses] : table_.moveEnds()) {
    for (const std::string& address : addresses) add(slot.slot, address);
  }
  for (const auto& [slot, moves] : world_.store->moves.written) {
    for (const Moves::Written& move : moves) add(slot, move.parent);
  }
  return needed;
}

Streamer::Wishes Streamer::wishes() const {
  Wishes result;
  if (table_.records().empty()) return result;
  const std::vector<DVec3> positions = viewerPositions();
  const double stretch = 1 + static_cast<double>(options.margin);
  std::vector<std::pair<double, NodeId>> near;
  for (const CellRecord& cell : table_.records()) {
    if (cell.distance == kInfinity) continue;
    double least = std::numeric_limits<double>::infinity();
    for (const DVec3& position : positions) least = std::min(least, cell.squaredDistanceTo(position));
    const double reach = static_cast<double>(cell.distance) * cell.distance;
    if (least > reach * stretch * stretch) continue;
    result.kept.insert(cell.node);
    if (least <= reach) near.emplace_back(least, cell.node);
  }
  for (const NodeId cell : pins) near.emplace_back(-1, cell);
  for (const NodeId cell : cellsThatMovesNeed()) near.emplace_back(-1, cell);
  std::ranges::sort(near);
  for (const auto& [distance, cell] : near) {
    if (table_.find(cell) == nullptr) continue;
    result.wanted.push_back(cell);
    result.kept.insert(cell);
  }
  // A cell would go with the one that holds it, and so would a viewer's node or the camera.
  std::vector<NodeId> staying(result.kept.begin(), result.kept.end());
  staying.push_back(world_.store->chosenCamera);
  for (const auto& [name, viewer] : viewers) {
    if (const NodeId* node = std::get_if<NodeId>(&viewer)) staying.push_back(*node);
  }
  for (const NodeId id : staying) {
    const NodeRef node = world_.find(id);
    for (NodeRef above = node; above; above = parentOf(world_, above)) {
      if (table_.find(world_.id(above)) != nullptr && goesWith(world_, node, above))
        result.kept.insert(world_.id(above));
    }
  }
  return result;
}

}  // namespace diorama
