/// Recognises the nodes that one side's `partition` moved out of a file.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "edit/addresses/cell_places.hpp"
#include "edit/merge/plan.hpp"

namespace diorama::merging {

class Branches;

/// A node of the base, in the cell that one side has put it in.
struct NodeInCell {
  std::shared_ptr<const CellRoute> route;
  DefId def = kNoDef;

  const Document& file() const { return *route->file; }
  CellPlace place() const { return route->placeOf(def); }
};

/// By the node's id in the base.
using MovedToCells = std::map<DefId, NodeInCell>;

/// `base` and `later` are two versions of the file at `path`, and `heirs` maps the ids of the first to those
/// of the second. It reads only the cells that the side has changed.
MovedToCells findMovedToCells(Branches& branches, Side side, const std::string& path, const Document& base,
                              const Document& later, const std::vector<DefId>& heirs);

}  // namespace diorama::merging
