#include "compose/rig.hpp"

#include <algorithm>
#include <glm/vector_relational.hpp>

#include "assets/animation/deform.hpp"
#include "compose/far_parts.hpp"

namespace diorama {
namespace {

bool isNearlyIdentity(const Affine& matrix) {
  for (std::size_t row = 0; row < 3; ++row) {
    if (!glm::all(glm::lessThan(glm::abs(matrix.rows[row] - Affine{}.rows[row]), Vec4(1e-6F)))) return false;
  }
  return true;
}

const Part& partOfRig(const Template& source, PartIndex index) { return source.parts[index]; }
const Part& partOfRig(const Instance& instance, PartIndex index) { return instance[index]; }

/// `parts` is a Template or an Instance, in which `partOf(node)` is a model node, or with -1 the model
/// itself. In glTF the joints alone place a skinned mesh, so its node's own matrix is undone here. It is
/// empty in the bind pose.
template <class Parts, class PartOf>
std::vector<Affine> jointsOf(const Model& model, int index, const Parts& parts, const PartOf& partOf) {
  const ModelNode& node = model.nodes[index];
  const bool isMeshFar = isFar(partOfRig(parts, partOf(index)).matrix.position());
  const DVec3 origin = isMeshFar ? exactPlaceIn(parts, partOf(index)) : DVec3(0);
  const auto matrixOf = [&](int at) {
    const PartIndex part = partOf(at);
    const Affine matrix = part == kInstanceItself ? Affine{} : partOfRig(parts, part).matrix;
    return isMeshFar ? withPosition(matrix, exactPlaceIn(parts, part) - origin) : matrix;
  };
  std::vector<Affine> joints;
  if (const auto toMesh = node.skin >= 0 ? inverse(matrixOf(index)) : std::nullopt) {
    const Skin& skin = model.skins[node.skin];
    joints.resize(skin.joints.size());
    for (std::size_t i = 0; i < joints.size(); ++i) {
      joints[i] = *toMesh * matrixOf(skin.joints[i]) * skin.inverseBinds[i];
    }
    if (std::ranges::all_of(joints, isNearlyIdentity)) joints.clear();
  }
  return joints;
}

/// Gives the look its skin pose, or where the GPU cannot pose the mesh, its posed vertices.
void bend(Look& look, LookPose& pose, const ModelNode& node, std::vector<Affine> joints,
          std::span<const float> weights) {
  if (joints.empty() || !node.skinned) {
    pose.skin = nullptr;
    look.mesh = deformed(*node.mesh, joints, weights);
    return;
  }
  std::shared_ptr<const SkinnedMesh> skinned = pose.skin ? pose.skin->skinned() : node.skinned;
  if (!std::ranges::equal(weights, skinned->weights)) skinned = SkinnedMesh::of(node.mesh, weights);
  look.mesh = skinned->mesh;
  pose.skin = std::make_shared<const SkinPose>(std::move(skinned), std::move(joints));
}

bool bends(const ModelNode& node) { return node.mesh && (node.skin >= 0 || !node.weights.empty()); }

bool hasAnimatedMaterial(const Model& model, const ModelNode& node) {
  const auto isAnimated = [&](const Primitive& primitive) {
    const auto found = model.animatedFactors.lower_bound({primitive.material.inFile.index, 0});
    return found != model.animatedFactors.end() && found->first.material == primitive.material.inFile.index;
  };
  return node.mesh && !model.animatedFactors.empty() &&
         std::ranges::any_of(node.mesh->primitives, isAnimated);
}

void takeRestPose(Template& result) {
  const Model& model = *result.model;
  if (std::ranges::none_of(model.nodes, bends)) return;
  const auto partOf = [](int node) { return PartIndex{node}; };
  result.bounds = {};
  for (const PartIndex index : result.drawn) {
    Part& part = result.parts[index];
    const ModelNode& node = model.nodes[index];
    if (bends(node)) {
      part.state.look = std::make_shared<Look>(
          Look{frozen(*deformed(*node.mesh, jointsOf(model, index, result, partOf), node.weights))});
    }
    result.bounds.add(part.matrix * part.state.look->bounds());
  }
}

void addToRig(Rig& rig, const PartInfo& info, PartIndex part) {
  const auto node = static_cast<int>(info.modelNode - info.model->nodes.data());
  if (bends(*info.modelNode) || hasAnimatedMaterial(*info.model, *info.modelNode))
    rig.deformable.push_back(node);
  rig.parts.resize(info.model->nodes.size());
  rig.parts[node] = part;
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

const Pose& poseOf(const Instance& instance, const Rig& rig) {
  static const Pose kAtRest;
  return instance.poses && instance.poses->contains(rig.owner) ? instance.poses->at(rig.owner) : kAtRest;
}

std::span<const float> weightsShownBy(const Look& look) {
  return look.skin() != nullptr ? look.skin()->skinned()->weights : look.mesh->weights;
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
  const auto partOf = [&](int node) { return node < 0 ? rig.owner : rig.parts[node]; };
  const Pose& wanted = poseOf(instance, rig);
  for (const int node : rig.deformable) {
    const ModelNode& modelNode = rig.model->nodes[node];
    const Look& current = *instance[rig.parts[node]].state.look;
    const std::span<const float> weights =
        wanted.weights.contains(node) ? wanted.weights.at(node) : modelNode.weights;
    const LookPose before = current.pose ? *current.pose : LookPose{};
    LookPose pose{before.skin,
                  wanted.factors && hasAnimatedMaterial(*rig.model, modelNode) ? wanted.factors : nullptr};
    const bool reshapes = bends(modelNode) && (!std::ranges::equal(weights, weightsShownBy(current)) ||
                                               anyBone(rig, node, hasMoved));
    if (!reshapes && pose == before) continue;
    Look look = current;
    const Look& shared = *source.parts[rig.parts[node]].state.look;
    if (reshapes && std::ranges::equal(weights, weightsShownBy(shared)) &&
        !anyBone(rig, node, hasLeftTemplate)) {
      // Back at rest it shares the template's mesh again, and so its batch.
      look.mesh = shared.mesh;
      pose.skin = shared.pose ? shared.pose->skin : nullptr;
    } else if (reshapes) {
      bend(look, pose, modelNode, jointsOf(*rig.model, node, instance, partOf), weights);
    }
    if (look.mesh == current.mesh && pose == before) continue;
    look.pose = pose == LookPose{} ? nullptr : std::make_shared<const LookPose>(std::move(pose));
    instance.edit(rig.parts[node]).state.look = std::make_shared<const Look>(std::move(look));
    restyled.push_back(rig.parts[node]);
  }
}

}  // namespace

bool isRigged(const Model& model) { return !model.clips.empty() || std::ranges::any_of(model.nodes, bends); }

void findRigs(Template& result) {
  if (result.model) takeRestPose(result);
  std::map<PartIndex, Rig> rigs;
  std::map<const Model*, bool> rigged;
  for (PartIndex part = 0; part < result.size(); ++part) {
    const PartInfo& info = result.info[part];
    if (info.modelNode == nullptr) continue;
    const auto [known, isNew] = rigged.try_emplace(info.model);
    if (isNew) known->second = isRigged(*info.model);
    if (!known->second) continue;

    addToRig(rigs.try_emplace(info.owner, Rig{info.owner, info.model}).first->second, info, part);
  }
  for (auto& [owner, rig] : rigs) result.rigs.push_back(std::move(rig));
}

const Rig* rigOf(const Template& source, PartIndex owner) {
  const auto found = std::ranges::lower_bound(source.rigs, owner, {}, &Rig::owner);
  return found != source.rigs.end() && found->owner == owner ? &*found : nullptr;
}

std::shared_ptr<const Rig> rigToPose(const std::shared_ptr<const Template>& source, PartIndex owner) {
  if (const Rig* rig = rigOf(*source, owner)) return {source, rig};
  auto rig = std::make_shared<Rig>(Rig{owner});
  for (PartIndex part = 0; part < source->size(); ++part) {
    const PartInfo& info = source->info[part];
    if (info.owner != owner || info.modelNode == nullptr) continue;
    rig->model = info.model;
    addToRig(*rig, info, part);
  }
  return rig;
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
