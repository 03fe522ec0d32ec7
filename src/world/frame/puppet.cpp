#include "world/frame/puppet.hpp"

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>
#include <tuple>

#include "assets/animation/keyframes.hpp"
#include "world/fields/writes.hpp"
#include "world/store/slot_table.hpp"

namespace diorama {
namespace {

std::uint16_t fieldBitOf(ChannelTarget target) {
  constexpr std::array<std::uint16_t, 3> kBits{Fields::kPosition, Fields::kRotation, Fields::kScale};
  return target <= ChannelTarget::Scale ? kBits[static_cast<std::size_t>(target)] : 0;
}

/// Reads and writes the values that tracks name, in one model of one instance.
class Puppet {
 public:
  Puppet(WorldState& world, SlotIndex slot, Pose& pose)
      : world_(world), slot_(slot), instance_(*world.slots.instance(slot)), rig_(*pose.rig), pose_(pose) {}

  void show(std::span<const ClipMoment> layers, WrittenValues written) {
    if (!std::ranges::equal(pose_.clips, layers, {}, {}, &ClipMoment::clip)) {
      write(pose_.rest, written);
      bind(layers);
    }
    std::vector<float> values = pose_.rest;
    for (std::size_t first = 0, end = 0; first < layers.size(); first = end) {
      // What the clips leave alone is at rest.
      std::vector<float> sampled = pose_.rest;
      do {
        sampleClip(end, layers[end].time, sampled);
        ++end;
      } while (end < layers.size() && layers[end].joins);
      const float weight = layers[first].weight;
      if (weight >= 1) {
        values = std::move(sampled);
      } else if (weight > 0) {
        for (const Pose::Track& track : pose_.tracks)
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
    pose_ = {pose_.rig};
    std::map<std::tuple<int, ChannelTarget, FactorId>, std::size_t> known;
    for (const ClipMoment& layer : layers) {
      pose_.clips.push_back(layer.clip);
      std::vector<std::size_t>& tracks = pose_.trackOfChannel.emplace_back();
      for (const Channel& channel : layer.clip->channels) {
        const auto [entry, isNew] =
            known.try_emplace({channel.node, channel.target, channel.factor}, pose_.tracks.size());
        tracks.push_back(entry->second);
        if (!isNew) continue;
        pose_.tracks.push_back(
            {channel.node, channel.target, channel.factor, pose_.rest.size(), widthOf(channel)});
        noteRest(channel);
      }
    }
  }

  void noteRest(const Channel& channel) {
    std::vector<float>& rest = pose_.rest;
    const Part& part = instance_[rig_.parts[channel.node]];
    const Transform& local = part.local;
    if (channel.target == ChannelTarget::Weights) {
      const std::vector<float>& weights = rig_.model->nodes[channel.node].weights;
      rest.insert(rest.end(), weights.begin(), weights.end());
    } else if (channel.target == ChannelTarget::Visible) {
      rest.push_back((part.state.on & Fields::kVisible) != 0 ? 1 : 0);
    } else if (channel.target == ChannelTarget::MaterialFactor) {
      std::copy_n(glm::value_ptr(rig_.model->animatedFactors.at(channel.factor)), widthOf(channel),
                  std::back_inserter(rest));
    } else if (channel.target == ChannelTarget::Rotation) {
      rest.insert(rest.end(), {local.rotation.x, local.rotation.y, local.rotation.z, local.rotation.w});
    } else {
      const Vec3 v = channel.target == ChannelTarget::Position ? local.position : local.scale;
      rest.insert(rest.end(), {v.x, v.y, v.z});
    }
  }

  void sampleClip(std::size_t layer, float time, std::vector<float>& values) const {
    const std::vector<Channel>& channels = pose_.clips[layer]->channels;
    for (std::size_t i = 0; i < channels.size(); ++i) {
      sample(channels[i], time, valueIn(values, pose_.tracks[pose_.trackOfChannel[layer][i]]));
    }
  }

  /// A value that stays the same moves nothing, so a clip that stands still costs no skinning.
  void write(std::vector<float>& values, WrittenValues written) {
    AnimatedFactors factors;
    for (const Pose::Track& track : pose_.tracks) {
      const std::span<const float> v = valueIn(values, track);
      const NodeRef node{slot_, rig_.parts[track.node]};
      if (track.target == ChannelTarget::Visible) showPart(world_, node, v[0] >= 0.5F);
      if (track.target == ChannelTarget::MaterialFactor && !std::ranges::equal(v, valueIn(pose_.rest, track)))
        std::ranges::copy(v, glm::value_ptr(factors.try_emplace(track.factor, 0).first->second));
      const Part& part = instance_[node.part];
      if (written == WrittenValues::Keep && (part.state.written & fieldBitOf(track.target)) != 0) continue;
      Transform local = part.local;
      if (track.target == ChannelTarget::Position) local.position = {v[0], v[1], v[2]};
      if (track.target == ChannelTarget::Rotation) local.rotation = {v[3], v[0], v[1], v[2]};
      if (track.target == ChannelTarget::Scale) local.scale = {v[0], v[1], v[2]};
      const bool morphs = track.target == ChannelTarget::Weights && changeWeights(track.node, v);
      if (morphs || local != part.local) world_.slots.writeTransform(node, 0) = local;
    }
    if (pose_.factors ? *pose_.factors == factors : factors.empty()) return;
    pose_.factors = factors.empty() ? nullptr : std::make_shared<const AnimatedFactors>(std::move(factors));
    // The next update looks at all the rig's meshes once any of its parts has moved.
    world_.slots.writeTransform({slot_, rig_.parts[pose_.tracks.front().node]}, 0);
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

}  // namespace

void poseModel(WorldState& world, NodeRef model, std::span<const ClipMoment> layers, WrittenValues written) {
  Instance& instance = *world.slots.instance(model.slot);
  if (layers.empty() && !instance.poses) return;
  if (!instance.poses) instance.poses = std::make_shared<Poses>();
  Pose& pose = (*instance.poses)[model.part];
  if (!pose.rig) pose.rig = rigToPose(instance.sharedSource(), model.part);
  Puppet(world, model.slot, pose).show(layers, written);
}

KeptPoses::KeptPoses(WorldState& world, SlotIndex slot) : world_(world), slot_(slot) {
  const Instance* const old = world.slots.instance(slot);
  if (old == nullptr || !old->poses) return;
  serial_ = old->source().serial;
  poses_ = old->poses;
  for (const auto& [owner, pose] : *poses_) {
    for (const Pose::Track& track : pose.tracks) {
      const PartIndex index = pose.rig->parts[track.node];
      parts_.push_back(
          {index, track.target, (*old)[index].local, ((*old)[index].state.on & Fields::kVisible) != 0});
    }
  }
}

void KeptPoses::restore() const {
  Instance* const fresh = world_.slots.instance(slot_);
  if (fresh == nullptr || !poses_ || fresh->source().serial != serial_) return;
  fresh->poses = poses_;
  for (const PosedPart& part : parts_) {
    world_.slots.writeTransform({slot_, part.index}, 0) = part.local;
    if (part.target == ChannelTarget::Visible) showPart(world_, {slot_, part.index}, part.visible);
  }
}

}  // namespace diorama
