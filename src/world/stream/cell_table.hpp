/// The cells that exist, each with its box in the world.
#pragma once

#include <diorama/stream.hpp>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "world/spatial/bvh.hpp"
#include "world/store/store.hpp"

namespace diorama {

struct CellRecord {
  NodeId node;
  /// Infinite if only code loads it.
  float distance = kInfinity;
  DVec3 min{0};
  DVec3 max{0};

  /// The square of the distance from a point to its box.
  double squaredDistanceTo(DVec3 point) const {
    const DVec3 gap = glm::max(glm::max(min - point, point - max), 0.);
    return gap.x * gap.x + gap.y * gap.y + gap.z * gap.z;
  }
};

class CellTable {
 public:
  explicit CellTable(World& owner) : owner_(owner), world_(owner.state()) {}

  /// Follows the world's changes. Returns the slots that no longer hold all the cells that they did.
  std::vector<NodeId> sync();
  const std::vector<CellRecord>& records() const { return records_; }
  /// Valid until the next `sync`; null for a node that is no cell.
  const CellRecord* find(NodeId node) const;
  /// Rises when a record comes, goes or changes.
  std::uint64_t version() const { return version_; }

  /// From the space that a cell has while it is unloaded to the one that it has now. They differ when the
  /// root of its prefab has a transform.
  Affine fromUnloadedSpace(NodeId cell) const;
  /// Call it just after the cell has loaded, with the local transform that it had before.
  void noteLoaded(NodeId cell, const Transform& before);

  /// The addresses, from their scenes, at both ends of each `parent` override on a slot that has cells.
  const std::map<NodeId, std::vector<std::string>>& moveEnds() const { return moveEnds_; }

  /// Whether `test` holds for a cell whose box touches this one.
  bool anyTouching(DVec3 min, DVec3 max, const std::function<bool(const CellRecord&)>& test) const;

 private:
  /// Returns whether it has lost a cell.
  bool syncSlot(SlotIndex slot);
  std::vector<NodeId> cellsOf(SlotIndex slot) const;
  CellRecord recordOf(NodeId cell) const;
  void erase(NodeId cell);
  void noteMoveEnds(SlotIndex slot);

  World& owner_;
  WorldState& world_;
  std::vector<CellRecord> records_;
  std::unordered_map<NodeId, std::uint32_t> places_;
  /// The cells that each slot is or holds.
  std::unordered_map<SlotIndex, std::vector<NodeId>> ofSlot_;
  std::unordered_map<NodeId, Affine> corrections_;
  std::map<NodeId, std::vector<std::string>> moveEnds_;
  ChangeCursor cursor_{.listScenes = true};
  std::uint64_t version_ = 0;
  /// Over `records_`, as they were at `treeVersion_`.
  mutable Bvh tree_;
  mutable std::uint64_t treeVersion_ = 0;
};

}  // namespace diorama
