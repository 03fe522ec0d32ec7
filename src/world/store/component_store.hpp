/// The objects of registered component types, one pool for each type.
#pragma once

#include <array>
#include <diorama/components.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/paged_array.hpp"
#include "world/components.hpp"
#include "world/store/referrer_index.hpp"
#include "world/store/slot_table.hpp"

namespace diorama {

struct ComponentEntry {
  NodeId node;
  /// It never moves, and lasts until the World::update after its removal.
  void* data = nullptr;
  /// The fields that it was filled from, and what their references led to.
  std::shared_ptr<const RareFields> source;
  std::vector<NodeId> targets;
  /// The ComponentStore::removals at which it last held no reference to a removed node.
  std::uint64_t scrubbedAt = 0;
  /// As ComponentRef::number.
  std::uint32_t number = 0;
  /// Whether code may have changed it.
  bool modified = false;
  /// True from the call of WorldListener::componentAdded to that of componentRemoving.
  bool attached = false;
};

/// For each slot that has one, a place in ComponentPool::entries. Pages are made as they are needed.
class EntryIndex {
 public:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  std::uint32_t find(SlotIndex slot) const {
    return slot / kPageSize < pages_.size() && pages_[slot / kPageSize]
               ? (*pages_[slot / kPageSize])[slot % kPageSize]
               : kNone;
  }
  void set(SlotIndex slot, std::uint32_t entry) {
    if (slot / kPageSize >= pages_.size()) pages_.resize(slot / kPageSize + 1);
    std::unique_ptr<Page>& page = pages_[slot / kPageSize];
    if (!page) (page = std::make_unique<Page>())->fill(kNone);
    (*page)[slot % kPageSize] = entry;
  }

 private:
  static constexpr std::uint32_t kPageSize = 256;
  using Page = std::array<std::uint32_t, kPageSize>;

  std::vector<std::unique_ptr<Page>> pages_;
};

struct ComponentPool {
  std::shared_ptr<const ComponentType> type;
  /// Dense: a removal moves the last entry into the gap.
  PagedArray<ComponentEntry> entries;
  /// Finds the entries of slots. Those of parts are in SlotExtra::partComponents.
  EntryIndex entryOfSlot;
  bool holdsNodes = false;
  /// Whether code may have changed any entry.
  bool allModified = false;

  /// What adding the type made of one slot's rare fields and component writes. The next slot that had the
  /// same shares the result.
  struct Addition {
    std::shared_ptr<const RareFields> rareBefore, rareAfter;
    std::shared_ptr<const Value> writesBefore, writesAfter;
  };
  Addition lastAddition;

  std::vector<std::shared_ptr<void>> chunks;
  /// Memory for an object, and the ComponentRef::number that goes with it.
  std::vector<std::pair<void*, std::uint32_t>> spare;
  std::uint32_t numbersUsed = 0;
};

class ComponentStore {
 public:
  ComponentStore() = default;
  ComponentStore(const ComponentStore&) = delete;
  ComponentStore& operator=(const ComponentStore&) = delete;
  ~ComponentStore();

  /// By ComponentType::id.
  std::vector<ComponentPool> pools;
  /// Rises whenever a node is removed.
  std::uint64_t removals = 0;

  struct Retired {
    std::shared_ptr<const ComponentType> type;
    ComponentRef component;
  };
  /// The slots whose components must be made to match their fields.
  std::vector<NodeId> stale;
  std::vector<ComponentRef> toAnnounceAdded;
  std::vector<ComponentRef> toAnnounceRemoved;
  std::vector<Retired> retired;
  std::uint64_t registryVersion = 0;
  /// While it is set, the listeners hear of nothing; they do at the first flush afterwards.
  bool isQuiet = false;
  /// Built by the first edit that changes a key, and dropped when it has grown past `referrersLimit`, since
  /// by then most of it is out of date.
  std::optional<ReferrerIndex> referrers;
  std::size_t referrersLimit = 0;
};

/// Null when the node lacks one. References to removed nodes are made null first.
ComponentEntry* findComponent(WorldState& world, NodeId node, std::uint32_t type);
/// Makes the component's references to removed nodes null. It costs nothing if no node was removed.
void scrubComponent(WorldState& world, const ComponentPool& pool, ComponentEntry& entry);

/// Calls `visit(ComponentLink)` for each object of a slot and then of its parts, by part and type.
template <class Visit>
void forEachLink(const WorldState& world, SlotIndex slot, Visit visit) {
  const std::vector<ComponentPool>& pools = world.components.pools;
  for (std::uint32_t type = 0; world.slots.heads[slot].hasComponents && type < pools.size(); ++type) {
    const std::uint32_t entry = pools[type].entryOfSlot.find(slot);
    if (entry != EntryIndex::kNone) visit(ComponentLink{0, type, entry});
  }
  if (const SlotExtra* extra = world.slots.extra(slot)) {
    for (const ComponentLink& link : extra->partComponents) visit(link);
  }
}

/// Makes an object with default fields for a node that has none of the type. Listeners hear of it at the next
/// flush.
ComponentEntry& createComponent(WorldState& world, ComponentPool& pool, NodeId node);
/// Gives one part the objects that its fields ask for, at once. Listeners hear of it at the next flush.
void matchComponents(WorldState& world, NodeRef node);
/// Looks every reference up again.
void rebindComponents(WorldState& world);
/// The same for those that have one of these keys in their address.
void rebindComponents(WorldState& world, std::span<const std::string_view> keys);
/// How many components may hold a reference.
std::size_t countReferrers(const WorldState& world);

/// Tells the listeners of the removal of the components at and below a node, or for its one of a type.
void announceRemoval(WorldState& world, NodeId root, const ComponentType* only = nullptr);
void retireComponents(WorldState& world, std::uint32_t slot);
void freeRetiredComponents(WorldState& world);
/// A default object of a C++ type, on which to try what its members make of a value; null for a dynamic type.
std::shared_ptr<void> probeOf(const ComponentType& type);
/// The fields whose values code has changed, as an object. Of a struct it holds what `changeOf` gives.
Value changedFields(WorldState& world, const ComponentPool& pool, ComponentEntry& entry, bool withTransient);
/// Gives a field or an inner field, or with an empty path every field, the value that the files give it.
void resetComponent(WorldState& world, const ComponentPool& pool, ComponentEntry& entry,
                    std::span<const std::string> path);

}  // namespace diorama
