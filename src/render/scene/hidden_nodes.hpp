/// The nodes that RenderOptions::hidden leaves out of a frame.
#pragma once

#include <cstdint>
#include <diorama/world.hpp>
#include <memory>
#include <unordered_set>
#include <vector>

#include "render/scene/listing.hpp"

namespace diorama::render {

/// Tells when something that was found by walking a world's tree must be found again.
class StructureStamp {
 public:
  /// Takes the stamp of `world`, and returns whether it differs from the last.
  bool renew(const WorldState& world);

 private:
  std::weak_ptr<const bool> world_;
  std::uint64_t version_ = 0;
};

/// Those of `roots`, and of the nodes below them, that have a mesh. Dead roots are skipped.
PartsBySlot meshesBelow(const World& world, const std::vector<NodeId>& roots);

class HiddenNodes {
 public:
  /// It walks the hidden nodes again only if the list or the world's structure has changed.
  void update(const World& world, const std::vector<NodeId>& roots);

  /// Whether the node is one of the roots, or below one.
  bool covers(const World& world, NodeId node) const;
  /// Null when no mesh is hidden. The pointer stays the same for as long as the content does.
  const std::shared_ptr<const PartsBySlot>& meshes() const { return meshes_; }

 private:
  std::vector<NodeId> roots_;
  std::unordered_set<NodeId> isRoot_;
  StructureStamp stamp_;
  std::shared_ptr<const PartsBySlot> meshes_;
};

}  // namespace diorama::render
