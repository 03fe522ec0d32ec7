#include "world/state.hpp"

#include <algorithm>

namespace diorama {

WorldState::WorldState(WorldOptions options)
    : library(std::move(options.files), std::move(options.project), options.memoryBudget),
      slots(1),
      heads(1),
      locals(1),
      worlds(1),
      extents(1),
      bounds(1) {}

WorldState::~WorldState() = default;

SceneState* WorldState::scene(SceneId id) {
  const auto found = id ? std::ranges::find(scenes, id, &SceneState::id) : scenes.begin();
  return found == scenes.end() ? nullptr : &*found;
}

SlotExtra& WorldState::extra(SlotIndex slot) {
  if (!slots[slot].extra) slots[slot].extra = std::make_unique<SlotExtra>();
  return *slots[slot].extra;
}

void WorldState::record(NodeId node, std::uint16_t kinds, std::uint16_t component) {
  if ((kinds & ~(Change::kMoved | Change::kComponents)) != 0) ++structureVersion;
  if (!muted) append({node, kinds, component});
}

void WorldState::growJournal() {
  std::vector<Change> larger;
  larger.reserve(std::max<std::size_t>(2 * journal.size(), 64));
  larger.assign(journal.begin(), journal.end());
  outgrownJournals.push_back(std::exchange(journal, std::move(larger)));
}

Changes WorldState::changes(ChangeCursor& cursor) const {
  const std::uint64_t from = std::exchange(cursor.position, journalStart + journal.size());
  if (from < journalStart || from > cursor.position) return {true, {}};
  return {false, std::span(journal).subspan(from - journalStart)};
}

Transform& WorldState::writePartTransform(NodeRef ref, std::uint16_t bits) {
  SlotHead& head = heads[ref.slot];
  if (!head.queued) moved.push_back(ref.slot);
  head.queued = head.partsStale = slots[ref.slot].partsWritten = true;
  std::vector<PartIndex>& movedParts = extra(ref.slot).movedParts;
  if (movedParts.empty() || movedParts.back() != ref.part) movedParts.push_back(ref.part);
  Part& part = slots[ref.slot].instance->edit(ref.part);
  part.state.written |= bits;
  return part.local;
}

std::optional<Light> lightOf(const NodeState& state, const ModelNode* model) {
  const Fields& fields = *state.fields;
  if (fields.source != Source::Light && (model == nullptr || !model->light)) return std::nullopt;
  LightFields light = fields.rare ? fields.rare->light : LightFields{};
  if ((light.set & LightFields::kIntensity) == 0)
    light.value.intensity = light.value.kind == LightKind::Sun ? 3 : 10;
  return light.value;
}

}  // namespace diorama
