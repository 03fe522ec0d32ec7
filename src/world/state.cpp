#include "world/state.hpp"

#include "world/frame/place.hpp"
#include "world/store/store.hpp"

namespace diorama {

Bounds SlotView::bounds() const { return placedBounds(matrix, extent); }

WorldState::WorldState(WorldOptions options)
    : library(std::move(options.files), std::move(options.project), options.memoryBudget, options.streams),
      store(std::make_unique<WorldStore>()),
      slots(store->slots),
      components(store->components) {}

WorldState::~WorldState() = default;

NodeRef WorldState::find(NodeId node) const { return slots.find(node); }
NodeId WorldState::id(NodeRef ref) const { return slots.id(ref); }
PartIndex WorldState::partIndex(SlotIndex slot, PartId part) const { return slots.partIndex(slot, part); }
NodeView WorldState::stateOf(NodeRef ref) const { return slots.stateOf(ref); }

std::uint16_t WorldState::flagsOf(NodeRef ref) const {
  return Flags::combine(slots.heads[ref.slot].flags, ref.isPart() ? slots.part(ref).state.flags : 0);
}

const ModelNode* WorldState::modelNodeOf(NodeRef ref) const {
  return ref.isPart() ? slots.instance(ref.slot)->source().info[ref.part].modelNode : nullptr;
}

SlotIndex WorldState::slotLimit() const { return slots.size(); }
bool WorldState::isNode(SlotIndex slot) const { return slots.heads[slot].isNode; }

SlotView WorldState::view(SlotIndex slot) const {
  const SlotContent& content = slots.content(slot);
  return {slots.worlds[slot],     content.extent,          content.look,
          content.instance.get(), slots.heads[slot].flags, content.hasFarParts};
}

const Instance* WorldState::instanceOf(SlotIndex slot) const { return slots.instance(slot); }

Bounds WorldState::boundsOf(SlotIndex slot) const { return view(slot).bounds(); }

SourceFile* WorldState::fileOf(SceneId scene) const {
  const SceneState* open = store->scene(scene);
  return open != nullptr ? open->placed->file : nullptr;
}

std::optional<Light> lightOf(const Fields& fields, const ModelNode* model) {
  if (fields.source != Source::Light && (model == nullptr || !model->light)) return std::nullopt;
  LightFields light = fields.rare ? fields.rare->light : LightFields{};
  if ((light.set & LightFields::kIntensity) == 0)
    light.value.intensity = light.value.kind == LightKind::Sun ? 3 : 10;
  if ((light.set & LightFields::kShadows) != 0) light.value.shadows = light.shadows;
  return light.value;
}

}  // namespace diorama
