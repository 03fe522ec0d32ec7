/// The hierarchies of bounds that belong to one world.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "world/spatial/dynamic_bvh.hpp"
#include "world/spatial/slot_clusters.hpp"

namespace diorama {

/// It catches up with the change log when it is asked, so a frame without picks or drawing pays nothing for
/// it. Between changes to the world its calls may come from many threads.
class SpatialIndex {
 public:
  /// The world's index, made if need be and up to date, as the world's transforms then are.
  static SpatialIndex& of(WorldState& world);
  explicit SpatialIndex(WorldState& world) : world_(world), clusters_(world.slots) {}

  const SlotClusters& clusters() const { return clusters_; }
  /// Its items are slots.
  const Bvh& markers();
  /// The looks of the parts that a slot's instance has its own copies of, by PartIndex and in the
  /// instance's space. Null when they are so few that a loop over them is quicker.
  const Bvh* ownParts(SlotIndex slot);
  /// Over Mesh::instances, in the mesh's space. It lasts as long as the mesh.
  const Bvh& repeats(const std::shared_ptr<const Mesh>& mesh);

 private:
  struct OwnParts {
    DynamicBvh tree;
    /// These may have changed since the tree was last used.
    std::vector<PartId> changed;
    bool allChanged = true;
    /// How many of Instance::own it has seen. A part can get its own copy and look the same.
    std::size_t known = 0;
  };
  struct Repeats {
    std::weak_ptr<const Mesh> mesh;
    Bvh tree;
  };

  void catchUp();

  void noteOwnParts(const Change& change);
  void refresh(OwnParts& parts, SlotIndex slot) const;

  WorldState& world_;
  /// The end of the log when it last caught up.
  std::atomic<std::uint64_t> caughtUpAt_ = 0;

  /// Guards changes to the rest.
  std::mutex mutex_;
  ChangeCursor cursor_{.listScenes = true};
  SlotClusters clusters_;
  ChangeCursor markerCursor_{.listScenes = true};
  DynamicBvh markers_;
  std::unordered_map<SlotIndex, OwnParts> ownParts_;
  std::unordered_map<const Mesh*, Repeats> repeats_;
};

}  // namespace diorama
