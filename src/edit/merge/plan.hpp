/// What a merge decides about nodes: which exist, under which key, and where.
#pragma once

#include <array>
#include <cstdint>
#include <diorama/merge.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "document/document.hpp"
#include "edit/merge/version_addresses.hpp"

namespace diorama::merging {

/// The merge is made in the host's document, and takes changes from the guest's.
enum Side : std::uint8_t { kBase, kHost, kGuest };
inline constexpr std::array kSides{kBase, kHost, kGuest};
inline Side opposite(Side side) { return side == kHost ? kGuest : kHost; }

template <class T>
using BySide = std::array<T, 3>;

/// One run of a merge, in which one side wins every conflict.
struct Merge {
  BySide<Document*> documents{};
  Side ours = kHost;
  Side winner = kHost;
  Addresses* addresses = nullptr;
  /// Whether the addresses of renamed parts were respelt by each side's own prefabs.
  bool partsRespelt = false;
  std::vector<Conflict> conflicts{};

  Document& operator[](Side side) const { return *documents[side]; }
  std::string_view nameOf(Side side) const { return side == ours ? "ours" : "theirs"; }
  void conflict(Conflict::Kind kind, std::string address, std::string field, std::string cause,
                BySide<std::optional<Value>> values);
};

/// One node across the versions.
struct MatchedNode {
  BySide<DefId> ids{kNoDef, kNoDef, kNoDef};
  std::string_view key;
  /// The index of the parent's lineage.
  std::uint32_t parent = 0;
  bool exists = true;
  /// Whose parent and holder it takes, and whose place among its siblings.
  Side placedBy = kHost;
  /// The parent that this side gave it is gone, so it goes to the end of the next one above.
  bool orphan = false;
  /// One side removed a child of it that the other still wants.
  bool childDisputed = false;

  bool in(Side side) const { return ids[side] != kNoDef; }
};

struct Plan {
  /// The file comes first, and the base's nodes have their ids as indexes.
  std::vector<MatchedNode> nodes;
  /// From an id of each side to an index of `nodes`.
  BySide<std::vector<std::uint32_t>> indexes;
  /// By id: the nodes that each side added, moved or reordered.
  BySide<std::vector<bool>> placed;

  MatchedNode& of(Side side, DefId id) { return nodes[indexes[side][id]]; }
  const MatchedNode& of(Side side, DefId id) const { return nodes[indexes[side][id]]; }
};

Result<Plan> planMerge(Merge& merge);
/// The part of planMerge that settles parents and order.
void planPlaces(Merge& merge, Plan& plan);
/// The part that lists the conflicts over parts that one side removed or replaced, and takes back each such
/// change that loses.
Result<> weighRemovedParts(Merge& merge, Plan& plan);
/// Adds, moves, renames and removes the host's nodes. The plan learns the ids of the added ones.
Result<> applyPlan(const Merge& merge, Plan& plan);

/// Whether the node has the same parent and holder on both sides.
bool samePlace(const Merge& merge, const Plan& plan, const MatchedNode& node, Side a, Side b);

}  // namespace diorama::merging
