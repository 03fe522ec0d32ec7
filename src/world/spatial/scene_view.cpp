#include "world/store/store.hpp"

namespace diorama {

namespace {

/// An export notes which of its cameras was the view. That counts only when the file is opened as a scene.
bool isExportedView(const SceneState& scene, const SlotContent& slot, int rank) {
  const Model* model = slot.instance ? slot.instance->source().model.get() : nullptr;
  return scene.placed->file->form == SceneForm::Model && model != nullptr &&
         model->settings["view"] == Value(rank);
}

}  // namespace

std::optional<View> World::view(NodeId camera) const {
  const std::optional<Camera> lens = this->camera(camera);
  if (!lens) return std::nullopt;
  const Affine matrix = worldMatrix(camera);
  return View{matrix.position(), lookRotation(-matrix.axis(2), matrix.axis(1)), *lens};
}

View World::view(float aspect) const {
  state_->noteRead({}, Change::kSettings);
  if (const SceneState* first = state_->store->scene({})) {
    int rank = 0;
    for (const NodeId node : withSource(Source::Camera)) {
      const SlotContent& slot = state_->slots.content(node.slot);
      if (slot.placed->scene != first->id || slot.placed->origin == Origin::Generated) continue;
      if ((node.part == 0 || isExportedView(*first, slot, rank++)) && active(node)) return *view(node);
    }
    if (const std::optional<CameraBlock>& block = first->settingsInForce().camera) {
      return {block->position, lookRotation(block->target - block->position)};
    }
  }
  return View::framing(bounds(), aspect);
}

}  // namespace diorama
