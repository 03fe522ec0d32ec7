/// Makes the meshes of skinned and morphed parts follow their joints and weights.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "compose/template.hpp"

namespace diorama {

/// What clips have done to one Rig of one Instance.
struct Pose {
  /// One value that some channel drives.
  struct Track {
    int node = 0;
    ChannelTarget target = ChannelTarget::Position;
    /// Its numbers in `rest`.
    std::size_t offset = 0;
    std::size_t width = 0;
  };

  std::vector<const Clip*> clips;
  std::vector<Track> tracks;
  /// For each clip and each of its channels, the index of the track.
  std::vector<std::vector<std::size_t>> trackOfChannel;
  /// What the tracks held before.
  std::vector<float> rest;
  /// By model node, where they are not the model's.
  std::map<int, std::vector<float>> weights;
};

/// By Rig::owner.
struct Poses : std::map<PartIndex, Pose> {};

/// Fills in Template::rigs. In a model's own template it also gives the meshes their rest pose.
void findRigs(Template& result);
/// The rig of a model node, or with kInstanceItself of a model's own template; null when it has none.
const Rig* rigOf(const Template& source, PartIndex owner);

/// Deforms the meshes that depend on the parts at and below `moved`, which may come in any order
/// and must have current matrices. Returns the parts with a new look.
std::vector<PartIndex> deformParts(Instance& instance, std::span<const PartIndex> moved);

}  // namespace diorama
