/// Gives the nodes of a document their slots, and keeps them where the document has them.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "world/store/store.hpp"

namespace diorama {

/// It lives for one change. It calls no hooks: flushComponents must follow.
class Placer {
 public:
  /// For a scene's own file.
  Placer(WorldState& world, SceneState& scene) : Placer(world, scene, scene.placed) {}
  /// For one of its bases, or a spawned or generated definition.
  Placer(WorldState& world, SceneState& scene, std::shared_ptr<PlacedFile> placed);

  /// Builds the document's top-level nodes, which have no slots yet, and all under them. They go below
  /// `parent` and after the sibling `after`.
  /// A generator's output names its type.
  void build(NodeRef parent, SlotIndex after, std::string_view generator = {});
  /// Composes a slot again, though its own definition is unchanged. `sync` must follow.
  void refill(SlotIndex slot);
  /// Makes these definitions' slots match them: creates, destroys, moves or refills each.
  void sync(std::vector<DefId> touched);

  /// The parent that a definition gives its node; null if that is not in the world.
  NodeRef parentFor(DefId def) const;

  /// Whether a key or a part came, went or moved. Any segment of any address may then lead elsewhere.
  bool changedAddresses() const { return changedAddresses_; }

 private:
  struct Spot {
    NodeId parent;
    SlotIndex previous = 0;

    bool operator==(const Spot&) const = default;
  };

  SlotIndex slotOf(DefId def) const { return placed_->slotOf[def]; }
  void appendAddedChildren(DefId def, std::vector<DefId>& out) const;
  NodeRef parentByAddress(DefId def) const;
  bool isLeftOut(DefId def) const;
  SlotIndex lastBefore(DefId def, NodeRef parent) const;
  SlotIndex previousFor(DefId def, NodeRef parent) const;
  void ensure(DefId def);
  void place(DefId def);
  void create(DefId def, NodeRef parent, SlotIndex after, std::string_view generator = {});
  bool mayShareContent(DefId def) const;
  SlotIndex* firstOfStyle(DefId def);
  SlotIndex unwrittenTwin(DefId def) const;
  bool fillPlainContent(SlotIndex slot, const std::shared_ptr<const Fields>& fields);
  void update(DefId def, SlotIndex slot);
  void breakLoop(SlotIndex slot, NodeRef parent);

  WorldState& world_;
  SceneState& scene_;
  std::shared_ptr<PlacedFile> placed_;
  const Document& document_;
  /// The definitions that a sync has still to place. Their slots are unlinked meanwhile.
  std::unordered_set<DefId> pending_;
  std::unordered_map<DefId, Spot> formerSpots_;
  /// Slots that were refilled, to be fitted once every slot is linked again.
  std::vector<NodeId> refilled_;
  std::vector<DefId> alsoTouched_;
  /// During a build: by Document::styleIndex, the first slot that was filled, whose content the others share.
  std::vector<SlotIndex> filled_;
  SharedPool<Look> looks_;
  bool changedAddresses_ = false;
};

}  // namespace diorama
