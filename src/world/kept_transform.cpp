#include "world/kept_transform.hpp"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/gtc/quaternion.hpp>

namespace diorama {

Transform keptTransform(const Affine& change, const Transform& local, const Fields& node) {
  // The longest axis keeps its direction best, so only the proportions of the scale matter. With two or three
  // axes of no length, short ones stand in for them, to keep the rotation for when the node grows again.
  const Vec3 size = glm::abs(local.scale);
  const float longest = std::max({size.x, size.y, size.z});
  const int zeros =
      static_cast<int>(size.x == 0) + static_cast<int>(size.y == 0) + static_cast<int>(size.z == 0);
  Vec3 weights(1);
  for (int i = 0; longest > 0 && i < 3; ++i)
    weights[i] = size[i] == 0 && zeros == 1 ? 0 : std::max(size[i] / longest, 1.F / 1024);

  Transform kept = decompose(change * toAffine(Transform{local.position, local.rotation, weights}));
  if (kept.scale.x < 0 && node.rare && !node.rare->components["Spin"].isNull()) {
    kept.rotation = kept.rotation * Quat(0, 1, 0, 0);
    kept.scale = -glm::abs(kept.scale);
  }
  for (int i = 0; i < 3; ++i) kept.scale[i] = size[i] == 0 ? 0 : kept.scale[i] / weights[i] * local.scale[i];
  return kept;
}

std::optional<DVec3> keptFarPosition(const World& world, NodeId node, NodeId parent) {
  const auto isFarAway = [&](NodeId each) { return isFar(world.worldMatrix(each).position()); };
  if (!isFarAway(node) && !isFarAway(parent) && !isFarAway(world.parent(node))) return std::nullopt;
  return world.toLocalSpace(parent, world.toWorldSpace(world.parent(node), world.exactPosition(node)));
}

}  // namespace diorama
