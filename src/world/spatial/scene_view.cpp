#include "core/text.hpp"
#include "world/frame/place.hpp"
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
  View view{matrix.position(), lookRotation(-matrix.axis(2), matrix.axis(1)), *lens};
  if (isFar(view.position)) view.setExactPosition(exactWorldPosition(camera));
  return view;
}

NodeId World::viewCamera() const {
  state_->noteRead({}, Change::kSettings);
  if (const NodeId chosen = state_->store->chosenCamera; active(chosen) && camera(chosen)) return chosen;
  const SceneState* first = state_->store->scene({});
  if (first == nullptr) return {};
  int rank = 0;
  for (const NodeId node : withSource(Source::Camera)) {
    const SlotContent& slot = state_->slots.content(node.slot);
    if (slot.placed->scene != first->id || slot.placed->origin == Origin::Generated) continue;
    if ((node.part == 0 || isExportedView(*first, slot, rank++)) && active(node)) return node;
  }
  return {};
}

Result<> World::setViewCamera(NodeId node) {
  if (node && !camera(node)) {
    return fail("bad-value",
                (alive(node) ? quote(address(node)) : "a removed node") +
                    " is not a camera; choose a node that has a `camera`",
                location(node));
  }
  if (std::exchange(state_->store->chosenCamera, node) != node) state_->record({}, Change::kSettings);
  return {};
}

View World::view(float aspect) const {
  if (const NodeId node = viewCamera()) return *view(node);
  const SceneState* first = state_->store->scene({});
  if (const CameraBlock* block =
          first != nullptr && first->settingsInForce().camera ? &*first->settingsInForce().camera : nullptr) {
    View view{.rotation = lookRotation(block->target - block->position)};
    view.setExactPosition(block->position);
    return view;
  }
  const Bounds all = bounds();
  const DVec3 origin = all.empty() || !isFinite(all.center()) ? DVec3(0) : originNear(all.center());
  return origin == DVec3(0) ? View::framing(all, aspect)
                            : View::framing(boundsFrom(origin), aspect).from(-origin);
}

}  // namespace diorama
