/// Turns parts of an instance into definitions of their own, with their overrides folded in.
#pragma once

#include <diorama/components.hpp>
#include <map>
#include <optional>

#include "edit/file_view.hpp"

namespace diorama {

/// A part's definition merged with all its overrides, without the `overrides` key. Everywhere in this header,
/// paths and references are spelt as the view's file would write them.
Value foldedFields(const FileView& view, Target part);
/// The part's folded fields, with `overrides` used in place of those that the view's own file has for it.
Value foldedFields(const FileView& view, Target part, std::vector<Value> overrides);

/// Composes a prefab or model node with the file's overrides. The node's file must have loaded.
Instance instanceOf(const FileView& view, DefId def);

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
  /// Nothing for a node at the top of the unfolded tree.
  std::optional<UnfoldedPlace> parent;
  /// The node's fields without `children`. An inner instance stays an instance, with one override for each
  /// part.
  Value fields;
};

class Unfolding {
 public:
  /// Unfolds a part, which must not be inside a model, and the parts below it. Removed parts are left out, as
  /// are the nodes that the view's file adds. `types` is passed to `hideLostFields`.
  Unfolding(const FileView& view, Target root, const ComponentRegistry& types);

  /// The unfolded nodes, parents first.
  const std::vector<UnfoldedNode>& nodes() const { return nodes_; }
  /// Where a part went; nothing if it was not unfolded.
  std::optional<UnfoldedPlace> placeOf(PartIndex index) const;

 private:
  const Template& source_;
  std::vector<UnfoldedNode> nodes_;
  std::map<PartIndex, std::size_t> nodeOf_;
};

}  // namespace diorama
