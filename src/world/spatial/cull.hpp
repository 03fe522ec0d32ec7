/// Finds the meshes that a frustum may show.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "world/spatial/frustum.hpp"
#include "world/state.hpp"

namespace diorama {

/// The culling result for one frustum; keep one for each pass. It considers only geometry: hidden, inactive
/// and removed parts are tested like the rest, and the caller applies their Flags. The result is the same on
/// any number of threads. Each call that takes the world first brings its transforms up to date.
class Culling {
 public:
  /// Culls the whole world, using the BVH.
  void cull(WorldState& world, const Frustum& frustum);
  /// The same answer from a scalar loop over every slot and part: the tests' reference.
  void cullPlainly(WorldState& world, const Frustum& frustum);
  /// Culls again, with the same frustum, the slots that changed, were added or were removed. The list may
  /// have repeats. Returns the slots whose result changed, ascending.
  std::vector<SlotIndex> recull(WorldState& world, std::span<const SlotIndex> slots);

  const Frustum& frustum() const { return frustum_; }
  /// Inside if the slot's own look and all its parts pass; Outside if none does, or it has none. Only a slot
  /// with an Instance can be Partly.
  Coverage coverage(SlotIndex slot) const {
    return slot < coverage_.size() ? coverage_[slot] : Coverage::Outside;
  }
  /// The coverage of each slot, by SlotIndex. Slots past the end are Outside.
  std::span<const Coverage> coverages() const { return coverage_; }
  /// For a slot that is Partly inside, the parts that pass, ascending; kInstanceItself is the slot's own
  /// look. Empty for any other slot.
  std::span<const PartIndex> parts(SlotIndex slot) const;

  bool operator==(const Culling&) const = default;

 private:
  void start(const WorldState& world, const Frustum& frustum);
  void keep(SlotIndex slot, std::vector<PartIndex> parts);

  Frustum frustum_;
  std::vector<Coverage> coverage_;
  std::unordered_map<SlotIndex, std::vector<PartIndex>> parts_;
};

}  // namespace diorama
