/// The values of a clip's channels between their keys.
#pragma once

#include <span>
#include <string_view>

#include "assets/model.hpp"

namespace diorama {

/// The numbers in one value: 3, a quaternion's 4 (x, y, z, w), or one for each morph target.
std::size_t widthOf(const Channel& channel);
/// `value` has the channel's width. Outside the keys the nearest holds.
void sample(const Channel& channel, float time, std::span<float> value);
/// Moves `value` a share of the way to `to`; a rotation goes the short way round, at an even pace.
void blend(ChannelTarget target, std::span<float> value, std::span<const float> to, float share);

/// By name or as `[N]`, and the first for ""; null when there is none.
const Clip* findClip(const Model& model, std::string_view name);

}  // namespace diorama
