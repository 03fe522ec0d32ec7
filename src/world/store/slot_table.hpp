/// The arrays that hold a world's slots. A plain node takes 140 bytes in them, and shares the rest.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/paged_array.hpp"
#include "world/state.hpp"
#include "world/store/part_ids.hpp"

namespace diorama {

/// A document whose nodes have slots: a scene's file, or a spawned or generated definition.
struct PlacedFile {
  /// The `level` of the empty definition from which a scene's `__root` is made.
  static constexpr int kRootLevel = -1;

  SceneId scene;
  /// Never Part.
  Origin origin = Origin::File;
  SourceFile* file = nullptr;
  /// Owns `file` when that is a scratch document.
  std::shared_ptr<SourceFile> scratch;
  /// By DefId; 0 for a node that is not in the world.
  std::vector<SlotIndex> slotOf;
  /// How many slots are made from it.
  std::size_t liveSlots = 0;

  // The rest is for the files of a scene; see scene_stack.hpp.
  /// 0 for the scene's own file, 1 for its base, and so on.
  int level = 0;
  std::shared_ptr<Configuration> configuration{};
  Routes routes{};
  /// The nodes that were removed at run time.
  std::unordered_set<DefId> dropped{};
};

/// What a slot holds apart from its place. Slots that are written alike share one, and a slot gets a copy of
/// its own before it changes; see SlotTable::ownContent.
struct SlotContent {
  /// Around the look and those of the instance's parts, seen or not, in the slot's space.
  Bounds extent;
  /// Null unless it is a prefab or model node that loaded.
  std::unique_ptr<Instance> instance;
  /// Null when the node draws nothing.
  std::shared_ptr<const Look> look;
  /// With run-time writes. Their transform and switches are not the slot's. Null until the slot is filled.
  std::shared_ptr<const Fields> fields;
  std::shared_ptr<PlacedFile> placed;
  /// The run-time writes to the slot itself as an override, apart from its transform, its switches and its
  /// components; null when there are none.
  std::unique_ptr<Value> writes;
  /// Their `components`: those that code added or took off, and the fields of types that are not registered.
  std::shared_ptr<const Value> componentWrites;

  // The rest is set only in a content that is not shared.
  /// The file that it is an instance of, the ids of its parts, and its place among that file's slots.
  SourceFile* uses = nullptr;
  PartIds partIds;
  std::uint32_t userIndex = 0;

  /// Whether any of its parts has NodeState::written bits.
  bool partsWritten = false;
  /// Instance::hasFarParts, as of `extent`, which then has slack for the rounding of their matrices.
  bool hasFarParts = false;

  /// How many slots and caches hold it.
  std::uint32_t users = 0;
};

/// Content 0 is that of a free slot.
using ContentIndex = std::uint32_t;

/// What every frame reads of a slot.
struct SlotHead {
  /// The most that `packed` can count.
  static constexpr std::uint32_t kMaxPacked = 255;

  /// 0 for a free slot.
  std::uint32_t generation = 0;
  /// 0 for a scene's root, which is no node.
  SlotIndex parent = 0;
  /// These four are as in NodeState.
  std::uint16_t flags = 0;
  std::uint16_t written = 0;
  std::uint8_t set = 0;
  std::uint8_t on = 0;
  /// The size of the slot's subtree if that is one range of slots and of generations, parents first, with
  /// nothing below a part; else 0. A frame goes through such a range without following links.
  std::uint8_t packed = 0;
  /// False for a free slot and for a scene's root.
  bool isNode : 1 = false;
  /// Its parent is a part; SlotExtra::parentPart says which.
  bool underPart : 1 = false;
  /// It was given another parent at run time.
  bool reparented : 1 = false;
  /// The slot itself, as opposed to its parts, may have an object of a registered type.
  bool hasComponents : 1 = false;
  /// It is in SlotTable::moved.
  bool queued : 1 = false;
  /// Its world matrix is out of date, and so are those below it.
  bool stale : 1 = false;
  /// It has parts in SlotExtra::movedParts.
  bool partsStale : 1 = false;
  /// During an update of the transforms: neither it nor any slot above it is stale.
  bool current : 1 = false;
};

struct ChildList {
  SlotIndex first = 0;
  SlotIndex last = 0;
};

/// A slot's place among its siblings and in its document.
struct Slot {
  SlotIndex previous = 0;
  SlotIndex next = 0;
  ChildList children;
  /// Rises along a list of siblings.
  std::uint32_t order = 0;
  DefId def = kNoDef;
  /// Tells a sync that the key changed. For a spawned node it is the key's hash; see SpawnedKeys.
  std::uint32_t keyStamp = 0;
  /// Its SlotExtra, or 0.
  std::uint32_t extra = 0;
};

static_assert(sizeof(SlotHead) == 16 && sizeof(Slot) == 32 && Fields::kSwitches <= 0xFF);

/// Where the object of one component of a slot or a part is.
struct ComponentLink {
  PartId part = 0;
  std::uint32_t type = 0;
  /// Its place in ComponentPool::entries.
  std::uint32_t entry = 0;
};

/// What few slots need.
struct SlotExtra {
  /// The slots below its parts, and the generated ones; by the part and whether they are generated.
  std::map<std::pair<PartId, bool>, ChildList> attached;
  /// The run-time writes to its parts, as overrides, apart from transforms, switches and the fields of typed
  /// components.
  std::map<PartId, Value> partWrites;
  /// Those of its parts, sorted.
  std::vector<ComponentLink> partComponents;
  /// The parts of any slot that have been moved under this slot (0) or one of its parts; see moves.hpp.
  std::map<PartId, std::vector<NodeId>> guests;
  /// The parts whose local transform changed since the last update of the transforms.
  std::vector<PartIndex> movedParts;
  /// A spawned node's key; a generated node's segment.
  std::string key;
  /// For the top of a generator's output, its type.
  std::string generator;
  /// A mesh made in code.
  std::shared_ptr<const Mesh> mesh;
  /// The part of the parent slot that it stands under.
  PartId parentPart = 0;
};

/// Objects that never move, by index. Index 0 always exists, and is never given out.
template <class T>
class StableTable {
 public:
  StableTable() { take(); }

  T& operator[](std::uint32_t index) const { return items_[index]; }
  /// The index of a default object.
  std::uint32_t take() {
    if (free_.empty()) {
      items_.append();
      return static_cast<std::uint32_t>(items_.size() - 1);
    }
    const std::uint32_t index = free_.back();
    free_.pop_back();
    return index;
  }
  void giveBack(std::uint32_t index) {
    (*this)[index] = {};
    free_.push_back(index);
  }

 private:
  PagedArray<T> items_;
  std::vector<std::uint32_t> free_;
};

class SlotTable {
 public:
  SlotTable();

  /// By SlotIndex. A reference into these, or to a Slot, does not survive `allocate`.
  std::vector<SlotHead> heads;
  std::vector<Transform> locals;
  /// Current after WorldState::updateTransforms.
  std::vector<Affine> worlds;
  /// The slots that moved, or whose parts did, since then.
  std::vector<SlotIndex> moved;
  /// See WorldState::hasFarPlaces. Until then the two arrays below are empty.
  bool hasFarPlaces = false;
  /// The positions of `locals` and `worlds` in doubles. An entry means something only where those are far.
  std::vector<DVec3> farLocals;
  std::vector<DVec3> farWorlds;

  SlotIndex size() const { return static_cast<SlotIndex>(heads.size()); }
  std::size_t liveCount() const { return heads.size() - 1 - free_.size(); }
  Slot& operator[](SlotIndex slot) { return slots_[slot]; }
  const Slot& operator[](SlotIndex slot) const { return slots_[slot]; }

  // Making and ending slots

  /// Makes room for more slots. Returns the memory that they will fill, or nothing if there was room.
  std::vector<std::span<const std::byte>> reserve(std::size_t more);
  /// A slot with no parent, which takes over one hold on `content`.
  SlotIndex allocate(ContentIndex content, DefId def);
  /// Frees slots that nothing else links to. They are given out again lowest first, so that a scene which
  /// takes the place of another is packed too.
  void release(std::span<const SlotIndex> slots);

  /// Makes the slot stand for another definition, from which it must then be filled.
  void redefine(SlotIndex slot, std::shared_ptr<PlacedFile> placed, DefId def);

  // Contents

  const SlotContent& content(SlotIndex slot) const { return contents_[contentOf_[slot]]; }
  ContentIndex contentIndex(SlotIndex slot) const { return contentOf_[slot]; }
  /// The slot's content, to change; it is copied first if it is shared. The reference stays valid.
  SlotContent& ownContent(SlotIndex slot);
  /// An unfilled content, with one hold on it.
  ContentIndex newContent(std::shared_ptr<PlacedFile> placed);
  /// Only a content with no instance may be held more than once.
  ContentIndex holdContent(ContentIndex content) {
    ++contents_[content].users;
    return content;
  }
  void dropContent(ContentIndex content);
  Instance* instance(SlotIndex slot) const { return content(slot).instance.get(); }
  PlacedFile& placed(SlotIndex slot) const { return *content(slot).placed; }

  /// Null when the slot has none.
  SlotExtra* extra(SlotIndex slot) const {
    return slots_[slot].extra != 0 ? &extras_[slots_[slot].extra] : nullptr;
  }
  SlotExtra& makeExtra(SlotIndex slot) {
    if (slots_[slot].extra == 0) slots_[slot].extra = extras_.take();
    return extras_[slots_[slot].extra];
  }

  // Nodes. WorldState has the same calls for other layers, and describes them.

  NodeRef find(NodeId node) const {
    if (node.slot >= heads.size() || heads[node.slot].generation != node.generation || !node) return {};
    return node.part == 0 ? NodeRef{node.slot} : findPart(node);
  }
  PartIndex partIndex(SlotIndex slot, PartId part) const {
    if (part == 0) return kInstanceItself;
    const SlotContent& held = content(slot);
    return held.instance ? held.instance->source().indexOf(held.partIds.inTemplate(part)) : kNoPart;
  }
  NodeId id(NodeRef ref) const {
    if (!ref.isPart()) return {ref.slot, heads[ref.slot].generation, 0};
    const SlotContent& held = content(ref.slot);
    return {ref.slot, heads[ref.slot].generation,
            held.partIds.inSlot(held.instance->source().info[ref.part].id)};
  }
  const Part& part(NodeRef ref) const { return (*instance(ref.slot))[ref.part]; }
  NodeView stateOf(NodeRef ref) const {
    if (ref.isPart()) return NodeView::of(part(ref).state);
    const SlotHead& head = heads[ref.slot];
    const SlotContent& held = content(ref.slot);
    return {held.fields, held.look, head.set, head.on, head.flags, head.written};
  }
  const Transform& local(NodeRef ref) const { return ref.isPart() ? part(ref).local : locals[ref.slot]; }
  DVec3 exactPosition(NodeRef ref) const {
    return isFar(local(ref).position) ? farPosition(ref) : DVec3(local(ref).position);
  }
  /// Where the slot is in the world, as of `worlds`.
  DVec3 exactPlace(SlotIndex slot) const {
    return isFar(worlds[slot].position()) ? farWorlds[slot] : DVec3(worlds[slot].position());
  }

  // Links between slots

  /// The part of its parent slot that a slot stands under; 0 for the parent itself.
  PartId parentPart(SlotIndex slot) const { return heads[slot].underPart ? extra(slot)->parentPart : 0; }
  /// Whether it is the top of a generator's output.
  bool isOutputTop(SlotIndex slot) const {
    return slots_[slot].extra != 0 && !extra(slot)->generator.empty();
  }
  /// The slots below a node, empty if there are none.
  ChildList children(NodeRef parent, bool generated) const;
  /// Calls `visit` for each slot directly below this one or below one of its parts.
  template <class Visit>
  void forEachChild(SlotIndex slot, Visit visit) const {
    const auto visitList = [&](ChildList list) {
      for (SlotIndex child = list.first; child != 0; child = slots_[child].next) visit(child);
    };
    visitList(slots_[slot].children);
    if (slots_[slot].extra == 0) return;
    for (const auto& entry : extra(slot)->attached) visitList(entry.second);
  }
  /// Puts a slot after a sibling, or with 0 first.
  void link(SlotIndex slot, NodeRef parent, SlotIndex after);
  void unlink(SlotIndex slot);
  /// Sets SlotHead::packed from the slot's children. Linking and unlinking only ever clear it.
  void measurePacking(SlotIndex slot);

  // Moves

  /// Marks these bits of Fields::kTransform as written and the node as moved, and gives its transform to
  /// change.
  Transform& writeTransform(NodeRef ref, std::uint16_t bits) {
    if (ref.isPart()) return writePartTransform(ref, bits);
    heads[ref.slot].written |= bits;
    markMoved(ref.slot);
    return locals[ref.slot];
  }
  /// The same for the position, which it also sets.
  void writePosition(NodeRef ref, DVec3 position);
  /// Notes the digits of a far position that `locals` has been given.
  void keepFarLocal(SlotIndex slot, DVec3 position);
  void markMoved(SlotIndex slot) {
    SlotHead& head = heads[slot];
    if (!head.queued) moved.push_back(slot);
    head.queued = true;
    head.stale = true;
  }

 private:
  void leavePlacedFile(SlotIndex slot);
  NodeRef findPart(NodeId node) const;
  DVec3 farPosition(NodeRef ref) const;
  Transform& writePartTransform(NodeRef ref, std::uint16_t bits);
  ChildList& listOf(SlotIndex slot);
  void number(SlotIndex slot);
  void unpack(SlotIndex slot);

  std::vector<Slot> slots_;
  std::vector<ContentIndex> contentOf_;
  StableTable<SlotContent> contents_;
  StableTable<SlotExtra> extras_;
  std::vector<SlotIndex> free_;
  std::uint32_t lastGeneration_ = 0;
};

}  // namespace diorama
