/// A world's storage. Each node that a scene's own file defines, or that code makes, has a slot. The
/// parts of prefabs and models have none: they are read through their slot's Instance.
#pragma once

#include <diorama/world.hpp>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "compose/library.hpp"
#include "world/component_store.hpp"

namespace diorama {

class SpatialIndex;
struct DefinitionCache;

/// Slot 0 is never used, so 0 means none.
using SlotIndex = std::uint32_t;

/// A document whose nodes have slots: a scene's file, or a spawned or generated definition.
struct Unit {
  SourceFile* file = nullptr;
  /// Owns `file` when that is a scratch document.
  std::shared_ptr<SourceFile> scratch;
  /// By DefId; 0 for a node that is not in the world.
  std::vector<SlotIndex> slotOf;
};

struct ChildList {
  SlotIndex first = 0;
  SlotIndex last = 0;
};

/// What few slots need.
struct SlotExtra {
  /// The slots below its parts, and the generated ones; by the part and whether they are generated.
  std::map<std::pair<PartId, bool>, ChildList> attached;
  /// Run-time writes, as overrides, apart from transforms, switches and the fields of typed components.
  std::map<PartId, Value> writes;
  /// Sorted.
  std::vector<ComponentLink> components;
  /// A spawned node's key; a generated node's segment.
  std::string key;
  /// For the top of a generator's output, its type.
  std::string generator;
  /// A mesh made in code.
  std::shared_ptr<const Mesh> mesh;
  /// The parts whose local transform changed since the last settle.
  std::vector<PartIndex> movedParts;
};

struct Slot {
  NodeState state;
  /// Null unless it is a prefab or model node that loaded.
  std::unique_ptr<Instance> instance;
  std::unique_ptr<SlotExtra> extra;
  std::shared_ptr<Unit> unit;
  /// Rises along a list of siblings.
  std::int64_t order = 0;
  DefId def = kNoDef;
  SceneId scene;
  SlotIndex previous = 0;
  SlotIndex next = 0;
  ChildList children;
  /// The file that its prefab or model path leads to, and its place among that file's slots.
  SourceFile* uses = nullptr;
  std::uint32_t userIndex = 0;
  /// Added to the template's ids. It rises when the node takes another file, so that old ids stay stale.
  PartId partBase = 0;
  /// Tells a sync that the key changed.
  std::uint32_t keyHash = 0;
  /// Whether any of its parts has NodeState::written bits.
  bool partsWritten = false;
  /// Never Part.
  Origin origin = Origin::File;
  /// Whether it was given another parent at run time.
  bool reparented = false;
};

/// What every frame reads of a slot.
struct SlotHead {
  /// 0 for a free slot.
  std::uint32_t generation = 0;
  /// 0 for a scene's root, which is no node.
  SlotIndex parent = 0;
  PartId parentPart = 0;
  /// It is in WorldState::moved; its matrix is out of date; it has parts in `movedParts`.
  bool queued = false;
  bool stale = false;
  bool partsStale = false;
  /// False when no slot is below it.
  bool mayHaveChildren = false;
};

struct SceneState {
  SceneId id;
  std::shared_ptr<Unit> unit;
  /// The parent of the top-level nodes.
  SlotIndex root = 0;
  /// The file's nodes that were removed at run time.
  std::unordered_set<DefId> dropped;
  /// The spawned nodes, by key.
  std::unordered_map<std::string, SlotIndex> spawned;
  /// The last N of `entity-N` and `instance-N`.
  std::array<std::uint64_t, 2> lastNumber{};
  std::unordered_map<std::string, std::shared_ptr<Unit>> prefabUnits;
};

/// What a selector looked at. Each entry is as a Change that would affect it, where a null node means
/// any node. A change to a part's ancestor in the same instance affects the part too.
struct ReadSet {
  std::vector<Change> reads;
};

/// A live node, found.
struct NodeRef {
  SlotIndex slot = 0;
  PartIndex part = kInstanceItself;

  explicit operator bool() const { return slot != 0; }
  bool isPart() const { return part != kInstanceItself; }
  bool operator==(const NodeRef&) const = default;
};

struct WorldState {
  explicit WorldState(WorldOptions options);
  ~WorldState();

  Library library;
  ComponentRegistry registry;
  std::vector<SceneState> scenes;
  std::uint32_t lastScene = 0;

  // By SlotIndex. All but `slots` and `heads` are current only after settle().
  std::vector<Slot> slots;
  std::vector<SlotHead> heads;
  std::vector<Transform> locals;
  std::vector<Affine> worlds;
  /// Around the slot's own look and those of its parts, seen or not: in its space, and in the world's.
  std::vector<Bounds> extents;
  std::vector<Bounds> bounds;

  std::vector<SlotIndex> freeSlots;
  std::uint32_t lastGeneration = 0;
  std::vector<SlotIndex> moved;
  /// The slots that a settle has placed, parents first. It is kept for its memory.
  std::vector<SlotIndex> wave;
  std::unordered_map<const SourceFile*, std::vector<SlotIndex>> slotsUsing;
  /// An upper limit on the number of nodes: it counts removed parts.
  std::size_t nodeBudgetUsed = 0;
  ComponentStore components;

  /// The newest part of the record of changes, and the position of its first entry.
  std::vector<Change> journal;
  std::uint64_t journalStart = 1;
  /// The buffers that the record has outgrown since the last update. A reader may still hold a span of one,
  /// and even a const call adds to the record when it settles.
  std::vector<std::vector<Change>> outgrownJournals;
  /// Set while a scene comes or goes: readers are then told to look at everything.
  bool muted = false;
  /// Rises with every change but a move and a change to a component's fields.
  std::uint64_t structureVersion = 1;
  /// Answers of the `with…` queries, good for `queriedVersion`.
  std::map<std::string, std::vector<NodeId>, std::less<>> queries;
  std::uint64_t queriedVersion = 0;

  std::shared_ptr<DefinitionCache> definitions;
  /// The files that slots stopped using since the last sync.
  std::unordered_set<SourceFile*> abandoned;

  /// Made by the first pick or cull.
  std::shared_ptr<SpatialIndex> spatial;
  std::once_flag spatialMade;
  /// Called at the end of each settle that has something to do, once set.
  std::function<void()> afterSettle;
  /// Hears of each spawned node that a save of a whole scene writes.
  std::function<void(NodeId)> savingSpawned;
  /// The ends of the record at the last settle and at the last update.
  std::uint64_t settledAt = 0;
  std::uint64_t updatedAt = 0;
  /// A weak pointer to this tells the world from a later one at the same address.
  std::shared_ptr<const bool> identity = std::make_shared<const bool>();
  /// When set, World's const calls note what they read here.
  ReadSet* reads = nullptr;

  /// Null for a null or stale id, and for a removed part.
  NodeRef find(NodeId node) const {
    if (node.slot >= heads.size() || heads[node.slot].generation != node.generation || !node) return {};
    if (node.part == 0) return {node.slot};
    const NodeRef ref{node.slot, partIndex(node.slot, node.part)};
    return ref.part == kNoPart || (stateOf(ref).flags & Flags::kRemoved) != 0 ? NodeRef{} : ref;
  }
  /// Where a NodeId::part stands in the slot's template, removed or not; kNoPart when it is gone.
  PartIndex partIndex(SlotIndex slot, PartId part) const {
    if (part == 0) return kInstanceItself;
    return slots[slot].instance ? slots[slot].instance->source().indexOf(part - slots[slot].partBase)
                                : kNoPart;
  }
  NodeId id(NodeRef ref) const {
    return {
        ref.slot, heads[ref.slot].generation,
        ref.isPart() ? slots[ref.slot].instance->source().info[ref.part].id + slots[ref.slot].partBase : 0};
  }
  const NodeState& stateOf(NodeRef ref) const {
    return ref.isPart() ? (*slots[ref.slot].instance)[ref.part].state : slots[ref.slot].state;
  }
  /// The Flags in force.
  std::uint16_t flagsOf(NodeRef ref) const {
    return Flags::combine(slots[ref.slot].state.flags, ref.isPart() ? stateOf(ref).flags : 0);
  }
  /// Whether the slot holds a node: it is neither free nor a scene's root.
  bool isNode(SlotIndex slot) const { return heads[slot].generation != 0 && slots[slot].def != kFileDef; }
  /// Null unless it is a part of a model.
  const ModelNode* modelNodeOf(NodeRef ref) const {
    return ref.isPart() ? slots[ref.slot].instance->source().info[ref.part].modelNode : nullptr;
  }
  /// Null when there is no such scene.
  SceneState* scene(SceneId id);
  SlotExtra& extra(SlotIndex slot);

  void record(NodeId node, std::uint16_t kinds, std::uint16_t component = Change::kAnyComponent);
  /// Adds to the record, and leaves valid the spans that `changes` has given out.
  void append(const Change& change) {
    if (journal.size() == journal.capacity()) growJournal();
    journal.push_back(change);
  }
  void growJournal();
  void noteRead(NodeId node, std::uint16_t kinds, std::uint16_t component = Change::kAnyComponent) const {
    if (reads != nullptr) {
      reads->reads.push_back(
          {node, static_cast<std::uint16_t>(kinds | (node ? Change::kRemoved : 0)), component});
    }
  }
  Changes changes(ChangeCursor& cursor) const;
  /// Brings matrices and bounds up to date, and records the moves. Safe inside any hook.
  void settle();

  /// The fast path of World::setPosition and its kin: marks these bits of Fields::kTransform as written
  /// and the node as moved, and gives its transform to change.
  Transform& writeTransform(NodeRef ref, std::uint16_t bits) {
    if (ref.isPart()) return writePartTransform(ref, bits);
    slots[ref.slot].state.written |= bits;
    markMoved(ref.slot);
    return locals[ref.slot];
  }
  void markMoved(SlotIndex slot) {
    SlotHead& head = heads[slot];
    if (!head.queued) moved.push_back(slot);
    head.queued = head.stale = true;
  }
  Transform& writePartTransform(NodeRef ref, std::uint16_t bits);
};

/// The light of a node, if it has one. `model` is its PartInfo::modelNode, or null.
std::optional<Light> lightOf(const NodeState& state, const ModelNode* model);

}  // namespace diorama
