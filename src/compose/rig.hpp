/// Makes the looks of a model's parts follow their joints, their morph weights and their materials' factors.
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
    FactorId factor;
    /// The range of the track's numbers in `rest`.
    std::size_t offset = 0;
    std::size_t width = 0;
  };

  /// The template's rig, or one of its own for a model that has nothing to animate by itself.
  std::shared_ptr<const Rig> rig;
  /// Each shares ownership of the model or the list that holds it.
  std::vector<std::shared_ptr<const Clip>> clips;
  std::vector<Track> tracks;
  /// For each clip and each of its channels, the index of the track.
  std::vector<std::vector<std::size_t>> trackOfChannel;
  /// The tracks' values from before any clip drove them.
  std::vector<float> rest;
  /// The morph weights that differ from the model's, by model node.
  std::map<int, std::vector<float>> weights;
  /// The factors of materials that differ from the model's; null when none does.
  std::shared_ptr<const AnimatedFactors> factors;
};

/// The poses of an instance, by Rig::owner.
struct Poses : std::map<PartIndex, Pose> {};

/// Whether it has skins, morph targets or clips.
bool isRigged(const Model& model);
/// Fills in Template::rigs. In a model's own template it also gives the meshes their rest pose.
void findRigs(Template& result);
/// The rig of the model node `owner`, or with kInstanceItself the rig of a model's own template; null if
/// there is none.
const Rig* rigOf(const Template& source, PartIndex owner);

/// The same, but for a model that has no rig in the template it makes one. `owner` must be a model node that
/// has parts.
std::shared_ptr<const Rig> rigToPose(const std::shared_ptr<const Template>& source, PartIndex owner);

/// Deforms the meshes that depend on the parts at and below `moved`. Those may be in any order, and their
/// matrices must be current. Returns the parts that got a new look.
std::vector<PartIndex> deformParts(Instance& instance, std::span<const PartIndex> moved);

}  // namespace diorama
