/// The hierarchies of bounds that belong to one world.
#pragma once

#include <mutex>
#include <unordered_map>

#include "world/spatial/dynamic_box_tree.hpp"
#include "world/state.hpp"

namespace diorama {

/// It follows the record of changes whenever the world settles. Between changes its calls may come from
/// many threads.
class SpatialIndex {
 public:
  /// Settles the world, and makes its index if it has none.
  static SpatialIndex& of(WorldState& world);
  explicit SpatialIndex(const WorldState& world);

  /// The items of these two are slots.
  const BoxTree& slots() const { return slots_.tree(); }
  const BoxTree& markers();
  /// The looks of the parts that a slot's instance has its own copies of, by PartIndex and in the
  /// instance's space. Null when they are so few that a loop over them is quicker.
  const BoxTree* ownParts(SlotIndex slot);
  /// Over Mesh::instances, in the mesh's space. It lasts as long as the mesh.
  const BoxTree& repeats(const std::shared_ptr<const Mesh>& mesh);

 private:
  struct OwnParts {
    DynamicBoxTree tree;
    /// These may have changed since the tree was last used.
    std::vector<PartId> changed;
    bool allChanged = true;
    /// How many of Instance::own it has seen. A part can get its own copy and look the same.
    std::size_t known = 0;
  };
  struct Repeats {
    std::weak_ptr<const Mesh> mesh;
    BoxTree tree;
  };

  void catchUp();
  void rebuild();
  void noteOwnParts(const Change& change);
  void refresh(OwnParts& parts, SlotIndex slot) const;
  Bounds slotBounds(SlotIndex slot) const {
    return world_.heads[slot].generation != 0 ? world_.bounds[slot] : Bounds{};
  }

  const WorldState& world_;
  ChangeCursor cursor_;
  DynamicBoxTree slots_;

  /// Guards the rest, which is made at need.
  std::mutex mutex_;
  std::unique_ptr<DynamicBoxTree> markers_;
  std::unordered_map<SlotIndex, OwnParts> ownParts_;
  std::unordered_map<const Mesh*, Repeats> repeats_;
};

}  // namespace diorama
