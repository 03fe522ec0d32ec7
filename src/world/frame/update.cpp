// Bringing the stored world matrices up to date after moves.
#include <algorithm>
#include <array>
#include <atomic>

#include "compose/rig.hpp"
#include "core/jobs.hpp"
#include "world/frame/far_places.hpp"
#include "world/frame/place.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/slots.hpp"

namespace diorama {
namespace {

/// How many slots make one job for a thread.
constexpr std::uint32_t kSlotsPerJob = 2048;
/// With fewer jobs than this, waking other threads costs more than it gains.
constexpr std::size_t kFewestParallelJobs = 4;

void finishParts(SlotTable& slots, SlotIndex slot) {
  slots.extra(slot)->movedParts.clear();
  measureContent(slots.ownContent(slot));
}

/// Passes the moves of parts down inside their instance. If it may have meshes to deform, the slot is added
/// to `rigged` and left for deformRigs to finish.
void updateParts(WorldState& world, SlotIndex slot, std::vector<SlotIndex>& rigged) {
  SlotTable& slots = world.slots;
  Instance* instance = slots.instance(slot);
  SlotExtra& extra = slots.makeExtra(slot);
  std::vector<PartIndex>& parts = extra.movedParts;
  if (instance == nullptr || parts.empty()) return;
  instance->spread(parts);
  for (const PartIndex part : parts) world.record(slots.id({slot, part}), Change::kMoved);
  for (const auto& [holder, list] : extra.attached) {
    const PartIndex under = slots.partIndex(slot, holder.first);
    const auto above = std::ranges::upper_bound(parts, under);
    if (above == parts.begin() || under >= instance->source().info[*(above - 1)].end) continue;
    for (SlotIndex child = list.first; child != 0; child = slots[child].next) slots.markMoved(child);
  }
  if (std::ranges::all_of(instance->source().rigs, [](const Rig& rig) { return rig.deformable.empty(); })) {
    finishParts(slots, slot);
    slots.hasFarPlaces |= slots.content(slot).hasFarParts;
  } else {
    rigged.push_back(slot);
  }
}

void deformRigs(WorldState& world, std::span<const SlotIndex> rigged) {
  SlotTable& slots = world.slots;
  std::vector<std::vector<PartIndex>> restyled(rigged.size());
  parallelFor(rigged.size(), [&](std::size_t i) {
    restyled[i] = deformParts(*slots.instance(rigged[i]), slots.extra(rigged[i])->movedParts);
    finishParts(slots, rigged[i]);
  });
  // A pose changes the answer to no query, so structureVersion stays.
  for (std::size_t i = 0; i < rigged.size(); ++i) {
    slots.hasFarPlaces |= slots.content(rigged[i]).hasFarParts;
    for (const PartIndex part : restyled[i]) world.log.add({slots.id({rigged[i], part}), Change::kRestyled});
  }
}

/// Computes and logs the world matrices at and below the stale slots. Slots above packed subtrees are placed
/// as they are met; the packed subtrees, which then depend on nothing else, are placed last and in parallel.
class Sweep {
 public:
  explicit Sweep(WorldState& world) : world_(world), slots_(world.slots), heads_(world.slots.heads) {}

  void run() {
    SlotIndex parent = 0;
    bool underStale = false;
    for (std::span<const SlotIndex> rest = slots_.moved; !rest.empty();) {
      const SlotHead& head = heads_[rest[0]];
      if (head.stale && std::exchange(parent, head.parent) != head.parent)
        underStale = isAtOrBelowStale(parent);
      rest = rest.subspan(head.stale && !underStale ? addSiblings(rest) : 1);
    }
    placeRanges();
    for (const std::vector<SlotIndex>* list : {&slots_.moved, &climbed_}) {
      for (const SlotIndex slot : *list) {
        SlotHead& head = heads_[slot];
        head.queued = head.stale = head.partsStale = head.current = false;
      }
    }
    slots_.moved.clear();
  }

 private:
  /// It marks the slots on its way with the answer, so that no path is climbed twice.
  bool isAtOrBelowStale(SlotIndex slot) {
    const std::size_t start = climbed_.size();
    for (; slot != 0 && !heads_[slot].stale && !heads_[slot].current; slot = heads_[slot].parent)
      climbed_.push_back(slot);
    const bool stale = heads_[slot].stale;
    for (const SlotIndex at : std::span(climbed_).subspan(start)) {
      heads_[at].stale = stale;
      heads_[at].current = !stale;
    }
    return stale;
  }

  /// Adds the subtree of the first slot, and of as many of the next as are stale siblings that continue its
  /// range. Returns how many slots it took.
  std::size_t addSiblings(std::span<const SlotIndex> moved) {
    const SlotIndex first = moved[0];
    const SlotHead& start = heads_[first];
    std::uint32_t size = 0;
    std::size_t taken = 0;
    for (; taken < moved.size() && moved[taken] == first + size && size < kSlotsPerJob; ++taken) {
      const SlotHead& head = heads_[first + size];
      if (!head.stale || head.packed == 0 || head.underPart || head.parent != start.parent ||
          head.generation != start.generation + size) {
        break;
      }
      size += head.packed;
    }
    if (taken == 0) {
      addSubtree(first);
      return 1;
    }
    world_.log.add({{first, start.generation, 0}, Change::kMoved}, size);
    addRange({first, size});
    return taken;
  }

  void addSubtree(SlotIndex slot) {
    while (true) {
      const SlotHead& head = heads_[slot];
      world_.log.add({{slot, head.generation, 0}, Change::kMoved}, std::max<std::uint32_t>(head.packed, 1));
      if (head.packed != 0 && !head.underPart) {
        addRange({slot, head.packed});
      } else {
        placeOne(slot);
        if (head.packed > 1) addRange({slot + 1, head.packed - 1U});
        if (head.packed == 0) addChildren(slot);
      }
      if (pending_.empty()) return;
      slot = pending_.back();
      pending_.pop_back();
    }
  }

  void addChildren(SlotIndex slot) {
    const auto mark = std::ssize(pending_);
    slots_.forEachChild(slot, [&](SlotIndex child) { pending_.push_back(child); });
    std::reverse(pending_.begin() + mark, pending_.end());
  }

  void placeOne(SlotIndex slot) {
    const NodeRef parent = parentOf(world_, {slot});
    const Affine& above = slots_.worlds[parent.slot];
    slots_.worlds[slot] =
        (parent.isPart() ? above * slots_.part(parent).matrix : above) * toAffine(slots_.locals[slot]);
    if (needsRefining(isFar(slots_.worlds[slot].position())))
      refinePlaces(world_, std::array{SlotRange{slot, 1}});
  }

  /// `anyFar` tells whether a slot that was just placed came out far.
  bool needsRefining(bool anyFar) {
    if (!anyFar && !slots_.hasFarPlaces) return false;
    slots_.hasFarPlaces = true;
    slots_.farWorlds.resize(slots_.size());
    return true;
  }

  void addRange(SlotRange range) {
    if (slotsInJob_ >= kSlotsPerJob) {
      jobEnds_.push_back(ranges_.size());
      slotsInJob_ = 0;
    }
    if (slotsInJob_ > 0 && ranges_.back().first + ranges_.back().count == range.first) {
      ranges_.back().count += range.count;
    } else {
      ranges_.push_back(range);
    }
    slotsInJob_ += range.count;
  }

  void placeRanges() {
    std::atomic<bool> anyFar = false;
    forRanges([&](std::span<const SlotRange> ranges) {
      if (placeSlots(ranges, heads_.data(), slots_.locals.data(), slots_.worlds.data())) anyFar = true;
    });
    if (needsRefining(anyFar))
      forRanges([&](std::span<const SlotRange> ranges) { refinePlaces(world_, ranges); });
  }

  template <class Work>
  void forRanges(const Work& work) {
    if (jobEnds_.size() < kFewestParallelJobs) return work(ranges_);
    parallelFor(jobEnds_.size() + 1, [&](std::size_t job) {
      const std::size_t first = job > 0 ? jobEnds_[job - 1] : 0;
      work(std::span(ranges_).subspan(first,
                                      (job < jobEnds_.size() ? jobEnds_[job] : ranges_.size()) - first));
    });
  }

  WorldState& world_;
  SlotTable& slots_;
  std::vector<SlotHead>& heads_;
  std::vector<SlotIndex> climbed_;
  std::vector<SlotIndex> pending_;
  std::vector<SlotRange> ranges_;
  /// Where in `ranges_` each full job ends.
  std::vector<std::size_t> jobEnds_;
  std::uint32_t slotsInJob_ = 0;
};

void updateMoved(WorldState& world) {
  SlotTable& slots = world.slots;
  std::vector<SlotIndex> rigged;
  for (std::size_t i = 0; i < slots.moved.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
    if (slots.heads[slots.moved[i]].partsStale) updateParts(world, slots.moved[i], rigged);
  }
  if (!rigged.empty()) deformRigs(world, rigged);
  Sweep(world).run();
}

}  // namespace

void WorldState::updateTransforms() {
  if (slots.moved.empty()) return;
  updateMoved(*this);
  // Each round brings at least one more link of a chain of moved parts up to date.
  for (std::size_t rounds = store->moves.parts.size(); rounds > 0; --rounds) {
    followMovedParents(*this);
    if (slots.moved.empty()) break;
    updateMoved(*this);
  }
}

}  // namespace diorama
