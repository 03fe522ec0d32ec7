// Posing models by their clips.
#include <fmt/core.h>

#include <algorithm>
#include <diorama/animation.hpp>
#include <unordered_set>

#include "assets/animation/keyframes.hpp"
#include "compose/rig.hpp"
#include "core/text.hpp"
#include "world/store/slot_table.hpp"

namespace diorama {
namespace {

struct ClipMoment {
  const Clip* clip = nullptr;
  float time = 0;
  float weight = 1;
};

std::uint16_t fieldBitOf(ChannelTarget target) {
  constexpr std::array<std::uint16_t, 4> kBits{Fields::kPosition, Fields::kRotation, Fields::kScale, 0};
  return kBits[static_cast<std::size_t>(target)];
}

/// Reads and writes the values that tracks name, in one model of one instance.
class Puppet {
 public:
  Puppet(WorldState& world, SlotIndex slot, const Rig& rig, Pose& pose)
      : world_(world), slot_(slot), instance_(*world.slots.instance(slot)), rig_(rig), pose_(pose) {}

  void show(std::span<const ClipMoment> layers, WrittenValues written) {
    if (!std::ranges::equal(pose_.clips, layers, {}, {}, &ClipMoment::clip)) {
      write(pose_.rest, written);
      bind(layers);
    }
    std::vector<float> values = pose_.rest;
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
      const float weight = layers[layer].weight;
      if (!(weight > 0)) continue;
      std::vector<float> sampled = sampleClip(layer, layers[layer].time);
      if (weight >= 1) {
        values = std::move(sampled);
        continue;
      }
      for (const Pose::Track& track : pose_.tracks) {
        blend(track.target, valueIn(values, track), valueIn(sampled, track), weight);
      }
    }
    write(values, written);
  }

 private:
  static std::span<float> valueIn(std::vector<float>& values, const Pose::Track& track) {
    return std::span(values).subspan(track.offset, track.width);
  }

  /// Makes a track for each value that these clips drive, and notes what it holds now.
  void bind(std::span<const ClipMoment> layers) {
    pose_ = {};
    std::map<std::pair<int, ChannelTarget>, std::size_t> known;
    for (const ClipMoment& layer : layers) {
      pose_.clips.push_back(layer.clip);
      std::vector<std::size_t>& tracks = pose_.trackOfChannel.emplace_back();
      for (const Channel& channel : layer.clip->channels) {
        const auto [entry, isNew] = known.try_emplace({channel.node, channel.target}, pose_.tracks.size());
        tracks.push_back(entry->second);
        if (!isNew) continue;
        pose_.tracks.push_back({channel.node, channel.target, pose_.rest.size(), widthOf(channel)});
        noteRest(channel);
      }
    }
  }

  void noteRest(const Channel& channel) {
    std::vector<float>& rest = pose_.rest;
    const Transform& local = instance_[rig_.parts[channel.node]].local;
    if (channel.target == ChannelTarget::Weights) {
      const std::vector<float>& weights = rig_.model->nodes[channel.node].weights;
      rest.insert(rest.end(), weights.begin(), weights.end());
    } else if (channel.target == ChannelTarget::Rotation) {
      rest.insert(rest.end(), {local.rotation.x, local.rotation.y, local.rotation.z, local.rotation.w});
    } else {
      const Vec3 v = channel.target == ChannelTarget::Position ? local.position : local.scale;
      rest.insert(rest.end(), {v.x, v.y, v.z});
    }
  }

  /// What the clip leaves alone is at rest.
  std::vector<float> sampleClip(std::size_t layer, float time) const {
    std::vector<float> values = pose_.rest;
    const std::vector<Channel>& channels = pose_.clips[layer]->channels;
    for (std::size_t i = 0; i < channels.size(); ++i) {
      sample(channels[i], time, valueIn(values, pose_.tracks[pose_.trackOfChannel[layer][i]]));
    }
    return values;
  }

  /// A value that stays the same moves nothing, so a clip that stands still costs no skinning.
  void write(std::vector<float>& values, WrittenValues written) {
    for (const Pose::Track& track : pose_.tracks) {
      const std::span<const float> v = valueIn(values, track);
      const NodeRef node{slot_, rig_.parts[track.node]};
      const Part& part = instance_[node.part];
      if (written == WrittenValues::Keep && (part.state.written & fieldBitOf(track.target)) != 0) continue;
      Transform local = part.local;
      if (track.target == ChannelTarget::Position) local.position = {v[0], v[1], v[2]};
      if (track.target == ChannelTarget::Rotation) local.rotation = {v[3], v[0], v[1], v[2]};
      if (track.target == ChannelTarget::Scale) local.scale = {v[0], v[1], v[2]};
      const bool morphs = track.target == ChannelTarget::Weights && changeWeights(track.node, v);
      if (morphs || local != part.local) world_.slots.writeTransform(node, 0) = local;
    }
  }

  bool changeWeights(int node, std::span<const float> weights) {
    std::vector<float>& held = pose_.weights.try_emplace(node, rig_.model->nodes[node].weights).first->second;
    if (std::ranges::equal(held, weights)) return false;
    std::ranges::copy(weights, held.begin());
    return true;
  }

  WorldState& world_;
  SlotIndex slot_;
  const Instance& instance_;
  const Rig& rig_;
  Pose& pose_;
};

std::string whyNoClip(const World& world, NodeId node, std::string_view name) {
  if (!world.alive(node)) return "the node that should show a clip is gone";
  const std::string address = quote(world.address(node));
  if (world.rootSource(node) != Source::Model) return address + " has no clips, since it is not a model node";
  const std::vector<ClipInfo> clips = clipsOf(world, node);
  if (clips.empty()) return fmt::format("the model of {} has no clips", address);
  constexpr std::size_t kMostListed = 8;
  std::vector<std::string_view> names;
  std::string list;
  for (const ClipInfo& clip : clips) {
    names.push_back(clip.name);
    if (names.size() <= kMostListed) list += (list.empty() ? "" : ", ") + quote(clip.name);
  }
  if (clips.size() > kMostListed) list += fmt::format(" and {} more", clips.size() - kMostListed);
  return fmt::format("the model of {} has no clip {}, only {}{}", address, quote(name), list,
                     didYouMean(name, names));
}

/// The model of a `model` node; null for another node, and when the file did not load.
const Model* modelOf(const WorldState& world, NodeRef node) {
  const Instance* instance = node ? world.slots.instance(node.slot) : nullptr;
  if (instance == nullptr) return nullptr;
  const std::vector<PartInfo>& info = instance->source().info;
  const auto first = static_cast<std::size_t>(node.part) + 1;
  return first < info.size() && info[first].owner == node.part ? info[first].model : nullptr;
}

Result<const Clip*> requireClip(const World& world, NodeId model, std::string_view name) {
  const Model* file = modelOf(world.state(), world.state().find(model));
  if (const Clip* clip = file != nullptr ? findClip(*file, name) : nullptr) return clip;
  return fail("unknown-clip", whyNoClip(world, model, name), world.location(model));
}

void poseModel(WorldState& world, NodeRef model, std::span<const ClipMoment> layers, WrittenValues written) {
  Instance* instance = model ? world.slots.instance(model.slot) : nullptr;
  const Rig* rig = instance != nullptr ? rigOf(instance->source(), model.part) : nullptr;
  if (rig == nullptr || (layers.empty() && !instance->poses)) return;
  if (!instance->poses) instance->poses = std::make_shared<Poses>();
  Puppet(world, model.slot, *rig, (*instance->poses)[model.part]).show(layers, written);
}

}  // namespace

Result<ClipInfo> clipOf(const World& world, NodeId model, std::string_view clip) {
  const Model* file = modelOf(world.state(), world.state().findToRead(model));
  if (file == nullptr && world.rootSource(model) == Source::Model) {
    return fail("bad-asset", fmt::format("the model of {} did not load", quote(world.address(model))),
                world.location(model));
  }
  return requireClip(world, model, clip).map([&](const Clip* found) {
    const auto index = static_cast<std::size_t>(found - file->clips.data());
    const bool isNamed = !found->name.empty() && findClip(*file, found->name) == found;
    return ClipInfo{isNamed ? found->name : fmt::format("[{}]", index), found->duration, index};
  });
}

std::vector<ClipInfo> clipsOf(const World& world, NodeId model) {
  world.state().noteRead(model, Change::kRestyled | Change::kRemoved);
  const Model* file = modelOf(world.state(), world.state().find(model));
  if (file == nullptr) return {};
  std::vector<ClipInfo> clips;
  std::unordered_set<std::string_view> taken{""};
  clips.reserve(file->clips.size());
  for (const Clip& clip : file->clips) {
    clips.push_back({taken.insert(clip.name).second ? clip.name : fmt::format("[{}]", clips.size()),
                     clip.duration, clips.size()});
  }
  return clips;
}

Result<> showClips(World& world, NodeId model, std::span<const ClipLayer> layers, WrittenValues written) {
  std::vector<ClipMoment> moments;
  for (const ClipLayer& layer : layers) {
    const Result<const Clip*> clip = requireClip(world, model, layer.clip);
    if (!clip) return fail(clip.error());
    moments.push_back({*clip, layer.time, layer.weight});
  }
  poseModel(world.state(), world.state().find(model), moments, written);
  return {};
}

}  // namespace diorama
