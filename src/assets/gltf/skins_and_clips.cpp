#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "assets/gltf/accessor.hpp"
#include "assets/gltf/codes.hpp"
#include "assets/gltf/nodes.hpp"

namespace diorama {
namespace {

Skin gltfSkin(const GltfFile& file, const Json& json, const NodeOrder& order) {
  Skin skin;
  for (const Json& joint : json["joints"].items()) skin.joints.push_back(joint.in(order.partOf));
  if (skin.joints.empty()) json.refuse("has no joints");
  skin.inverseBinds.resize(skin.joints.size());
  if (const Json reference = json["inverseBindMatrices"]) {
    const std::vector<Mat4> matrices = Accessor::at(file, reference).read<Mat4>();
    if (matrices.size() < skin.joints.size()) {
      reference.refuse(fmt::format("has {} matrices for {} joints", matrices.size(), skin.joints.size()));
    }
    for (std::size_t joint = 0; joint < skin.joints.size(); ++joint)
      skin.inverseBinds[joint] = toAffine(matrices[joint]);
  }
  // A joint outside the scene is no part and never moves, so its place goes into its inverse bind matrix.
  const std::vector<Json> joints = json["joints"].items();
  for (std::size_t i = 0; i < joints.size(); ++i) {
    if (skin.joints[i] < 0) skin.inverseBinds[i] = joints[i].in(order.placeOutside) * skin.inverseBinds[i];
  }
  return skin;
}

/// One more than the highest joint that a mesh names. Each mesh and geometry is looked through once.
class JointCounter {
 public:
  std::size_t of(const Mesh& mesh) {
    const auto [entry, added] = meshes_.try_emplace(&mesh, 0);
    if (!added) return entry->second;
    for (const Primitive& primitive : mesh.primitives)
      entry->second = std::max(entry->second, of(*primitive.geometry));
    return entry->second;
  }

 private:
  std::size_t of(const Geometry& geometry) {
    const auto [entry, added] = geometries_.try_emplace(&geometry, 0);
    if (!added) return entry->second;
    for (const auto& joints : geometry.joints) {
      entry->second = std::max(entry->second, std::size_t{1} + std::ranges::max(joints));
    }
    return entry->second;
  }

  std::unordered_map<const Mesh*, std::size_t> meshes_;
  std::unordered_map<const Geometry*, std::size_t> geometries_;
};

void readGltfKeys(const GltfFile& file, const Json& sampler, std::size_t morphTargets, Channel& channel) {
  const auto* interpolation =
      std::ranges::find(kGltfInterpolations, sampler["interpolation"].string("LINEAR"));
  if (interpolation == kGltfInterpolations.end())
    sampler["interpolation"].refuse("is not STEP, LINEAR or CUBICSPLINE");
  channel.interpolation = static_cast<Interpolation>(interpolation - kGltfInterpolations.begin());

  channel.times = Accessor::at(file, sampler["input"]).readFlat(1);
  if (channel.times.empty()) sampler["input"].refuse("has no keys");
  if (!std::ranges::is_sorted(channel.times)) sampler["input"].refuse("has times that run backwards");

  const bool morphs = channel.target == ChannelTarget::Weights;
  const std::size_t width = morphs ? 1 : channel.target == ChannelTarget::Rotation ? 4 : 3;
  const Accessor output = Accessor::at(file, sampler["output"]);
  const std::size_t needed = channel.times.size() * (morphs ? morphTargets : 1) *
                             (channel.interpolation == Interpolation::CubicSpline ? 3 : 1);
  if (output.count != needed)
    sampler["output"].refuse(fmt::format("has {} values, not {}", output.count, needed));
  channel.values = output.readFlat(width);
}

/// Channels that move nothing of the default scene are left out.
Clip gltfClip(const GltfFile& file, const Json& json, const NodeOrder& order, const Model& model) {
  Clip clip{std::string(json["name"].string(""))};
  const std::vector<Json> samplers = json["samplers"].items();
  for (const Json& channelJson : json["channels"].items()) {
    const Json target = channelJson["target"];
    const auto* path = std::ranges::find(kGltfChannelPaths, target["path"].string());
    if (!target["node"] || path == kGltfChannelPaths.end()) continue;
    Channel channel{target["node"].in(order.partOf),
                    static_cast<ChannelTarget>(path - kGltfChannelPaths.begin())};
    if (channel.node < 0) continue;
    const std::size_t morphTargets = model.nodes[channel.node].weights.size();
    if (channel.target == ChannelTarget::Weights && morphTargets == 0) continue;
    readGltfKeys(file, channelJson["sampler"].in(samplers), morphTargets, channel);
    clip.duration = std::max(clip.duration, channel.times.back());
    clip.channels.push_back(std::move(channel));
  }
  return clip;
}

}  // namespace

void readGltfSkins(const GltfFile& file, const NodeOrder& order, Model& model) {
  for (const Json& json : file.root["skins"].items()) model.skins.push_back(gltfSkin(file, json, order));
  JointCounter counter;
  for (std::size_t part = 0; part < model.nodes.size(); ++part) {
    const Json reference = order.json[part]["skin"];
    ModelNode& node = model.nodes[part];
    if (!reference || !node.mesh) continue;
    const std::size_t given = reference.in(model.skins).joints.size();
    const std::size_t needed = counter.of(*node.mesh);
    if (needed > given)
      reference.refuse(fmt::format("has {} joints, but the mesh uses joint {}", given, needed - 1));
    if (needed > 0) node.skin = static_cast<int>(reference.size());
  }
}

void readGltfClips(const GltfFile& file, const NodeOrder& order, Model& model) {
  for (const Json& json : file.root["animations"].items())
    model.clips.push_back(gltfClip(file, json, order, model));
}

}  // namespace diorama
