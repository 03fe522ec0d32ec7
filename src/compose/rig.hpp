/// Makes the meshes of skinned and morphed parts follow their joints and weights.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "compose/template.hpp"

namespace diorama {

/// The animation state that clips have given one Rig of one Instance.
struct Pose {
  /// One value that some channel drives.
  struct Track {
    int node = 0;
    ChannelTarget target = ChannelTarget::Position;
    /// The range of the track's numbers in `rest`.
    std::size_t offset = 0;
    std::size_t width = 0;
  };

  std::vector<const Clip*> clips;
  std::vector<Track> tracks;
  /// For each clip and each of its channels, the index of the track.
  std::vector<std::vector<std::size_t>> trackOfChannel;
  /// The tracks' values from before any clip drove them.
  std::vector<float> rest;
  /// The morph weights that differ from the model's, by model node.
  std::map<int, std::vector<float>> weights;
};

/// The poses of an instance, by Rig::owner.
struct Poses : std::map<PartIndex, Pose> {};

/// Fills in Template::rigs. In a model's own template it also gives the meshes their rest pose.
void findRigs(Template& result);
/// The rig of the model node `owner`, or with kInstanceItself the rig of a model's own template; null if
/// there is none.
const Rig* rigOf(const Template& source, PartIndex owner);

/// Deforms the meshes that depend on the parts at and below `moved`. Those may be in any order, and their
/// matrices must be current. Returns the parts that got a new look.
std::vector<PartIndex> deformParts(Instance& instance, std::span<const PartIndex> moved);

}  // namespace diorama
