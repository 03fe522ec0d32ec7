/// What a save must say of the nodes that code removed, beyond the writes to the nodes that are there.
#pragma once

#include <string>
#include <vector>

#include "world/sync.hpp"

namespace diorama {

/// A part that code removed, and that its instance lacks with the arguments that it has now.
struct AbsentRemoval {
  SlotIndex slot = 0;
  /// From the instance.
  std::string address;
};
std::vector<AbsentRemoval> absentRemovals(const WorldState& world, SceneId scene);
/// Call it once the scene's file has overrides that remove them.
void forgetAbsentRemovals(WorldState& world, SceneId scene);

/// The fields of components and `make.args` in which the files refer to a node that code removed, with null
/// in its place.
std::vector<NodeWrites> fieldsWithoutRemovedNodes(WorldState& world, SceneId scene);

}  // namespace diorama
