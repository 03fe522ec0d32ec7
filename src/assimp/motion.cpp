#include "assimp/motion.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

namespace diorama::model_import {
namespace {

glm::dvec3 valueOf(const aiVectorKey& key) { return toGlm(key.mValue); }
glm::dquat valueOf(const aiQuatKey& key) {
  return glm::normalize(glm::dquat(key.mValue.w, key.mValue.x, key.mValue.y, key.mValue.z));
}
glm::dvec3 between(const glm::dvec3& a, const glm::dvec3& b, double share) { return a + (b - a) * share; }
glm::dquat between(const glm::dquat& a, const glm::dquat& b, double share) { return glm::slerp(a, b, share); }

template <class Key, class T>
T valueAt(const Key* keys, unsigned count, double tick, const T& rest) {
  if (count == 0) return rest;
  const Key* const next =
      std::partition_point(keys, keys + count, [&](const Key& key) { return key.mTime <= tick; });
  if (next == keys) return valueOf(*next);
  const Key& last = next[-1];
  if (next == keys + count) return valueOf(last);
  return between(valueOf(last), valueOf(*next), (tick - last.mTime) / (next->mTime - last.mTime));
}

Pose poseAt(const aiNodeAnim& channel, double tick, const Pose& rest) {
  return {valueAt(channel.mPositionKeys, channel.mNumPositionKeys, tick, rest.position),
          valueAt(channel.mRotationKeys, channel.mNumRotationKeys, tick, rest.rotation),
          valueAt(channel.mScalingKeys, channel.mNumScalingKeys, tick, rest.scale)};
}

void addKeyTimes(const aiNodeAnim& channel, std::set<double>& ticks) {
  const auto add = [&](const auto* keys, unsigned count) {
    for (const auto& key : std::span(keys, count)) {
      if (std::isfinite(key.mTime)) ticks.insert(key.mTime);
    }
  };
  add(channel.mPositionKeys, channel.mNumPositionKeys);
  add(channel.mRotationKeys, channel.mNumRotationKeys);
  add(channel.mScalingKeys, channel.mNumScalingKeys);
}

/// A turn about a pivot moves the node along an arc, which needs keys between the artist's.
void addInBetweens(std::set<double>& ticks, double ticksPerSecond) {
  constexpr double kKeysPerSecond = 30;
  constexpr double kMostSteps = 64;
  const std::vector<double> stated(ticks.begin(), ticks.end());
  for (std::size_t index = 1; index < stated.size(); ++index) {
    const double gap = stated[index] - stated[index - 1];
    const double steps = std::min(std::round(gap / ticksPerSecond * kKeysPerSecond), kMostSteps);
    for (int step = 1; step < steps; ++step) ticks.insert(stated[index - 1] + gap * step / steps);
  }
}

}  // namespace

Motion motionOf(const Part& part, const NodeChannels& channels, double ticksPerSecond) {
  const auto channelOf = [&](const aiNode* node) {
    const auto found = channels.find(node->mName.C_Str());
    return found == channels.end() ? nullptr : found->second;
  };
  std::set<double> ticks;
  std::vector<Pose> poses;
  // A channel for the node itself holds its whole transform, even where assimp has also made a chain.
  if (const aiNodeAnim* const whole = channelOf(part.node)) {
    addKeyTimes(*whole, ticks);
    const Pose rest = Pose::of(part.restMatrix());
    for (const double tick : ticks) poses.push_back(poseAt(*whole, tick, rest));
    return {{ticks.begin(), ticks.end()}, std::move(poses)};
  }
  for (const aiNode* link : part.chain) {
    if (const aiNodeAnim* const channel = channelOf(link)) addKeyTimes(*channel, ticks);
  }
  addInBetweens(ticks, ticksPerSecond);
  for (const double tick : ticks) {
    glm::dmat4 product(1);
    for (const aiNode* link : part.chain) {
      const glm::dmat4 rest = toGlm(link->mTransformation);
      const aiNodeAnim* const channel = channelOf(link);
      product *= channel != nullptr ? poseAt(*channel, tick, Pose::of(rest)).matrix() : rest;
    }
    poses.push_back(Pose::of(product));
  }
  return {{ticks.begin(), ticks.end()}, std::move(poses)};
}

}  // namespace diorama::model_import
