/// A glTF file's default scene, validated and decoded.
#pragma once

#include <diorama/mesh.hpp>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <diorama/world_types.hpp>
#include <glm/ext/matrix_double4x4.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace diorama {

struct SkinnedMesh;

struct ModelNode {
  /// The node's address segment: its name, escaped, and with `[n]` added where the name is not unique.
  std::string segment;
  /// An index into Model::nodes; -1 at the top.
  int parent = -1;
  Transform local;
  /// Set when the file gives a matrix that `local` cannot express.
  std::optional<Affine> matrix;
  std::shared_ptr<const Mesh> mesh;
  std::optional<Light> light;
  std::optional<Camera> camera;
  /// An index into Model::skins, or -1.
  int skin = -1;
  /// The morph weights at rest.
  std::vector<float> weights;
  /// For a node with a skin: `mesh`, ready to be posed.
  std::shared_ptr<const SkinnedMesh> skinned;
  /// The mesh for each of Model::variants; empty if it is the same in all.
  std::vector<std::shared_ptr<const Mesh>> variantMeshes;
  /// Whether the file says if the node is visible, and what.
  std::optional<bool> visible;
  Value extras;
};

struct Skin {
  /// Indices into Model::nodes; -1 for a joint outside the default scene.
  std::vector<int> joints;
  std::vector<Affine> inverseBinds;
};

enum class Interpolation : std::uint8_t { Step, Linear, CubicSpline };
enum class ChannelTarget : std::uint8_t { Position, Rotation, Scale, Weights, Visible, MaterialFactor };

/// One factor of one of the file's materials.
struct FactorId {
  /// As Material::InFile::index.
  int material = -1;
  /// An index into `materialFactors()`.
  std::size_t factor = 0;

  auto operator<=>(const FactorId&) const = default;
};

struct Channel {
  /// For a material's factor, the first node that has the material.
  int node = 0;
  ChannelTarget target = ChannelTarget::Position;
  Interpolation interpolation = Interpolation::Linear;
  std::vector<float> times;
  /// The key values, laid out as in glTF.
  std::vector<float> values;
  FactorId factor{};
};

struct Clip {
  std::string name;
  float duration = 0;
  std::vector<Channel> channels;
};

struct Model {
  /// The nodes in depth-first order, with children in the file's order.
  std::vector<ModelNode> nodes;
  /// The local matrix of each node with all its digits; empty unless some node is far from its parent.
  std::vector<glm::dmat4> exactLocals;
  std::vector<Skin> skins;
  std::vector<Clip> clips;
  /// The names of its material variants.
  std::vector<std::string> variants;
  /// The value in the file of each factor that a clip changes.
  std::map<FactorId, Vec4> animatedFactors;
  /// Unique to this reading of the file.
  std::uint64_t serial = 0;
  /// The `env`, `camera` and `view` that an export noted in the scene's `extras.diorama`, unchecked.
  Value settings;
  /// The paths of the external buffers and images that the model uses, joined to its folder.
  std::vector<std::string> files;
  /// Problems that did not stop the load, such as a broken image or an unsupported extension.
  Diagnostics diagnostics;
};

/// The one parameter of a model that has variants, and its entry in a file's `params`.
inline constexpr const char* kModelVariant = "variant";
Value variantDeclarationOf(const Model& model);
/// A copy of the model in which the meshes have the materials of one of its `variants`.
Model modelInVariant(const Model& model, std::size_t variant);

}  // namespace diorama
