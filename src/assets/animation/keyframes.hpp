/// The values of a clip's channels between their keys.
#pragma once

#include <span>
#include <string_view>

#include "assets/model.hpp"

namespace diorama {

/// How many numbers one of the channel's values has, such as a quaternion's 4 (x, y, z, w), or one for each
/// morph target.
std::size_t widthOf(const Channel& channel);
/// Writes the channel's value at `time` into `value`, which must have its width. Outside the keys, the
/// nearest key holds.
void sample(const Channel& channel, float time, std::span<float> value);
/// Interpolates `value` towards `to` by the fraction `share`. Rotations use the shortest arc, at constant
/// speed.
void blend(ChannelTarget target, std::span<float> value, std::span<const float> to, float share);

/// Finds a clip by name or as `[N]`; "" is the first. Null if there is none.
const Clip* findClip(std::span<const Clip> clips, std::string_view name);

}  // namespace diorama
