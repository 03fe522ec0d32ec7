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

/// The versions of a merge. The result is built in the host's document, and takes changes from the guest's.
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
  /// Whether the addresses of renamed parts were already rewritten against each side's own prefabs.
  bool partsRespelt = false;
  std::vector<Conflict> conflicts{};

  Document& operator[](Side side) const { return *documents[side]; }
  std::string_view nameOf(Side side) const { return side == ours ? "ours" : "theirs"; }
  void conflict(Conflict::Kind kind, std::string address, std::string field, std::string cause,
                BySide<std::optional<Value>> values);
};

/// One node, matched across the three versions, and what the merge decides for it.
struct MatchedNode {
  BySide<DefId> ids{kNoDef, kNoDef, kNoDef};
  std::string_view key;
  /// The parent's index in Plan::nodes.
  std::uint32_t parent = 0;
  bool exists = true;
  /// The side whose parent, holder and sibling order the node gets.
  Side placedBy = kHost;
  /// Set when the parent from that side is gone; the node then goes last under the nearest remaining
  /// ancestor.
  bool orphan = false;
  /// Set when one side removed a child that the other side still needs.
  bool childDisputed = false;
  /// Set on that child.
  bool disputed = false;

  bool in(Side side) const { return ids[side] != kNoDef; }
};

/// An override in a choice of a variant set, in one version.
struct ChoiceOverride {
  FieldPath at;
  /// The index in Plan::nodes of the node that it names, or whose part it names; kNoDef for none.
  std::uint32_t node = kNoDef;
  /// The part's canonical address; "" for the node itself.
  std::string part{};
  /// It is the same in all versions for one target in one choice, however the address is spelt.
  std::string identity{};
  /// Whether this side added it, changed a field of it or gave it a child.
  bool edited = false;
  /// Set when the merge will not have its choice.
  bool dropped = false;
};

/// A variant set, a choice or a parameter that one side removed and the other has.
struct Removal {
  FieldPath path;
  bool stays = false;
};

struct Plan {
  /// The file itself comes first, and each node of the base is at the index of its id.
  std::vector<MatchedNode> nodes;
  /// For each side, maps a node id to an index of `nodes`.
  BySide<std::vector<std::uint32_t>> indexes;
  /// For each side, by node id: whether that side added, moved or reordered the node.
  BySide<std::vector<bool>> placed;
  /// For each side, as in FileFields::choiceOverrides.
  BySide<std::vector<ChoiceOverride>> choiceOverrides;
  std::vector<Removal> removals;

  MatchedNode& of(Side side, DefId id) { return nodes[indexes[side][id]]; }
  const MatchedNode& of(Side side, DefId id) const { return nodes[indexes[side][id]]; }
};

Result<Plan> planMerge(Merge& merge);
/// The step of `planMerge` that decides parents and sibling order.
void planPlaces(Merge& merge, Plan& plan);
/// The step of `planMerge` that reports conflicts over parts which one side removed or replaced, and undoes
/// each such change that loses.
Result<> weighRemovedParts(Merge& merge, Plan& plan);
/// The step of `planMerge` that fills Plan::choiceOverrides, once the nodes have their keys.
void traceChoiceOverrides(const Merge& merge, Plan& plan);

/// The step of `planMerge` that fills Plan::removals, and reports the conflicts among them.
void weighRemovedChoices(Merge& merge, Plan& plan);

/// Respells the overrides in choices, so that each target has the same address in all versions.
void alignChoiceOverrides(const Merge& merge, const Plan& plan);

/// After `applyPlan`, changes the versions so that merging their fields carries out Plan::removals.
Result<> settleRemovals(const Merge& merge, const Plan& plan);

/// Whether a version is a variant whose base has this parameter, or cannot be read.
bool inheritsParameter(const Merge& merge, Side side, const std::string& name);

/// Adds, moves, renames and removes the host's nodes as planned, and stores the added nodes' ids in the plan.
Result<> applyPlan(const Merge& merge, Plan& plan);

/// Whether the node has the same parent and holder on both sides.
bool samePlace(const Merge& merge, const Plan& plan, const MatchedNode& node, Side a, Side b);

}  // namespace diorama::merging
