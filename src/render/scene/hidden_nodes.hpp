/// The nodes that RenderOptions::hidden leaves out of a frame.
#pragma once

#include <cstdint>
#include <diorama/world.hpp>
#include <memory>
#include <set>
#include <unordered_set>
#include <vector>

#include "render/scene/listing.hpp"

namespace diorama::render {

/// Tells when something that was found by walking a world's tree must be found again.
class StructureStamp {
 public:
  /// Takes the stamp of `world`, and returns whether it differs from the last.
  bool renew(const WorldState& world);
  bool isOf(const WorldState& world) const { return world_.lock() == world.identity; }

 private:
  std::weak_ptr<const bool> world_;
  std::uint64_t version_ = 0;
};

/// Those of `roots`, and of the nodes below them, that have a mesh. Dead roots are skipped.
PartsBySlot meshesBelow(const World& world, const std::vector<NodeId>& roots);

class HiddenNodes {
 public:
  /// It walks all the hidden nodes only if the list has changed, or much of the world has.
  void update(const World& world, const std::vector<NodeId>& roots);

  /// Whether the node is one of the roots, or below one.
  bool covers(const World& world, NodeId node) const;
  /// Null when no mesh is hidden. The pointer stays the same for as long as the content does.
  const std::shared_ptr<const PartsBySlot>& meshes() const { return meshes_; }

 private:
  /// The sorted parts of a slot that have a mesh and are hidden.
  std::vector<PartIndex> hiddenPartsOf(const World& world, SlotIndex slot) const;
  void refresh(const World& world, const std::set<SlotIndex>& slots);

  std::vector<NodeId> roots_;
  std::unordered_set<NodeId> isRoot_;
  StructureStamp stamp_;
  std::shared_ptr<const PartsBySlot> meshes_;
  ChangeCursor cursor_;
};

}  // namespace diorama::render
