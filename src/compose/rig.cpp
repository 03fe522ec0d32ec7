#include "compose/rig.hpp"

#include <algorithm>
#include <glm/vector_relational.hpp>

#include "assets/animation/deform.hpp"

namespace diorama {
namespace {

bool isNearlyIdentity(const Affine& matrix) {
  for (std::size_t row = 0; row < 3; ++row) {
    if (!glm::all(glm::lessThan(glm::abs(matrix.rows[row] - Affine{}.rows[row]), Vec4(1e-6F)))) return false;
  }
  return true;
}

/// `matrixOf(node)` places a model node, or with -1 the model itself. In glTF the joints alone place a
/// skinned mesh, so its node's own matrix is undone here.
template <class MatrixOf>
std::shared_ptr<const Mesh> meshInPose(const Model& model, int index, std::span<const float> weights,
                                       const MatrixOf& matrixOf) {
  const ModelNode& node = model.nodes[index];
  std::vector<Affine> joints;
  if (const auto toMesh = node.skin >= 0 ? inverse(matrixOf(index)) : std::nullopt) {
    const Skin& skin = model.skins[node.skin];
    joints.resize(skin.joints.size());
    for (std::size_t i = 0; i < joints.size(); ++i) {
      joints[i] = *toMesh * matrixOf(skin.joints[i]) * skin.inverseBinds[i];
    }
    if (std::ranges::all_of(joints, isNearlyIdentity)) joints.clear();
  }
  return deformed(*node.mesh, joints, weights);
}

void wear(Part& part, std::shared_ptr<const Mesh> mesh) {
  auto look = std::make_shared<Look>(*part.state.look);
  look->mesh = std::move(mesh);
  part.state.look = std::move(look);
}

bool isDeformable(const ModelNode& node) { return node.mesh && (node.skin >= 0 || !node.weights.empty()); }

void takeRestPose(Template& result) {
  const Model& model = *result.model;
  if (std::ranges::none_of(model.nodes, isDeformable)) return;
  const auto matrixOf = [&](int node) { return node < 0 ? Affine{} : result.parts[node].matrix; };
  result.bounds = {};
  for (const PartIndex index : result.drawn) {
    Part& part = result.parts[index];
    const ModelNode& node = model.nodes[index];
    if (isDeformable(node)) wear(part, frozen(*meshInPose(model, index, node.weights, matrixOf)));
    result.bounds.add(part.matrix * part.state.look->bounds());
  }
}

/// Whether `test` holds for the part of a skinned node or of one of its joints.
template <class Test>
bool anyBone(const Rig& rig, int index, const Test& test) {
  const int skin = rig.model->nodes[index].skin;
  if (skin < 0) return false;
  return test(rig.parts[index]) || std::ranges::any_of(rig.model->skins[skin].joints, [&](int joint) {
           return joint >= 0 && test(rig.parts[joint]);
         });
}

std::span<const float> weightsInForce(const Instance& instance, const Rig& rig, int node) {
  if (instance.poses) {
    const auto pose = instance.poses->find(rig.owner);
    if (pose != instance.poses->end() && pose->second.weights.contains(node))
      return pose->second.weights.at(node);
  }
  return rig.model->nodes[node].weights;
}

/// `moved` is ascending, and none of it is below another.
void deformRig(Instance& instance, const Rig& rig, std::span<const PartIndex> moved,
               std::vector<PartIndex>& restyled) {
  const Template& source = instance.source();
  const auto hasMoved = [&](PartIndex part) {
    const auto after = std::ranges::upper_bound(moved, part);
    return after != moved.begin() && part < source.info[after[-1]].end;
  };
  const auto hasLeftTemplate = [&](PartIndex part) {
    return instance[part].matrix != source.parts[part].matrix;
  };
  const auto matrixOf = [&](int node) {
    const PartIndex part = node < 0 ? rig.owner : rig.parts[node];
    return part == kInstanceItself ? Affine{} : instance[part].matrix;
  };
  for (const int node : rig.deformable) {
    const std::span<const float> weights = weightsInForce(instance, rig, node);
    const std::shared_ptr<const Mesh>& current = instance[rig.parts[node]].state.look->mesh;
    if (std::ranges::equal(weights, current->weights) && !anyBone(rig, node, hasMoved)) continue;
    // Back at rest it shares the template's mesh again, and so its batch.
    std::shared_ptr<const Mesh> mesh = source.parts[rig.parts[node]].state.look->mesh;
    if (!std::ranges::equal(weights, mesh->weights) || anyBone(rig, node, hasLeftTemplate)) {
      mesh = meshInPose(*rig.model, node, weights, matrixOf);
    }
    if (mesh == current) continue;
    wear(instance.edit(rig.parts[node]), std::move(mesh));
    restyled.push_back(rig.parts[node]);
  }
}

}  // namespace

void findRigs(Template& result) {
  if (result.model) takeRestPose(result);
  std::map<PartIndex, Rig> rigs;
  for (PartIndex part = 0; part < result.size(); ++part) {
    const PartInfo& info = result.info[part];
    if (info.modelNode == nullptr || (info.model->skins.empty() && info.model->clips.empty())) continue;

    Rig& rig = rigs.try_emplace(info.owner, Rig{info.owner, info.model}).first->second;
    const auto node = static_cast<int>(info.modelNode - info.model->nodes.data());
    if (isDeformable(*info.modelNode)) rig.deformable.push_back(node);
    rig.parts.resize(info.model->nodes.size());
    rig.parts[node] = part;
  }
  for (auto& [owner, rig] : rigs) result.rigs.push_back(std::move(rig));
}

const Rig* rigOf(const Template& source, PartIndex owner) {
  const auto found = std::ranges::lower_bound(source.rigs, owner, {}, &Rig::owner);
  return found != source.rigs.end() && found->owner == owner ? &*found : nullptr;
}

std::vector<PartIndex> deformParts(Instance& instance, std::span<const PartIndex> moved) {
  const Template& source = instance.source();
  if (source.rigs.empty()) return {};
  std::vector<PartIndex> bones(moved.begin(), moved.end());
  // A part above a model carries its joints and meshes alike, which changes no pose.
  std::erase_if(bones, [&](PartIndex part) { return source.info[part].modelNode == nullptr; });
  std::ranges::sort(bones, {}, [&](PartIndex part) { return std::pair(source.info[part].owner, part); });
  std::vector<PartIndex> restyled;
  std::vector<PartIndex> tops;
  for (auto next = bones.begin(); next != bones.end(); tops.clear()) {
    const PartIndex owner = source.info[*next].owner;
    for (; next != bones.end() && source.info[*next].owner == owner; ++next) {
      if (tops.empty() || *next >= source.info[tops.back()].end) tops.push_back(*next);
    }
    if (const Rig* rig = rigOf(source, owner)) deformRig(instance, *rig, tops, restyled);
  }
  return restyled;
}

}  // namespace diorama
