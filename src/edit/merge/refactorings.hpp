/// Recognises an `extract` or an `unpack` that one side made, and tells where each node and part has gone.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "edit/merge/branches.hpp"

namespace diorama::merging {

/// A node of one version, or one of its parts by its canonical address.
struct NodeOrPart {
  DefId node = kNoDef;
  std::string part{};

  auto operator<=>(const NodeOrPart&) const = default;
};

struct Refactoring {
  /// The side that made the refactoring.
  Side side = kHost;
  /// The node that was extracted or unpacked, in the base and in that side.
  DefId inBase = kNoDef;
  DefId inSide = kNoDef;
  bool isExtraction = false;
  /// For an extraction: the base's nodes that moved into the prefab, and their keys there. It includes
  /// `inBase` itself if that node's source moved, with the key "" if it became the root.
  std::map<DefId, std::string> extracted{};
  /// Whether the node's children moved under its source node, as the waypoints of a FollowPath do.
  bool childrenUnderSource = false;
  /// For an unpacking: maps each key of the prefab to the side's node that was made from it.
  std::map<std::string, DefId, std::less<>> unpacked{};

  /// The prefab that was made or unpacked.
  const Document* prefab = nullptr;
  /// Whether the node itself became that prefab's root, or was made from it.
  bool throughRoot = false;

  /// Whether this field of the node itself moved into the prefab or out of it.
  bool carries(const std::string& field) const;
  /// Where the side has this node or part of the base; nothing when that is not known.
  std::optional<NodeOrPart> destination(const NodeOrPart& origin) const;
};

/// Detects whether the side extracted or unpacked the base's node `id`. `match` and `heirs` map node ids
/// between the side and the base.
std::optional<Refactoring> recogniseRefactoring(Branches& branches, const BySide<Document*>& documents,
                                                Side side, DefId id, const std::vector<DefId>& match,
                                                const std::vector<DefId>& heirs);

/// Moves each side's edits onto the nodes that the other side extracted or unpacked, and rewrites the three
/// documents so that the text merge finds no conflict there. Edits that cannot be moved stay, and become
/// conflicts. After a failure the documents must be discarded.
Result<> followRefactorings(Branches& branches, const BySide<Document*>& documents);

}  // namespace diorama::merging
