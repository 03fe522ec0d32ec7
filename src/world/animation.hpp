/// Clips, for Diorama's own layers.
#pragma once

#include <diorama/animation.hpp>

#include "world/state.hpp"

namespace diorama {

/// What a clip does to a value that a run-time write has set.
enum class WrittenValues : std::uint8_t { Keep, Replace };

/// The model of a `model` node; null for another node, and when the file did not load.
const Model* modelOf(const WorldState& world, NodeRef node);
/// The clip of a `model` node that ClipLayer::clip would name, or `unknown-clip`.
Result<const Clip*> requireClip(const World& world, NodeId model, std::string_view name);

struct ClipMoment {
  const Clip* clip = nullptr;
  float time = 0;
  float weight = 1;
};

/// As showClips, for clips of this node's model. The meshes follow when the world settles.
void poseModel(WorldState& world, NodeRef model, std::span<const ClipMoment> layers, WrittenValues written);

}  // namespace diorama
