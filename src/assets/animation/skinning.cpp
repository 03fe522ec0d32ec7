#include "assets/animation/skinning.hpp"

#include <algorithm>

#include "assets/animation/deform.hpp"

namespace diorama {

std::shared_ptr<const SkinnedMesh> SkinnedMesh::of(std::shared_ptr<const Mesh> source,
                                                   std::span<const float> weights) {
  auto result = std::make_shared<SkinnedMesh>();
  const bool morphs = std::ranges::any_of(weights, [](float weight) { return weight != 0; });
  result->mesh = morphs ? deformed(*source, {}, weights) : source;
  result->source = std::move(source);
  result->weights.assign(weights.begin(), weights.end());
  for (const Primitive& primitive : result->mesh->primitives) {
    const Geometry& geometry = *primitive.geometry;
    const Geometry& rest = geometry.unposed();
    if (rest.joints.empty()) result->rigidBounds.add(geometry.bounds);
    for (std::size_t vertex = 0; vertex < rest.joints.size(); ++vertex) {
      for (int slot = 0; slot < 4; ++slot) {
        const std::size_t joint = rest.joints[vertex][slot];
        if (joint >= result->jointBounds.size()) result->jointBounds.resize(joint + 1);
        if (rest.weights[vertex][slot] > 0) result->jointBounds[joint].add(geometry.positions[vertex]);
      }
    }
  }
  return result;
}

SkinPose::SkinPose(std::shared_ptr<const SkinnedMesh> skinned, std::vector<Affine> joints)
    : skinned_(std::move(skinned)), joints_(std::move(joints)), bounds_(skinned_->rigidBounds) {
  // A vertex ends between the places to which its joints would each take it.
  for (std::size_t joint = 0; joint < skinned_->jointBounds.size(); ++joint)
    bounds_.add(joints_[joint] * skinned_->jointBounds[joint]);
}

const std::shared_ptr<const Mesh>& SkinPose::mesh() const {
  std::call_once(computed_, [&] { mesh_ = deformed(*skinned_->source, joints_, skinned_->weights); });
  return mesh_;
}

}  // namespace diorama
