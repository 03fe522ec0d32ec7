#include "assimp/skin.hpp"

#include <fmt/core.h>

#include <cmath>
#include <glm/gtc/type_ptr.hpp>

namespace diorama::model_import {

float Skin::placeOf(std::size_t part, const glm::dmat4& inverseBind) {
  const Joint joint{part, Mat4(job_.space.convert(inverseBind))};
  const auto place = std::ranges::find(joints_, joint) - joints_.begin();
  if (place == std::ssize(joints_)) joints_.push_back(joint);
  return static_cast<float>(place);
}

std::vector<Influences> Skin::bind(const aiMesh& mesh) {
  std::vector<Influences> vertices(mesh.mNumVertices);
  for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
    const std::optional<std::size_t> part = job_.hierarchy.find(bone->mName.C_Str());
    if (!part) {
      job_.warn("model-flaw", fmt::format("the joint \"{}\" is no node of the file, so it moves nothing",
                                          bone->mName.C_Str()));
      continue;
    }
    const float joint = placeOf(*part, toGlm(bone->mOffsetMatrix));
    for (const aiVertexWeight& pull :
         std::span(bone->mWeights, bone->mWeights != nullptr ? bone->mNumWeights : 0)) {
      if (pull.mVertexId >= vertices.size() || !std::isfinite(pull.mWeight)) continue;
      auto& [joints, weights] = vertices[pull.mVertexId];
      int lightest = 0;
      for (const int slot : {1, 2, 3}) lightest = weights[slot] < weights[lightest] ? slot : lightest;
      if (pull.mWeight <= weights[lightest]) continue;
      joints[lightest] = joint;
      weights[lightest] = pull.mWeight;
    }
  }
  std::optional<float> ownJoint;
  for (auto& [joints, weights] : vertices) {
    if (const float sum = weights.x + weights.y + weights.z + weights.w; sum > 0) {
      weights /= sum;
      continue;
    }
    if (!ownJoint) ownJoint = placeOf(owner_, job_.hierarchy.parts[owner_].meshMatrix);
    joints.x = *ownJoint;
    weights.x = 1;
  }
  return vertices;
}

std::size_t Skin::write() {
  Value::Array parts;
  std::vector<float> matrices;
  for (const Joint& joint : joints_) {
    parts.emplace_back(joint.part);
    matrices.insert(matrices.end(), glm::value_ptr(joint.inverseBind),
                    glm::value_ptr(joint.inverseBind) + 16);
  }
  return job_.glb.add("skins",
                      Value::Object{{"joints", std::move(parts)},
                                    {"inverseBindMatrices", job_.glb.floats(matrices, 16, Use::Data)}});
}

}  // namespace diorama::model_import
