/// @file
/// Geometry, images and materials as plain CPU data. All of it is immutable once shared.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <diorama/math.hpp>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace diorama {

/// A 128-bit digest: things equal by value have the same one.
using ContentHash = std::array<std::uint64_t, 2>;

/// How indices form primitives. Strips, fans and loops are converted to these when a model is read.
enum class Topology : std::uint8_t { Points, Lines, Triangles };

/// Offsets from the base vertices; an array is empty when the target leaves that attribute alone.
struct MorphTarget {
  std::vector<Vec3> positions;
  std::vector<Vec3> normals;
  std::vector<Vec3> tangents;
};

class TriangleTree;

/// Vertices and indices. Each attribute array is empty or has one entry for each position. Indices are always
/// in range.
struct Geometry {
  Topology topology = Topology::Triangles;
  std::vector<std::uint32_t> indices;
  std::vector<Vec3> positions;
  /// The vertex normals. Triangles always have them.
  std::vector<Vec3> normals;
  /// W is the sign of the bitangent, as in glTF.
  std::vector<Vec4> tangents;
  std::array<std::vector<Vec2>, 2> uvs;
  /// Linear RGBA.
  std::vector<Vec4> colors;
  std::vector<std::array<std::uint16_t, 4>> joints;
  std::vector<Vec4> weights;
  std::vector<MorphTarget> targets;
  Bounds bounds;
  /// Set by `seal`, as `bounds` is.
  ContentHash hash{};
  /// The geometry at rest, if this is a pose of its skin or morph targets. A pose holds only positions,
  /// normals, tangents and bounds, has no hash, and is often replaced in the next frame.
  std::shared_ptr<const Geometry> rest;
  /// The third and the fourth set of texture coordinates.
  std::array<std::vector<Vec2>, 2> moreUvs;

  /// The texture coordinates that a Texture::uvSet from 0 to 3 names.
  const std::vector<Vec2>& uvSet(std::size_t set) const { return set < 2 ? uvs[set] : moreUvs[set - 2]; }

  /// The geometry that holds the indices and the attributes that no pose changes: `rest`, or else this one.
  const Geometry& unposed() const { return rest ? *rest : *this; }

  /// @private Built by the first pick that reaches this geometry.
  mutable std::shared_ptr<const TriangleTree> tree;
  /// @private
  mutable std::once_flag treeBuilt;
};

/// Pixels, top row first. An image has either `rgba` or, if it was read from an `.hdr` file, `linearRgb`.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgba;
  std::vector<float> linearRgb;
  /// The PNG or JPEG file that it was read from, which an export copies; empty for other kinds.
  std::string encoded;
  /// Set by `seal`.
  ContentHash hash{};
};

/// What a texture shows past its edges.
enum class Wrap : std::uint8_t { Repeat, Clamp, Mirror };
/// How texels are blended.
enum class Filter : std::uint8_t { Nearest, Linear };
/// Whether smaller copies of an image are used, and blended.
enum class Mipmaps : std::uint8_t { None, Nearest, Linear };

/// How a texture is read.
struct Sampler {
  Wrap wrapU = Wrap::Repeat;
  Wrap wrapV = Wrap::Repeat;
  Filter magnify = Filter::Linear;
  Filter minify = Filter::Linear;
  Mipmaps mipmaps = Mipmaps::Linear;

  auto operator<=>(const Sampler&) const = default;
};

/// One texture slot of a material.
struct Texture {
  /// Null when the slot is unused.
  std::shared_ptr<const Image> image;
  Sampler sampler;
  /// Which set of texture coordinates it uses; see Geometry::uvSet.
  std::uint8_t uvSet = 0;
  /// The rows of the 2×3 matrix that is applied to (u, v, 1).
  std::array<Vec3, 2> uvTransform{Vec3{1, 0, 0}, Vec3{0, 1, 0}};

  bool operator==(const Texture&) const = default;
};

/// What alpha does: nothing, cut out below Material::alphaCutoff, or blend.
enum class AlphaMode : std::uint8_t { Opaque, Mask, Blend };

/// glTF's metal-roughness material, with the defaults of a scene file. Colours are linear.
struct Material {
  std::string name;
  Vec4 color{1};
  Vec3 emissive{0};
  float roughness = 0.8F;
  float metalness = 0;
  float normalScale = 1;
  float occlusionStrength = 1;
  float alphaCutoff = 0.5F;
  AlphaMode alphaMode = AlphaMode::Opaque;
  bool unlit = false;
  bool doubleSided = false;
  Texture colorMap;
  Texture metalRoughnessMap;
  Texture normalMap;
  Texture occlusionMap;
  Texture emissiveMap;

  // The members from here on are those of glTF's material extensions. A map multiplies its factor.

  /// The share of the light that passes through the surface, tinted by `color`. Its map's channel is red.
  float transmission = 0;
  Texture transmissionMap;
  /// The index of refraction. With 0, `specularColor` alone gives the strength of reflections.
  float ior = 1.5F;
  /// The depth of the solid behind the surface, in the mesh's units; 0 for a thin wall. Its map's channel is
  /// green.
  float thickness = 0;
  Texture thicknessMap;
  /// White light turns into `attenuationColor` after this many metres inside the solid.
  float attenuationDistance = kInfinity;
  Vec3 attenuationColor{1};
  /// The strength of a non-metal's reflections. Its map's channel is alpha.
  float specular = 1;
  Texture specularMap;
  Vec3 specularColor{1};
  Texture specularColorMap;
  /// The strength of a layer of varnish. Its map's channel is red, and that of its roughness green.
  float clearcoat = 0;
  Texture clearcoatMap;
  float clearcoatRoughness = 0;
  Texture clearcoatRoughnessMap;
  float clearcoatNormalScale = 1;
  Texture clearcoatNormalMap;
  /// The colour of a layer of fibres, as on velvet; black for none. The channel of its roughness is alpha.
  Vec3 sheenColor{0};
  Texture sheenColorMap;
  float sheenRoughness = 0;
  Texture sheenRoughnessMap;
  /// Its alpha multiplies 1 - `roughness`, as in a specular-glossiness material.
  Texture glossinessMap;

  /// @private What a model's clips need to change the material.
  struct InFile {
    /// Its place among the file's materials, or -1.
    int index = -1;
    /// `emissive` is the product of these two.
    Vec3 emissiveFactor{0};
    float emissiveStrength = 1;

    bool operator==(const InFile&) const = default;
  };
  /// @private
  InFile inFile;

  bool operator==(const Material&) const = default;
};

/// Geometry with one material.
struct Primitive {
  std::shared_ptr<const Geometry> geometry;
  Material material;
};

/// All that one node draws.
struct Mesh {
  std::string name;
  std::vector<Primitive> primitives;
  /// The default weights of the morph targets.
  std::vector<float> weights;
  /// When not empty, the mesh appears once for each of these, which apply before the node's own matrix.
  std::vector<Affine> instances;
  /// The bounds of all primitives and all instances.
  Bounds bounds;
};

/// Fills in `bounds` and `hash`. Call it on geometry made in code, once the arrays are final.
void seal(Geometry& geometry);
/// Fills in `hash`. Call it on an image made in code, once the pixels are final.
void seal(Image& image);
/// Fills in `bounds`, from geometry that is sealed. World::setMesh then takes the mesh.
void seal(Mesh& mesh);

}  // namespace diorama
