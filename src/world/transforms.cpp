// World matrices: reading them at any moment, and bringing the stored ones up to date.
#include <algorithm>
#include <glm/ext/quaternion_geometric.hpp>

#include "compose/rig.hpp"
#include "core/jobs.hpp"
#include "world/hierarchy.hpp"
#include "world/place.hpp"
#include "world/slots.hpp"

namespace diorama {
namespace {

/// Below this many slots, waking other threads costs more than it gains.
constexpr std::size_t kParallelSlots = 32768;
constexpr std::size_t kRunLength = 256;

void placeRange(WorldState& world, std::span<const SlotIndex> slots) {
  const PlaceArrays arrays{world.locals.data(), world.extents.data(), world.worlds.data(),
                           world.bounds.data()};
  std::array<PlaceJob, 64> jobs;
  std::size_t count = 0;
  for (const SlotIndex slot : slots) {
    const SlotHead& head = world.heads[slot];
    if (head.parentPart != 0) {
      const Instance& holder = *world.slots[head.parent].instance;
      const Affine parent = world.worlds[head.parent] * holder[parentOf(world, {slot}).part].matrix;
      placeSlots(std::array{PlaceJob{&parent, slot}}, arrays);
      continue;
    }
    jobs[count++] = {&world.worlds[head.parent], slot};
    if (count == jobs.size()) placeSlots({jobs.data(), std::exchange(count, 0)}, arrays);
  }
  placeSlots({jobs.data(), count}, arrays);
}

/// No slot of a wave is below another.
void placeWave(WorldState& world, std::span<const SlotIndex> wave) {
  if (wave.size() < kParallelSlots) {
    placeRange(world, wave);
    return;
  }
  constexpr std::size_t kShare = kParallelSlots / 8;
  parallelFor((wave.size() + kShare - 1) / kShare, [&](std::size_t job) {
    placeRange(world, wave.subspan(job * kShare, std::min(kShare, wave.size() - job * kShare)));
  });
}

void finishParts(WorldState& world, SlotIndex slot) {
  world.extra(slot).movedParts.clear();
  measureSlot(world, slot);
  world.bounds[slot] = world.worlds[slot] * world.extents[slot];
}

/// A slot that may have meshes to deform is added to `rigged`, and left for settleRigs to finish.
void settleParts(WorldState& world, SlotIndex slot, std::vector<SlotIndex>& rigged) {
  Instance* instance = world.slots[slot].instance.get();
  std::vector<PartIndex>& parts = world.extra(slot).movedParts;
  if (instance == nullptr || parts.empty()) return;
  instance->spread(parts);
  for (const PartIndex part : parts) world.record(world.id({slot, part}), Change::kMoved);
  for (const auto& [holder, list] : world.extra(slot).attached) {
    const PartIndex under = world.partIndex(slot, holder.first);
    const auto above = std::ranges::upper_bound(parts, under);
    if (above == parts.begin() || under >= instance->source().info[*(above - 1)].end) continue;
    for (SlotIndex child = list.first; child != 0; child = world.slots[child].next) world.markMoved(child);
  }
  if (std::ranges::all_of(instance->source().rigs, [](const Rig& rig) { return rig.deformable.empty(); })) {
    finishParts(world, slot);
  } else {
    rigged.push_back(slot);
  }
}

void settleRigs(WorldState& world, std::span<const SlotIndex> rigged) {
  std::vector<std::vector<PartIndex>> restyled(rigged.size());
  parallelFor(rigged.size(), [&](std::size_t i) {
    const Slot& slot = world.slots[rigged[i]];
    restyled[i] = deformParts(*slot.instance, slot.extra->movedParts);
    finishParts(world, rigged[i]);
  });
  if (world.muted) return;
  // A pose changes the answer to no query, so structureVersion stays.
  for (std::size_t i = 0; i < rigged.size(); ++i) {
    for (const PartIndex part : restyled[i]) world.append({world.id({rigged[i], part}), Change::kRestyled});
  }
}

/// A part's matrix in its instance, even while parts above it have moved since the last settle.
Affine currentPartMatrix(const WorldState& world, NodeRef node) {
  const Instance& instance = *world.slots[node.slot].instance;
  if (!world.heads[node.slot].partsStale) return instance[node.part].matrix;
  std::vector<PartIndex> chain;
  for (PartIndex at = node.part; at >= 0; at = instance.source().info[at].parent) chain.push_back(at);
  Affine matrix = instance.localMatrix(chain.back());
  std::for_each(chain.rbegin() + 1, chain.rend(),
                [&](PartIndex at) { matrix = matrix * instance.localMatrix(at); });
  return matrix;
}

Affine currentSlotMatrix(const WorldState& world, SlotIndex slot) {
  std::size_t depth = 0;
  std::size_t toRedo = 0;
  for (SlotIndex at = slot; at != 0; at = world.heads[at].parent) {
    ++depth;
    if (world.heads[at].queued) toRedo = depth;
  }
  if (toRedo == 0) return world.worlds[slot];
  std::vector<SlotIndex> chain;
  for (; toRedo > 0; --toRedo, slot = world.heads[slot].parent) chain.push_back(slot);
  Affine matrix = world.worlds[slot];
  std::for_each(chain.rbegin(), chain.rend(), [&](SlotIndex at) {
    const NodeRef parent = parentOf(world, {at});
    if (parent.isPart()) matrix = matrix * currentPartMatrix(world, parent);
    matrix = matrix * toAffine(world.locals[at]);
  });
  return matrix;
}

bool isFinite(Vec3 v) { return std::isfinite(v.x * 0 + v.y * 0 + v.z * 0); }

/// Gathers matrices into runs for World::forEachMatrix.
class MatrixRuns {
 public:
  using Visit = std::function<void(std::span<const NodeId>, std::span<const Affine>)>;

  MatrixRuns(const WorldState& world, const Visit& visit) : world_(world), visit_(visit) {}

  void addSlot(SlotIndex slot) {
    const NodeId id = world_.id({slot});
    if (count_ == kRunLength) flush();
    ids_[count_] = id;
    matrices_[count_++] = world_.worlds[slot];
    const Instance* instance = world_.slots[slot].instance.get();
    if (instance == nullptr) return;
    const Template& source = instance->source();
    const PartId base = world_.slots[slot].partBase;
    for (PartIndex part = 0; part < source.size();) {
      if (count_ == kRunLength) flush();
      std::size_t count = count_;
      const PartIndex end = std::min(source.size(), part + static_cast<PartIndex>(kRunLength - count));
      for (; part < end; ++part) {
        const Part& found = (*instance)[part];
        ids_[count] = {id.slot, id.generation, source.info[part].id + base};
        factors_[count] = &found.matrix;
        count += (found.state.flags & Flags::kRemoved) == 0 ? 1 : 0;
      }
      multiplyMatrices(world_.worlds[slot], {factors_.data() + count_, count - count_},
                       matrices_.data() + count_);
      count_ = count;
    }
  }

  void flush() {
    if (count_ > 0) visit_({ids_.data(), count_}, {matrices_.data(), count_});
    count_ = 0;
  }

 private:
  const WorldState& world_;
  const Visit& visit_;
  std::array<NodeId, kRunLength> ids_;
  std::array<Affine, kRunLength> matrices_;
  std::array<const Affine*, kRunLength> factors_{};
  std::size_t count_ = 0;
};

}  // namespace

void WorldState::settle() {
  if (moved.empty() && settledAt == journalStart + journal.size()) return;
  bool nested = false;
  std::vector<SlotIndex> rigged;
  for (std::size_t i = 0; i < moved.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
    if (heads[moved[i]].partsStale) settleParts(*this, moved[i], rigged);
  }
  if (!rigged.empty()) settleRigs(*this, rigged);
  for (std::size_t i = 0; i < moved.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
    if (!heads[moved[i]].stale || !heads[moved[i]].mayHaveChildren) continue;
    nested = true;
    // A child that is queued already, but for its parts alone, must pass the move on too.
    forEachChildSlot(*this, moved[i], [&](SlotIndex child) {
      if (heads[child].stale) return;
      heads[child].queued = heads[child].stale = true;
      moved.push_back(child);
    });
  }

  wave.clear();
  for (const SlotIndex slot : moved) {
    if (heads[slot].stale && (!nested || !heads[heads[slot].parent].stale)) wave.push_back(slot);
  }
  for (std::size_t start = 0; start < wave.size();) {
    const std::size_t end = wave.size();
    placeWave(*this, std::span(wave).subspan(start));
    for (; nested && start < end; ++start) {
      if (heads[wave[start]].mayHaveChildren) {
        forEachChildSlot(*this, wave[start], [&](SlotIndex child) { wave.push_back(child); });
      }
    }
    start = end;
  }
  for (const SlotIndex slot : moved) heads[slot].queued = heads[slot].stale = heads[slot].partsStale = false;
  moved.clear();
  if (!muted) {
    for (const SlotIndex slot : wave) append({{slot, heads[slot].generation, 0}, Change::kMoved});
  }
  settledAt = journalStart + journal.size();
  if (afterSettle) afterSettle();
}

Transform World::transform(NodeId node) const {
  const NodeRef ref = state_->find(node);
  if (!ref) return {};
  state_->noteRead(node, Change::kMoved);
  return ref.isPart() ? (*state_->slots[ref.slot].instance)[ref.part].local : state_->locals[ref.slot];
}

Affine World::worldMatrix(NodeId node) const {
  const WorldState& world = *state_;
  const NodeRef ref = world.find(node);
  if (!ref) return {};
  world.noteRead(node, Change::kMoved);
  const Affine matrix = world.moved.empty() ? world.worlds[ref.slot] : currentSlotMatrix(world, ref.slot);
  return ref.isPart() ? matrix * currentPartMatrix(world, ref) : matrix;
}

void World::forEachMatrix(const MatrixRuns::Visit& visit) const {
  state_->noteRead({}, Change::kAdded | Change::kRemoved | Change::kHierarchy | Change::kMoved);
  state_->settle();
  MatrixRuns runs(*state_, visit);
  for (SlotIndex slot = 1; slot < state_->slots.size(); ++slot) {
    if (state_->isNode(slot)) runs.addSlot(slot);
  }
  runs.flush();
}

void World::setPosition(NodeId node, Vec3 position) {
  const NodeRef ref = state_->find(node);
  if (ref && isFinite(position)) state_->writeTransform(ref, Fields::kPosition).position = position;
}

void World::setRotation(NodeId node, Quat rotation) {
  const NodeRef ref = state_->find(node);
  const float squared = glm::dot(rotation, rotation);
  if (!ref || !std::isnormal(squared)) return;
  state_->writeTransform(ref, Fields::kRotation).rotation =
      std::abs(squared - 1) < 1e-6F ? rotation : glm::normalize(rotation);
}

void World::setScale(NodeId node, Vec3 scale) {
  const NodeRef ref = state_->find(node);
  if (ref && isFinite(scale)) state_->writeTransform(ref, Fields::kScale).scale = scale;
}

void World::setTransform(NodeId node, const Transform& transform) {
  setPosition(node, transform.position);
  setRotation(node, transform.rotation);
  setScale(node, transform.scale);
}

}  // namespace diorama
