#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "assets/animation/skinning.hpp"
#include "assets/gltf/accessor.hpp"
#include "assets/gltf/nodes.hpp"

namespace diorama {
namespace {

Skin gltfSkin(const GltfFile& file, const Json& json, const NodeOrder& order) {
  Skin skin;
  for (const Json& joint : json["joints"].items()) skin.joints.push_back(joint.in(order.partOf));
  if (skin.joints.empty()) json.refuse("has no joints");
  skin.inverseBinds.resize(skin.joints.size());
  if (const Json reference = json["inverseBindMatrices"]) {
    const std::vector<Mat4> matrices = Accessor::at(file, reference).read<Mat4>();
    if (matrices.size() < skin.joints.size()) {
      reference.refuse(fmt::format("has {} matrices for {} joints", matrices.size(), skin.joints.size()));
    }
    for (std::size_t joint = 0; joint < skin.joints.size(); ++joint)
      skin.inverseBinds[joint] = toAffine(matrices[joint]);
  }
  // A joint outside the scene is no part and never moves, so its place goes into its inverse bind matrix.
  const std::vector<Json> joints = json["joints"].items();
  for (std::size_t i = 0; i < joints.size(); ++i) {
    if (skin.joints[i] < 0) skin.inverseBinds[i] = joints[i].in(order.placeOutside) * skin.inverseBinds[i];
  }
  return skin;
}

/// One more than the highest joint that a mesh names. Each mesh and geometry is looked through once.
class JointCounter {
 public:
  std::size_t of(const Mesh& mesh) {
    const auto [entry, added] = meshes_.try_emplace(&mesh, 0);
    if (!added) return entry->second;
    for (const Primitive& primitive : mesh.primitives)
      entry->second = std::max(entry->second, of(*primitive.geometry));
    return entry->second;
  }

 private:
  std::size_t of(const Geometry& geometry) {
    const auto [entry, added] = geometries_.try_emplace(&geometry, 0);
    if (!added) return entry->second;
    for (const auto& joints : geometry.joints) {
      entry->second = std::max(entry->second, std::size_t{1} + std::ranges::max(joints));
    }
    return entry->second;
  }

  std::unordered_map<const Mesh*, std::size_t> meshes_;
  std::unordered_map<const Geometry*, std::size_t> geometries_;
};

}  // namespace

void readGltfSkins(const GltfFile& file, const NodeOrder& order, Model& model, GltfNotes& notes) {
  const std::vector<Json> skins = file.root["skins"].items();
  model.skins.resize(skins.size());
  JointCounter counter;
  std::unordered_map<const Mesh*, std::shared_ptr<const SkinnedMesh>> prepared;
  for (std::size_t part = 0; part < model.nodes.size(); ++part) {
    const Json reference = order.json[part]["skin"];
    ModelNode& node = model.nodes[part];
    if (!reference || !node.mesh) continue;
    const std::size_t needed = counter.of(*node.mesh);
    if (needed == 0) {
      notes.slip(reference, "is given to a mesh that has no joints", "the mesh moves with its node");
      continue;
    }
    // Only a skin that places vertices is read, so a flaw in another costs nothing.
    node.skin = static_cast<int>(reference.index(skins.size()));
    Skin& skin = model.skins[node.skin];
    if (skin.joints.empty()) skin = gltfSkin(file, skins[node.skin], order);
    if (needed > skin.joints.size())
      reference.refuse(
          fmt::format("has {} joints, but the mesh uses joint {}", skin.joints.size(), needed - 1));
    if (!node.mesh->instances.empty()) continue;
    std::shared_ptr<const SkinnedMesh>& skinned = prepared[node.mesh.get()];
    if (!skinned) {
      file.spend(reference, needed * sizeof(Bounds));
      skinned = SkinnedMesh::of(node.mesh, std::vector<float>(node.weights.size(), 0));
    }
    node.skinned = skinned;
  }
}

}  // namespace diorama
