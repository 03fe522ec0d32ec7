/// Writes a scene's animations.
#pragma once

#include <set>
#include <span>

#include "assimp/meshes.hpp"

namespace diorama::model_import {

/// `drawings` has an entry for each part. Returns the parts that a clip moves.
std::set<std::size_t> writeClips(Job& job, std::span<const Drawing> drawings);

}  // namespace diorama::model_import
