/// The numbers and names by which glTF spells things, for reading and for writing.
#pragma once

#include <array>
#include <cstddef>
#include <diorama/mesh.hpp>
#include <string_view>

#include "assets/material_table.hpp"
#include "assets/model.hpp"

namespace diorama {

inline constexpr std::size_t kGltfRepeat = 10497, kGltfClamp = 33071, kGltfMirror = 33648;

constexpr std::size_t gltfFilterCode(Filter filter, Mipmaps mipmaps) {
  const std::size_t nearest = mipmaps == Mipmaps::None ? 9728 : mipmaps == Mipmaps::Nearest ? 9984 : 9986;
  return nearest + (filter == Filter::Linear ? 1 : 0);
}

/// In the order of LightKind, ChannelTarget and Interpolation.
inline constexpr std::array<std::string_view, 3> kGltfLightKinds{"directional", "point", "spot"};
inline constexpr std::array<std::string_view, 5> kGltfChannelPaths{
    "translation", "rotation", "scale", "weights", "extensions/KHR_node_visibility/visible"};
inline constexpr std::array<std::string_view, 3> kGltfInterpolations{"STEP", "LINEAR", "CUBICSPLINE"};

/// The components in one element of the accessor that holds a channel's values.
inline std::size_t gltfOutputWidth(const Channel& channel) {
  if (channel.target == ChannelTarget::MaterialFactor)
    return materialFactors()[channel.factor.factor].width();
  return std::array<std::size_t, kGltfChannelPaths.size()>{3, 4, 3, 1,
                                                           1}[static_cast<std::size_t>(channel.target)];
}

}  // namespace diorama
