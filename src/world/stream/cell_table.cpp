#include "world/stream/cell_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "world/addresses.hpp"
#include "world/store/cell_slots.hpp"
#include "world/store/scene_stack.hpp"

namespace diorama {
namespace {

/// The smallest box of floats around one of doubles.
Bounds floatBoxAround(DVec3 min, DVec3 max) {
  Bounds box;
  for (int axis = 0; axis < 3; ++axis) {
    box.min[axis] = std::nextafter(static_cast<float>(min[axis]), -kInfinity);
    box.max[axis] = std::nextafter(static_cast<float>(max[axis]), kInfinity);
  }
  return storable(box);
}

template <class Vector>
bool boxesTouch(Vector aMin, Vector aMax, Vector bMin, Vector bMax) {
  return glm::all(glm::lessThanEqual(aMin, bMax)) && glm::all(glm::lessThanEqual(bMin, aMax));
}

}  // namespace

std::vector<NodeId> CellTable::sync() {
  std::vector<NodeId>& recomposed = world_.store->cells.recomposed;
  if (ofSlot_.empty() && recomposed.empty()) return {};
  world_.updateTransforms();
  if (ofSlot_.empty()) cursor_ = world_.log.cursorAtEnd();
  cursor_.listScenes = true;
  std::vector<SlotIndex> slots;
  const ChangeRuns changes = world_.log.read(cursor_);
  if (changes.everything) {
    for (const auto& entry : ofSlot_) slots.push_back(entry.first);
  }
  constexpr std::uint16_t kMatters =
      Change::kMoved | Change::kRemoved | Change::kHierarchy | Change::kRestyled;
  changes.forEach(kMatters, [&](const Change& change) {
    if (!slots.empty() && slots.back() == change.node.slot) return;
    const auto found = ofSlot_.find(change.node.slot);
    if (found != ofSlot_.end() && (change.node.part == 0 || found->second.back().part != 0))
      slots.push_back(change.node.slot);
  });
  for (const NodeId slot : std::exchange(recomposed, {})) slots.push_back(slot.slot);
  std::ranges::sort(slots);
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());

  std::vector<NodeId> losers;
  for (const SlotIndex slot : slots) {
    if (syncSlot(slot) && world_.isNode(slot)) losers.push_back(world_.id({slot}));
  }
  return losers;
}

std::vector<NodeId> CellTable::cellsOf(SlotIndex slot) const {
  std::vector<NodeId> cells;
  if (!world_.isNode(slot)) return cells;
  if (isCell(world_, {slot})) cells.push_back(world_.id({slot}));
  const Instance* instance = world_.slots.instance(slot);
  if (instance == nullptr) return cells;
  for (const PartIndex part : instance->source().cells) {
    if (const NodeId id = world_.id({slot, part}); world_.find(id)) cells.push_back(id);
  }
  return cells;
}

bool CellTable::syncSlot(SlotIndex slot) {
  std::vector<NodeId> now = cellsOf(slot);
  bool lostAny = false;
  if (const auto before = ofSlot_.extract(slot)) {
    for (const NodeId cell : before.mapped()) {
      if (std::ranges::count(now, cell) > 0) continue;
      erase(cell);
      lostAny = true;
    }
    moveEnds_.erase(before.mapped().front().instance());
  }
  for (const NodeId cell : now) {
    const CellRecord record = recordOf(cell);
    const auto [place, isNew] = places_.try_emplace(cell, records_.size());
    if (isNew) records_.emplace_back();
    CellRecord& known = records_[place->second];
    if (isNew || known.min != record.min || known.max != record.max || known.distance != record.distance)
      ++version_;
    known = record;
  }
  if (now.empty()) return lostAny;
  noteMoveEnds(slot);
  ofSlot_[slot] = std::move(now);
  return lostAny;
}

CellRecord CellTable::recordOf(NodeId cell) const {
  const StreamFields& stream = world_.stateOf(world_.find(cell)).fields->rare->stream;
  const DVec3 origin = owner_.exactWorldPosition(cell);
  Affine matrix = owner_.worldMatrix(cell);
  for (Vec4& row : matrix.rows) row.w = 0;
  const Bounds box = (matrix * fromUnloadedSpace(cell)) * stream.bounds;
  return {cell, stream.distance, origin + DVec3(box.min), origin + DVec3(box.max)};
}

void CellTable::erase(NodeId cell) {
  const std::uint32_t place = places_.extract(cell).mapped();
  records_[place] = records_.back();
  records_.pop_back();
  if (place < records_.size()) places_[records_[place].node] = place;
  corrections_.erase(cell);
  ++version_;
}

void CellTable::noteMoveEnds(SlotIndex slot) {
  std::vector<std::string> ends;
  const auto note = [&](const auto& override) {
    if ((override.fields->set & Fields::kParent) == 0 || override.address.empty()) return;
    ends.push_back(addressOf(world_, {slot}) + "/" + override.address);
    ends.push_back(override.fields->rare->parent);
  };
  const InstanceFields& instance = *world_.slots.content(slot).fields->instance;
  if (instance.restructures) std::ranges::for_each(instance.overrides, note);
  std::ranges::for_each(siteOfSlot(world_, slot).routed, note);
  if (!ends.empty()) moveEnds_[world_.id({slot})] = std::move(ends);
}

const CellRecord* CellTable::find(NodeId node) const {
  const auto place = places_.find(node);
  return place != places_.end() ? &records_[place->second] : nullptr;
}

Affine CellTable::fromUnloadedSpace(NodeId cell) const {
  const auto found = corrections_.find(cell);
  return found != corrections_.end() && world_.store->cells.loaded.contains(cell) ? found->second : Affine{};
}

void CellTable::noteLoaded(NodeId cell, const Transform& before) {
  corrections_.erase(cell);
  const Transform now = owner_.transform(cell);
  if (now == before) return;
  if (const std::optional<Affine> back = inverse(toAffine(now)))
    corrections_[cell] = *back * toAffine(before);
  world_.store->cells.recomposed.push_back(cell.instance());
}

bool CellTable::anyTouching(DVec3 min, DVec3 max, const std::function<bool(const CellRecord&)>& test) const {
  if (std::exchange(treeVersion_, version_) != version_) {
    std::vector<BoxEntry> entries(records_.size());
    for (std::uint32_t i = 0; i < entries.size(); ++i)
      entries[i] = {floatBoxAround(records_[i].min, records_[i].max), i};
    tree_ = Bvh(std::move(entries));
  }
  const Bounds asked = floatBoxAround(min, max);
  bool found = false;
  tree_.walk([&](const Bounds& box) { return !found && boxesTouch(box.min, box.max, asked.min, asked.max); },
             [&](std::uint32_t item) {
               const CellRecord& record = records_[item];
               found = boxesTouch(record.min, record.max, min, max) && test(record);
             });
  return found;
}

}  // namespace diorama
