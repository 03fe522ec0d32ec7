/// The objects of registered component types, one pool for each type.
#pragma once

#include <diorama/components.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "document/fields.hpp"
#include "world/referrer_index.hpp"

namespace diorama {

struct WorldState;
struct NodeRef;

/// A slot's note of one component of itself or of a part.
struct ComponentLink {
  std::uint32_t part = 0;
  std::uint32_t type = 0;
  std::uint32_t entry = 0;
};

struct ComponentEntry {
  NodeId node;
  /// It never moves, and lasts until the World::update after its removal.
  void* data = nullptr;
  /// The fields that it was filled from, and what their references led to.
  std::shared_ptr<const Fields> source;
  std::vector<NodeId> targets;
  /// The ComponentStore::removals at which it last held no reference to a removed node.
  std::uint64_t scrubbedAt = 0;
  /// Whether code may have changed it.
  bool modified = false;
  /// True from the call of `added` to that of `removing`.
  bool attached = false;
};

struct ComponentPool {
  std::shared_ptr<const ComponentType> type;
  /// Dense: a removal moves the last entry into the gap.
  std::vector<ComponentEntry> entries;
  bool holdsNodes = false;
  /// Whether code may have changed any entry.
  bool allModified = false;

  std::vector<std::shared_ptr<void>> chunks;
  std::vector<void*> spare;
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

  /// Hears of each new object, once the call that made it has left the world whole and its references
  /// are resolved. Both hooks may change the world.
  std::function<void(std::uint32_t type, NodeId node, void* data)> added;
  /// Hears once of each object that goes. After World::remove, unload and World::erase it is called
  /// first, with the node still there; after an edit the node may be gone. When a type is registered
  /// again, its old objects are removed and new ones added.
  std::function<void(std::uint32_t type, NodeId node, void* data)> removing;

  /// Whether a type has hooks that a game calls. Empty in a world that no game runs.
  std::function<bool(const std::string& type)> hasHooks;

  struct Event {
    std::shared_ptr<const ComponentType> type;
    NodeId node;
    void* data = nullptr;
  };
  /// The slots whose components must be made to match their fields.
  std::vector<NodeId> stale;
  std::vector<Event> toAnnounceAdded;
  std::vector<Event> toAnnounceRemoved;
  std::vector<Event> retired;
  std::uint64_t registryVersion = 0;
  /// Built by the first edit that changes a key, and dropped when it has grown past `referrersLimit`, since
  /// by then most of it is out of date.
  std::optional<ReferrerIndex> referrers;
  std::size_t referrersLimit = 0;
};

/// Null when the node lacks one. References to removed nodes are made null first.
ComponentEntry* findComponent(WorldState& world, NodeId node, std::uint32_t type);
/// Makes the component's references to removed nodes null. It costs nothing if no node was removed.
void scrubComponent(WorldState& world, const ComponentPool& pool, ComponentEntry& entry);
/// Notes that code may have changed every component of a type, as an aspect's update does.
void touchComponents(WorldState& world, std::uint32_t type);

// For the world's own use.

/// Takes up new types, matches the components of stale slots to their fields, and calls the hooks.
void flushComponents(WorldState& world);
/// The same matching for one node, at once; the hooks wait for the next flush.
void matchComponents(WorldState& world, NodeRef node);
/// Looks every reference up again.
void rebindComponents(WorldState& world);
/// The same for those that have one of these keys in their address.
void rebindComponents(WorldState& world, std::span<const std::string_view> keys);
/// How many components may hold a reference.
std::size_t countReferrers(const WorldState& world);
/// Calls `removing` for the components at and below a node, or for its one of a type.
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
