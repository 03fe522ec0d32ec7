/// What a world's storage knows of its cells. world/stream decides when they come and go.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/listeners.hpp"
#include "world/store/slot_table.hpp"

namespace diorama {

/// A node, by something that outlasts its id when its cell goes.
struct Bookmark {
  /// The slot that it is, or is a part of. A node that a file adds under a cell's part goes with that part,
  /// and is then known by its definition.
  NodeId slot;
  std::weak_ptr<PlacedFile> placed{};
  DefId def = kNoDef;
  /// Its address in that slot; "" for the slot itself.
  std::string part{};
};

/// What code had changed in a node when its cell went. References are in HeldReference.
struct ParkedNode {
  Bookmark node;
  /// As NodeWrites::fields.
  Value writes;
  /// The changed fields of its typed components, by type, with those that are transient.
  Value objects;
  /// The components as its files gave them; may be null.
  std::shared_ptr<const RareFields> source;
  /// Whether the node is the cell itself, and these are the components that its prefab's root gives it.
  bool isOfRoot = false;
};

/// A field of a component that code has set, and which refers to a node of an unloaded cell or belongs to
/// one.
struct HeldReference {
  Bookmark holder;
  std::string type;
  std::string field;
  /// In the place of each node stands an id whose `slot` is an index into `targets`.
  Value value;
  std::vector<Bookmark> targets;
};

struct CellStore {
  /// The cells that have their parts.
  std::set<NodeId> loaded;
  /// The slots that were composed since the list of cells was made, and may be or hold a cell.
  std::vector<NodeId> recomposed;
  /// The slots to which, or to whose parts, code may have given nodes as arguments.
  std::set<NodeId> withNodeArguments;
  /// By the slot that is, or holds, the unloaded cell.
  std::map<NodeId, std::vector<ParkedNode>> parked;
  std::vector<HeldReference> held;
  /// A warning for each parked change that found no node to go back to.
  Diagnostics lost;
  /// Called after a cell has come.
  Listeners<> arrivals;
};

}  // namespace diorama
