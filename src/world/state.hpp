/// A world as Diorama's other layers see it. The headers in this folder are that interface; how the nodes are
/// stored is known only inside it, and the layer test keeps it so.
///
/// Each node that a scene's own file defines, or that code makes, has a slot. The parts of prefabs and models
/// have none: they are read through their slot's Instance.
#pragma once

#include <diorama/world.hpp>
#include <memory>
#include <string_view>
#include <vector>

#include "compose/prefab_library.hpp"
#include "world/change_log.hpp"

namespace diorama {

class ComponentStore;
class SlotTable;
struct WorldStore;

/// Slot 0 is never used, so 0 means none.
using SlotIndex = std::uint32_t;

/// A live node, found: a slot, or one part of its instance.
struct NodeRef {
  SlotIndex slot = 0;
  PartIndex part = kInstanceItself;

  explicit operator bool() const { return slot != 0; }
  bool isPart() const { return part != kInstanceItself; }
  bool operator==(const NodeRef&) const = default;
};

/// The NodeState of a slot or a part, borrowed until the node next changes.
struct NodeView {
  const std::shared_ptr<const Fields>& fields;
  const std::shared_ptr<const Look>& look;
  std::uint16_t set = 0;
  std::uint16_t on = 0;
  std::uint16_t flags = 0;
  std::uint16_t written = 0;

  static NodeView of(const NodeState& state) {
    return {state.fields, state.look, state.set, state.on, state.flags, state.written};
  }
};

/// What drawing needs of a slot, borrowed until the world next changes. A free slot has no look, no instance
/// and an empty extent.
struct SlotView {
  /// Current after WorldState::updateTransforms.
  const Affine& matrix;
  /// Around the slot's own look and those of its parts, seen or not, in the slot's space.
  const Bounds& extent;
  const std::shared_ptr<const Look>& look;
  /// Null unless it is a prefab or model node that loaded.
  const Instance* instance = nullptr;
  /// The Flags in force.
  std::uint16_t flags = 0;
  /// Whether a part is so far from the slot that `matrix` times its own matrix is only roughly its place.
  bool hasFarParts = false;

  /// The extent in the world.
  Bounds bounds() const;
  /// False when its flags hide all its parts too. A part that stands outside the instance has flags of its
  /// own.
  bool mayShow() const { return (flags & Flags::kUnseen) == 0 || (instance != nullptr && instance->anchors); }
};

/// What a selector looked at. Each entry is as a Change that would affect it, where a null node means
/// any node. A change to a part's ancestor in the same instance affects the part too.
struct ReadSet {
  std::vector<Change> reads;
};

/// One object of a registered component type.
struct ComponentRef {
  NodeId node;
  /// A ComponentType::id.
  std::uint32_t type = 0;
  /// A small number that no other living object of the type has, by which to index a table of them.
  std::uint32_t number = 0;
  /// It never moves, and lasts until the World::update after its removal.
  void* data = nullptr;
};

/// A subsystem that hears of events which cannot wait for its next look at the change log.
class WorldListener {
 public:
  /// Called once the call that made the object has left the world whole, and its references are resolved.
  /// It may change the world.
  virtual void componentAdded(const ComponentRef& component) = 0;
  /// Called once for each object that goes, and may change the world. After World::remove, unload and
  /// World::erase the node is still there; after an edit it may be gone. When a type is registered again, its
  /// old objects are removed and new ones added.
  virtual void componentRemoving(const ComponentRef& component) = 0;
  /// Called for each spawned node that a save of a whole scene writes.
  virtual void savingSpawned(NodeId node) = 0;
  /// Whether it runs code for the components of this type.
  virtual bool hasHooks(const std::string& type) const = 0;

 protected:
  ~WorldListener() = default;
};

struct WorldState {
  explicit WorldState(WorldOptions options);
  WorldState(const WorldState&) = delete;
  WorldState& operator=(const WorldState&) = delete;
  ~WorldState();

  Library library;
  ComponentRegistry registry;
  ChangeLog log;
  /// Called in this order. Each removes itself before it is destroyed.
  std::vector<WorldListener*> listeners;
  /// Rises with every change but a move and a change to a component's fields.
  std::uint64_t structureVersion = 1;
  /// False until a node is composed that is a `make` node or an instance that may hold one.
  bool mayHaveFactories = false;
  /// A weak pointer to this tells the world from a later one at the same address.
  std::shared_ptr<const bool> identity = std::make_shared<const bool>();
  /// When set, World's const calls note what they read here.
  ReadSet* reads = nullptr;

  /// The storage and its two most used parts. Their types are complete only inside `world/`.
  std::unique_ptr<WorldStore> store;
  SlotTable& slots;
  ComponentStore& components;

  /// Null for a null or stale id, and for a removed part.
  NodeRef find(NodeId node) const;
  /// The same, and notes for selectors that its fields are read.
  NodeRef findToRead(NodeId node) const {
    const NodeRef ref = find(node);
    if (ref) noteRead(node, Change::kRestyled);
    return ref;
  }
  NodeId id(NodeRef ref) const;
  /// Where a NodeId::part stands in the slot's template, removed or not; kNoPart when it is gone.
  PartIndex partIndex(SlotIndex slot, PartId part) const;
  NodeView stateOf(NodeRef ref) const;
  /// The Flags in force.
  std::uint16_t flagsOf(NodeRef ref) const;
  /// Null unless it is a part of a model.
  const ModelNode* modelNodeOf(NodeRef ref) const;

  /// One more than the highest slot. It never falls.
  SlotIndex slotLimit() const;
  /// Whether the slot holds a node: it is neither free nor a scene's root.
  bool isNode(SlotIndex slot) const;
  SlotView view(SlotIndex slot) const;
  /// Null unless the slot holds a prefab or model node that loaded.
  const Instance* instanceOf(SlotIndex slot) const;
  /// The slot's extent in the world; current after `updateTransforms`.
  Bounds boundsOf(SlotIndex slot) const;
  /// False until a slot or a part is first placed far from the origin, or from its parent.
  bool hasFarPlaces() const;
  /// The node's world matrix, measured from a point of the world; current after `updateTransforms`.
  Affine matrixFrom(DVec3 origin, NodeRef ref) const;
  /// The slots that have got the parts of a cell since the cursor, which it moves on, oldest first. A cell
  /// that code waited for is not among them.
  std::vector<SlotIndex> slotsStreamedSince(std::uint64_t& cursor) const;
  /// The file of an open scene, or of the first for the default id; null when there is no such scene.
  SourceFile* fileOf(SceneId scene) const;

  /// Brings world matrices up to date, and logs the moves. Safe inside any hook.
  void updateTransforms();
  /// Logs a change, and raises `structureVersion` if it is of that kind.
  [[gnu::always_inline]] void record(NodeId node, std::uint16_t kinds,
                                     std::uint16_t component = Change::kAnyComponent) {
    if ((kinds & ~(Change::kMoved | Change::kComponents)) != 0) ++structureVersion;
    log.add({node, kinds, component});
  }
  void noteRead(NodeId node, std::uint16_t kinds, std::uint16_t component = Change::kAnyComponent) const {
    if (reads != nullptr) {
      reads->reads.push_back(
          {node, static_cast<std::uint16_t>(kinds | (node ? Change::kRemoved : 0)), component});
    }
  }
};

/// The light of a node, if it has one. `model` is its PartInfo::modelNode, or null.
std::optional<Light> lightOf(const Fields& fields, const ModelNode* model);

}  // namespace diorama
