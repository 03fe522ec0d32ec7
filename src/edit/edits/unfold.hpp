/// Turns parts of an instance into definitions of their own, with their overrides folded in.
#pragma once

#include <diorama/components.hpp>
#include <map>
#include <optional>

#include "edit/file_view.hpp"

namespace diorama {

/// What all the layers say of a part, without `overrides`. Here and below, paths and references are
/// written from the view's file.
Value foldedFields(const FileView& view, Target part);
/// The same with these in place of the overrides that the view's own file has for the part.
Value foldedFields(const FileView& view, Target part, std::vector<Value> overrides);

/// The parts of a prefab or model node that loaded, with the file's overrides laid over them.
Instance instanceOf(const FileView& view, DefId def);

/// A place among unfolded nodes: one of them, or a part of one.
struct UnfoldedPlace {
  std::size_t node = 0;
  /// The address of the part from that node; "" for the node itself.
  std::string part;
};

struct UnfoldedNode {
  PartIndex index = 0;
  /// The key that it had in its prefab.
  std::string key;
  /// Nothing at the top.
  std::optional<UnfoldedPlace> parent;
  /// Without `children`. A prefab or model node stays one, with a single override for each target.
  Value fields;
};

class Unfolding {
 public:
  /// A part and those below it. It must not be inside a model. Removed parts
  /// are left out, and so are the nodes that the view's file adds. `types` is for `hideLostFields`.
  Unfolding(const FileView& view, Target root, const ComponentRegistry& types);

  /// Parents first.
  const std::vector<UnfoldedNode>& nodes() const { return nodes_; }
  /// Nothing for a part that was not unfolded.
  std::optional<UnfoldedPlace> placeOf(PartIndex index) const;

 private:
  const Template& source_;
  std::vector<UnfoldedNode> nodes_;
  std::map<PartIndex, std::size_t> nodeOf_;
};

}  // namespace diorama
