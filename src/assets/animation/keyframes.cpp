#include "assets/animation/keyframes.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <glm/geometric.hpp>

namespace diorama {
namespace {

Vec4 quaternionIn(std::span<const float> value) { return {value[0], value[1], value[2], value[3]}; }

/// Keys are often rounded, and a spline leaves the unit sphere.
void storeUnitQuaternion(Vec4 q, std::span<float> value) {
  const float length = glm::length(q);
  q = length > 0 && length < kInfinity ? q / length : Vec4(0, 0, 0, 1);
  value[0] = q.x;
  value[1] = q.y;
  value[2] = q.z;
  value[3] = q.w;
}

}  // namespace

std::size_t widthOf(const Channel& channel) {
  return channel.values.size() / channel.times.size() /
         (channel.interpolation == Interpolation::CubicSpline ? 3 : 1);
}

void blend(ChannelTarget target, std::span<float> value, std::span<const float> to, float share) {
  if (target != ChannelTarget::Rotation) {
    for (std::size_t i = 0; i < value.size(); ++i) value[i] += (to[i] - value[i]) * share;
    return;
  }
  const Vec4 a = quaternionIn(value);
  const float cosine = glm::dot(a, quaternionIn(to));
  const Vec4 b = cosine < 0 ? -quaternionIn(to) : quaternionIn(to);
  // Over so small an angle the chord is as good as the arc.
  if (std::abs(cosine) > 0.9995F) {
    storeUnitQuaternion(a + (b - a) * share, value);
    return;
  }
  const float angle = std::acos(std::abs(cosine));
  storeUnitQuaternion(a * std::sin(angle * (1 - share)) + b * std::sin(angle * share), value);
}

void sample(const Channel& channel, float time, std::span<float> value) {
  const std::vector<float>& times = channel.times;
  const bool isSpline = channel.interpolation == Interpolation::CubicSpline;
  // A spline's key holds its tangent in, its value and its tangent out: -1, 0 and 1 here.
  const auto at = [&](std::size_t key, int part = 0) {
    return std::span(channel.values)
        .subspan((isSpline ? key * 3 + 1 + part : key) * value.size(), value.size());
  };
  const auto next = static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin());
  const std::size_t key = next == 0 ? 0 : next - 1;
  std::ranges::copy(at(key), value.begin());
  if (next != 0 && next != times.size() && channel.interpolation != Interpolation::Step) {
    const float span = times[next] - times[key];
    const float t = (time - times[key]) / span;
    if (!isSpline) {
      blend(channel.target, value, at(next), t);
      return;
    }
    const float toNext = t * t * (3 - 2 * t);
    const float leaving = span * t * (1 - t) * (1 - t);
    const float arriving = span * t * t * (t - 1);
    for (std::size_t i = 0; i < value.size(); ++i) {
      value[i] += (at(next)[i] - value[i]) * toNext + at(key, 1)[i] * leaving + at(next, -1)[i] * arriving;
    }
  }
  if (channel.target == ChannelTarget::Rotation) storeUnitQuaternion(quaternionIn(value), value);
}

const Clip* findClip(std::span<const Clip> clips, std::string_view name) {
  std::size_t index = 0;
  if (!name.empty()) {
    const auto named = std::ranges::find(clips, name, &Clip::name);
    if (named != clips.end()) return &*named;
    if (name.size() < 3 || name.front() != '[' || name.back() != ']') return nullptr;
    const auto [end, error] = std::from_chars(&name[1], &name.back(), index);
    if (error != std::errc() || end != &name.back()) return nullptr;
  }
  return index < clips.size() ? &clips[index] : nullptr;
}

}  // namespace diorama
