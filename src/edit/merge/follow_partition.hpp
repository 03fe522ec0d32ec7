/// Carries one side's changes to the nodes that the other side's `partition` moved into cells.
#pragma once

#include <diorama/merge.hpp>
#include <vector>

#include "edit/merge/branches.hpp"
#include "edit/merge/cell_edits.hpp"

namespace diorama::merging {

/// What following a partition leaves for the merge to report.
struct FollowedPartition {
  std::vector<Conflict> conflicts;
  Diagnostics warnings;
  CellEdits cells;
};

/// Whether the side has moved any node of the base into a cell.
bool movedNodesToCells(Branches& branches, const BySide<Document*>& documents, Side side);

/// Rewrites the base and the other side as if they had the cells of `mover`, with the other side's changes as
/// overrides on them. `winner` decides the conflicts. After a failure the documents must be discarded.
Result<> followPartition(Branches& branches, const BySide<Document*>& documents, Side mover, Side winner,
                         FollowedPartition& followed);

}  // namespace diorama::merging
