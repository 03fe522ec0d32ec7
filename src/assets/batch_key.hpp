/// What must be equal for two primitives to share a batch.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <diorama/mesh.hpp>
#include <vector>

#include "assets/material_table.hpp"

namespace diorama {

/// Identifies a geometry or an image by its hash, or by its address if it has none, as when it was posed or
/// made in code.
struct ContentKey {
  ContentHash hash{};
  std::uintptr_t address = 0;

  template <class T>
  static ContentKey of(const T& content) {
    return {content.hash, content.hash == ContentHash{} ? reinterpret_cast<std::uintptr_t>(&content) : 0};
  }
  auto operator<=>(const ContentKey&) const = default;
};

/// Which attributes a geometry's vertices have. Each layout holds those of the one before.
enum class VertexLayout : std::uint8_t {
  /// Positions, normals and one set of texture coordinates.
  Plain,
  /// Tangents, colours and a second set.
  Rich,
  /// Joints, weights, and a third and a fourth set.
  Full
};
VertexLayout vertexLayoutOf(const Geometry& geometry);

/// The textures and pipeline state, which cannot vary within one draw call. Floats are stored as their bits.
struct ShadingKey {
  struct Map {
    std::uint8_t slot = 0;
    ContentKey image;
    Sampler sampler;
    std::uint8_t uvSet = 0;
    std::array<std::uint32_t, 6> transform{};

    auto operator<=>(const Map&) const = default;
  };

  static ShadingKey of(const Geometry& geometry, const Material& material, bool skinned = false);
  auto operator<=>(const ShadingKey&) const = default;
  /// A hash that is equal for equal keys, in any process. Every image must be sealed.
  ContentHash digest(bool mirrored) const;

  AlphaMode alphaMode = AlphaMode::Opaque;
  Topology topology = Topology::Triangles;
  /// Points and lines with no normals are unlit too.
  bool unlit = false;
  bool doubleSided = false;
  VertexLayout layout = VertexLayout::Plain;
  /// Whether the vertices have tangents, colours or a second set of texture coordinates.
  bool richVertices = false;
  /// Whether the GPU poses the vertices.
  bool skinned = false;
  bool transmits = false;
  /// The alpha cutoff, the normal scale and the occlusion strength, where they have an effect.
  std::array<std::uint32_t, 3> factors{};
  /// The numbers of `layerFactorsOf`; empty for a material that has no layers.
  std::vector<std::uint32_t> layers{};
  /// Only the slots that have an image.
  std::vector<Map> maps{};
};

}  // namespace diorama
