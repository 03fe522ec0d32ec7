/// Turns parts of an instance into definitions of their own, with their overrides folded in.
#pragma once

#include <diorama/components.hpp>
#include <map>
#include <optional>

#include "edit/file_view.hpp"

namespace diorama {

/// All the layers of a node or a part merged, from its prefab's root to the chosen variants, without the
/// `overrides` key. `own` stands in for the file's text: the node's own fields, or the overrides of the part.
/// Everywhere in this header, paths and references are spelt as the view's file would write them, and
/// computed values have their results unless they depend on that file's parameters.
Value foldedFields(const FileView& view, Target target, std::vector<Value> own);

/// Composes a prefab or model node with the file's overrides. The node's file must have loaded.
Instance instanceOf(const FileView& view, DefId def);

/// A Target that can be sorted.
using TargetKey = std::pair<DefId, PartIndex>;
inline TargetKey keyOf(Target target) { return {target.def, target.part}; }

/// The new parent of each node or part that a file's own `parent` overrides move. The top level is kFileDef.
using FileMoves = std::map<TargetKey, Target>;
FileMoves movesOf(const FileView& view, bool withChoices = true);

/// One of the unfolded nodes, or a part of one.
struct UnfoldedPlace {
  std::size_t node = 0;
  /// The address of the part from that node; "" for the node itself.
  std::string part;
};

struct UnfoldedNode {
  PartIndex index = 0;
  /// The key that it had in its prefab.
  std::string key;
  /// Nothing for the first node. It may be a part of a later one, if that part was moved.
  std::optional<UnfoldedPlace> parent;
  /// The node's fields without `children`. An inner instance stays an instance, with one override for each
  /// part.
  Value fields;
};

class Unfolding {
 public:
  /// Unfolds a part and the parts below it. Removed parts are left out, as are those that the view's file
  /// `moves` and the nodes that it adds. `types` is passed to `hideLostFields`.
  Unfolding(const FileView& view, Target root, const FileMoves& moves, const ComponentRegistry& types);

  /// The unfolded nodes, depth first. One that is a part of a model has no fields, and cannot stand alone.
  const std::vector<UnfoldedNode>& nodes() const { return nodes_; }
  /// The folded layers whose files have another version of the format than the view's.
  const std::vector<Layer>& otherVersions() const { return otherVersions_; }
  /// Where a part went; nothing if it was not unfolded.
  std::optional<UnfoldedPlace> placeOf(PartIndex index) const;

 private:
  const Template& source_;
  std::vector<UnfoldedNode> nodes_;
  std::map<PartIndex, std::size_t> nodeOf_;
  std::vector<Layer> otherVersions_;
};

}  // namespace diorama
