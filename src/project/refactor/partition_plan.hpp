/// Which nodes of a scene `partition` moves, and to which squares of the ground.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <vector>

#include "project/refactor/project_draft.hpp"

namespace diorama {

/// A square of the world's grid, among the children of one node. A cell stays under the parent of its nodes,
/// so that they inherit what they did.
struct Tile {
  DefId parent = kFileDef;
  std::int64_t x = 0;
  std::int64_t z = 0;

  auto operator<=>(const Tile&) const = default;
};

struct PlannedCell {
  /// The cell that an earlier run made; kNoDef for a new one.
  DefId existing = kNoDef;
  /// The cell's position, in its parent's space.
  DVec3 position{0};
  /// The nodes that move, each with all below it, in the order of the text.
  std::vector<DefId> nodes;
};

/// Warns of the nodes that stay, and of those that will play differently. `folder` is where the files of the
/// scene's cells lie, and `open` is the caller's, whose world knows the generators and the C++ types.
Result<std::map<Tile, PlannedCell>> planPartition(ProjectDraft& draft, const FileView& scene, double size,
                                                  const std::string& folder, Scene open);

}  // namespace diorama
