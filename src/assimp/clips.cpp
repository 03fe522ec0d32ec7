#include "assimp/clips.hpp"

#include <cmath>

#include "assimp/motion.hpp"

namespace diorama::model_import {
namespace {

/// assimp's rate for a file that states none.
constexpr double kUsualTicksPerSecond = 25;

class ClipWriter {
 public:
  ClipWriter(Job& job, const aiAnimation& clip)
      : job_(job),
        clip_(clip),
        rate_(clip.mTicksPerSecond > 0 ? clip.mTicksPerSecond : kUsualTicksPerSecond) {}

  void addTransforms(std::set<std::size_t>& moved) {
    NodeChannels channels;
    std::set<std::size_t> parts;
    for (const aiNodeAnim* channel : std::span(clip_.mChannels, clip_.mNumChannels)) {
      channels.emplace(channel->mNodeName.C_Str(), channel);
      if (const auto part = job_.hierarchy.find(channel->mNodeName.C_Str())) parts.insert(*part);
    }
    for (const std::size_t part : parts)
      addMotion(part, motionOf(job_.hierarchy.parts[part], channels, rate_));
    moved.merge(parts);
  }

  void addWeights(std::span<const Drawing> drawings) {
    std::set<std::size_t> done;
    for (const aiMeshMorphAnim* channel : std::span(clip_.mMorphMeshChannels, clip_.mNumMorphMeshChannels)) {
      // An FBX channel is named after its node, a star and the number of the mesh.
      const std::string_view name = channel->mName.C_Str();
      const auto part = job_.hierarchy.find(name.substr(0, name.rfind('*')));
      if (!part || drawings[*part].targets == 0 || !done.insert(*part).second) continue;
      // assimp loses the times of these keys in an FBX clip that does not state its length.
      if (clip_.mDuration < 0) {
        job_.leaveOut("animations of blend shapes", clip_.mName.C_Str());
        continue;
      }
      const std::size_t targets = drawings[*part].targets;
      std::vector<double> ticks;
      std::vector<float> weights;
      std::vector<float> current(targets);
      for (const aiMeshMorphKey& key : std::span(channel->mKeys, channel->mNumKeys)) {
        for (std::size_t index = 0; index < key.mNumValuesAndWeights; ++index) {
          if (key.mValues[index] < targets)
            current[key.mValues[index]] = static_cast<float>(key.mWeights[index]);
        }
        ticks.push_back(key.mTime);
        weights.insert(weights.end(), current.begin(), current.end());
      }
      addChannel(*part, "weights", ticks, weights, 1);
    }
  }

  void finish() {
    if (channels_.empty()) return;
    Value json = Value::Object{{"channels", std::move(channels_)}, {"samplers", std::move(samplers_)}};
    if (clip_.mName.length > 0) json.set("name", clip_.mName.C_Str());
    job_.glb.add("animations", std::move(json));
  }

 private:
  void addMotion(std::size_t part, const Motion& motion) {
    std::vector<float> positions;
    std::vector<float> rotations;
    std::vector<float> scales;
    const auto append = [](std::vector<float>& values, const auto& vector) {
      for (int axis = 0; axis < vector.length(); ++axis) values.push_back(static_cast<float>(vector[axis]));
    };
    for (const Pose& own : motion.poses) {
      const auto [position, rotation, scale] = job_.space.convert(own);
      append(positions, position);
      append(rotations, glm::dvec4(rotation.x, rotation.y, rotation.z, rotation.w));
      append(scales, scale);
    }
    addChannel(part, "translation", motion.ticks, positions, 3);
    addChannel(part, "rotation", motion.ticks, rotations, 4);
    addChannel(part, "scale", motion.ticks, scales, 3);
  }

  /// `values` has the same number of floats for each tick, and `width` of them make an accessor's element.
  void addChannel(std::size_t part, std::string_view path, std::span<const double> ticks,
                  std::span<const float> values, std::size_t width) {
    if (ticks.empty()) return;
    const std::size_t stride = values.size() / ticks.size();
    const auto keyAt = [&](std::size_t index) { return values.subspan(index * stride, stride); };
    std::vector<float> times;
    std::vector<float> kept;
    for (std::size_t index = 0; index < ticks.size(); ++index) {
      const std::span<const float> key = keyAt(index);
      const auto time = static_cast<float>(std::max(ticks[index], 0.0) / rate_);
      if (!std::isfinite(time) || !std::ranges::all_of(key, [](float value) { return std::isfinite(value); }))
        continue;
      const bool isInsideAHold = index > 0 && index + 1 < ticks.size() &&
                                 std::ranges::equal(key, keyAt(index - 1)) &&
                                 std::ranges::equal(key, keyAt(index + 1));
      if (isInsideAHold || (!times.empty() && time < times.back())) continue;
      // Of keys at one time, such as all those before the clip starts, the last counts.
      if (times.empty() || time > times.back()) times.push_back(time);
      kept.resize((times.size() - 1) * stride);
      kept.insert(kept.end(), key.begin(), key.end());
    }
    if (times.empty()) return;
    const auto [input, isNew] = inputs_.try_emplace(times);
    if (isNew) input->second = job_.glb.floats(times, 1, Use::Times);
    channels_.emplace_back(Value::Object{{"sampler", samplers_.size()},
                                         {"target", Value::Object{{"node", part}, {"path", path}}}});
    samplers_.emplace_back(
        Value::Object{{"input", input->second}, {"output", job_.glb.floats(kept, width, Use::Data)}});
  }

  Job& job_;
  const aiAnimation& clip_;
  double rate_;
  Value::Array channels_;
  Value::Array samplers_;
  std::map<std::vector<float>, std::size_t> inputs_;
};

}  // namespace

std::set<std::size_t> writeClips(Job& job, std::span<const Drawing> drawings) {
  std::set<std::size_t> moved;
  for (const aiAnimation* clip : std::span(job.scene.mAnimations, job.scene.mNumAnimations)) {
    ClipWriter writer(job, *clip);
    writer.addTransforms(moved);
    writer.addWeights(drawings);
    writer.finish();
  }
  return moved;
}

}  // namespace diorama::model_import
