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
  /// The side that made it.
  Side side = kHost;
  /// The node that it was made on, in the base and in that side.
  DefId inBase = kNoDef;
  DefId inSide = kNoDef;
  bool isExtraction = false;
  /// For an extraction: the base's nodes that went into the prefab, and their keys there. `inBase` itself is
  /// listed if its source went.
  std::map<DefId, std::string> extracted{};
  /// Whether the node's own children went under its source, as the points of a route do.
  bool childrenUnderSource = false;
  /// For an unpacking: the keys of the prefab's nodes, and the side's nodes that were made of them.
  std::map<std::string, DefId, std::less<>> unpacked{};

  /// Where the side has this node or part of the base; nothing when that is not known.
  std::optional<NodeOrPart> destination(const NodeOrPart& origin) const;
};

/// What the side did to the base's node `id`, if it did either. `match` and `heirs` pair their nodes.
std::optional<Refactoring> recogniseRefactoring(Branches& branches, const BySide<Document*>& documents,
                                                Side side, DefId id, const std::vector<DefId>& match,
                                                const std::vector<DefId>& heirs);

/// Carries each side's edits over to the nodes that the other extracted or unpacked, and leaves the three
/// documents so that a merge of their texts sees no dispute there. What cannot be carried over is left as it
/// is, and becomes a conflict. After a failure the documents are of no use.
Result<> followRefactorings(Branches& branches, const BySide<Document*>& documents);

}  // namespace diorama::merging
