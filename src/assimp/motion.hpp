/// A part's poses over a clip, from assimp's channels for the nodes of its chain.
#pragma once

#include <assimp/anim.h>

#include <map>
#include <string_view>
#include <vector>

#include "assimp/hierarchy.hpp"
#include "assimp/space.hpp"

namespace diorama::model_import {

/// By the name of the node that each moves.
using NodeChannels = std::map<std::string_view, const aiNodeAnim*>;

/// In the file's own axes and unit.
struct Motion {
  /// Ascending, in assimp's ticks.
  std::vector<double> ticks;
  std::vector<Pose> poses;
};

Motion motionOf(const Part& part, const NodeChannels& channels, double ticksPerSecond);

}  // namespace diorama::model_import
