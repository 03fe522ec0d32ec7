/// What one side has written for the nodes in its cells, as its scene would spell that.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "edit/merge/moved_to_cells.hpp"
#include "edit/merge/part_values.hpp"

namespace diorama::merging {

/// `address` with the address of one of its parts after it; that may be "".
std::string addressBelow(const std::string& address, std::string_view part);

class CellValues {
 public:
  /// `addresses` are those of the side that has this scene.
  CellValues(Addresses& addresses, const Document& scene) : addresses_(addresses), scene_(scene) {}

  /// The node's definition with all its overrides laid over it.
  PartValues of(const NodeInCell& node);
  /// The overrides in the node's definition.
  PartOverrides ownOverrides(const NodeInCell& node) const;
  const PartOverrides& overridesOn(const CellRoute::Step& cell);
  /// The overrides of the node and of its parts that the cells on its route have, weakest first.
  using Visitor =
      std::function<void(const CellRoute::Step& cell, const std::string& part, const PartOverride&)>;
  void forEachOverrideOf(const NodeInCell& node, const Visitor& visit);

 private:
  Value seenFromScene(const Document& file, DefId def, const std::string& prefix) const;

  Addresses& addresses_;
  const Document& scene_;
  std::map<std::pair<const Document*, DefId>, PartOverrides> overrides_;
};

}  // namespace diorama::merging
