/// What must be equal for two primitives to share a batch.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <diorama/mesh.hpp>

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

inline constexpr int kMapCount = 5;
/// A material's textures in the order of TextureSlot: colour, metal-roughness, normal, occlusion and
/// emissive.
std::array<const Texture*, kMapCount> mapsOf(const Material& material);

/// Whether it has more than positions, normals and one set of texture coordinates.
bool hasRichVertices(const Geometry& geometry);

/// The textures and pipeline state, which cannot vary within one draw call. Floats are stored as their bits.
struct ShadingKey {
  struct Map {
    ContentKey image;
    Sampler sampler;
    std::uint8_t uvSet = 0;
    std::array<std::uint32_t, 6> transform{};

    auto operator<=>(const Map&) const = default;
  };

  static ShadingKey of(const Geometry& geometry, const Material& material);
  auto operator<=>(const ShadingKey&) const = default;
  /// A hash that is equal for equal keys, in any process. Every image must be sealed.
  ContentHash digest(bool mirrored) const;

  AlphaMode alphaMode = AlphaMode::Opaque;
  Topology topology = Topology::Triangles;
  /// Points and lines with no normals are unlit too.
  bool unlit = false;
  bool doubleSided = false;
  bool richVertices = false;
  /// The alpha cutoff, the normal scale and the occlusion strength, where they have an effect.
  std::array<std::uint32_t, 3> factors{};
  std::array<Map, kMapCount> maps{};
};

}  // namespace diorama
