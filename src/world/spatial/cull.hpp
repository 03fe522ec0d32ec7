/// Finds the meshes that a frustum may show.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "world/spatial/frustum.hpp"
#include "world/state.hpp"

namespace diorama {

/// The answer for one frustum; keep one for each pass. It is geometry alone: hidden, inactive and removed
/// parts are answered like the rest, and the caller applies their Flags. It is the same on any number of
/// threads. Each call that takes the world first brings its transforms up to date.
class Culling {
 public:
  /// Starts again, going down the hierarchy of bounds.
  void cull(WorldState& world, const Frustum& frustum);
  /// The same answer from a scalar loop over every slot and part: the tests' reference.
  void cullPlainly(WorldState& world, const Frustum& frustum);
  /// Answers again, for the same frustum, for slots that changed, came or went. They may repeat.
  /// Returns those whose answer is now different, ascending.
  std::vector<SlotIndex> recull(WorldState& world, std::span<const SlotIndex> slots);

  const Frustum& frustum() const { return frustum_; }
  /// Inside: the slot's own look and all its parts survive. Outside: none does, or it has none. Only a slot
  /// with an Instance is ever Partly.
  Coverage coverage(SlotIndex slot) const {
    return slot < coverage_.size() ? coverage_[slot] : Coverage::Outside;
  }
  /// By SlotIndex; slots past its end are Outside.
  std::span<const Coverage> coverages() const { return coverage_; }
  /// The looks that survive of a slot that is Partly inside, ascending; kInstanceItself is the slot's own.
  /// Empty for any other slot.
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
