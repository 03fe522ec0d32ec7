/// The BVHs that belong to one world.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "world/spatial/dynamic_bvh.hpp"
#include "world/spatial/slot_clusters.hpp"

namespace diorama {

/// It reads the change log only on request, so a frame without picks or drawing pays nothing for it. While
/// the world is unchanged, many threads may call it at once.
class SpatialIndex {
 public:
  /// The world's index, created on first use. Both the index and the world's transforms are brought up to
  /// date.
  static SpatialIndex& of(WorldState& world);
  explicit SpatialIndex(WorldState& world) : world_(world), clusters_(world.slots) {}

  const SlotClusters& clusters() const { return clusters_; }
  /// The BVH over the slots that have markers.
  const Bvh& markers();
  /// The BVH over the parts of which a slot's instance has its own copies. Its items are PartIndex values,
  /// and its boxes are in the instance's space. Null if there are so few that a loop is quicker.
  const Bvh* ownParts(SlotIndex slot);
  /// The BVH over Mesh::instances, in the mesh's space. It lasts as long as the mesh.
  const Bvh& repeats(const std::shared_ptr<const Mesh>& mesh);

 private:
  struct OwnParts {
    DynamicBvh tree;
    /// The parts that may have changed since the tree was last used.
    std::vector<PartId> changed;
    bool allChanged = true;
    /// How many entries of Instance::own the tree has seen. A part can get its own copy without any visible
    /// change.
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
  /// The end of the change log when the index was last updated.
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
