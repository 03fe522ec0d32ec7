#include "world/state.hpp"

namespace diorama {

std::optional<View> World::view(NodeId camera) const {
  const std::optional<Camera> lens = this->camera(camera);
  if (!lens) return std::nullopt;
  const Affine matrix = worldMatrix(camera);
  return View{matrix.position(), lookRotation(-matrix.axis(2), matrix.axis(1)), *lens};
}

View World::view(float aspect) const {
  state_->noteRead({}, Change::kSettings);
  if (const SceneState* first = state_->scene({})) {
    for (const NodeId node : withSource(Source::Camera)) {
      const Slot& slot = state_->slots[node.slot];
      if (node.part == 0 && slot.scene == first->id && slot.origin != Origin::Generated) return *view(node);
    }
    if (const std::optional<CameraBlock>& block = first->unit->file->document->file().camera) {
      return {block->position, lookRotation(block->target - block->position)};
    }
  }
  return View::framing(bounds(), aspect);
}

}  // namespace diorama
