#include "compose/far_parts.hpp"

#include <memory>
#include <optional>

namespace diorama {
namespace {

/// The axes that a part has from its model's file, if its rotation and scale say less than those.
std::optional<glm::dmat3> axesInModel(const PartInfo& info, const Transform& local) {
  const ModelNode* const node = info.modelNode;
  if (node == nullptr || local.rotation != node->local.rotation || local.scale != node->local.scale)
    return {};
  if (node->matrix && local != node->local) return {};
  if (!info.model->exactLocals.empty())
    return glm::dmat3(info.model->exactLocals[node - info.model->nodes.data()]);
  return node->matrix ? std::optional(axesOf(*node->matrix)) : std::nullopt;
}

}  // namespace

ExactTransform exactLocalOf(const Part& part) {
  ExactTransform local{part.local};
  const ExactTransform& kept = part.state.fields->transform;
  for (int axis = 0; axis < 3; ++axis) {
    if (kept.position[axis] == local.position[axis]) local.rest[axis] = kept.rest[axis];
  }
  return local;
}

void keepFarPosition(NodeState& state, const ExactTransform& local) {
  const ExactTransform& kept = state.fields->transform;
  if (kept.rest == local.rest && (kept.position == local.position || kept.rest == ExactTransform().rest))
    return;
  auto fields = std::make_shared<Fields>(*state.fields);
  fields->transform.takePosition(local);
  state.fields = std::move(fields);
}

glm::dmat3 exactAxesOf(const PartInfo& info, const Part& part) {
  const std::optional<glm::dmat3> given = axesInModel(info, part.local);
  return given ? *given : exactAxesOf(part.local);
}

DVec3 inParentSpace(const PartInfo& info, const Part& part, DVec3 point) {
  const DVec3 position = exactLocalOf(part).exactPosition();
  const std::optional<glm::dmat3> given = axesInModel(info, part.local);
  return given ? position + *given * point : inParentSpace(part.local, position, point);
}

DVec3 exactPlaceIn(const Template& source, PartIndex index) {
  DVec3 point(0);
  for (; index >= 0; index = source.info[index].parent)
    point = inParentSpace(source.info[index], source.parts[index], point);
  return point;
}

DVec3 exactPlaceIn(const Instance& instance, PartIndex index, DVec3 point) {
  for (; index >= 0; index = instance.source().info[index].parent) {
    point = inParentSpace(instance.source().info[index], instance[index], point);
    if (instance.anchors && instance.anchors->contains(index)) {
      const Affine& anchor = instance.anchors->at(index).matrix;
      return DVec3(anchor.position()) + axesOf(anchor) * point;
    }
  }
  return point;
}

}  // namespace diorama
