#include "render/scene/draw_list.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <numbers>

#include "core/jobs.hpp"

namespace diorama::render {
namespace {

constexpr std::size_t kManyMeshes = 20000;
constexpr float kHalfPixel = 0.5F;
/// A float's exponent and the top two bits of its mantissa count quarter octaves.
constexpr unsigned kQuarterOctaveShift = 21;

std::uint32_t sizeClassOf(float radius) {
  return (std::bit_cast<std::uint32_t>(kHalfPixel) - 1 - std::bit_cast<std::uint32_t>(radius)) >>
         kQuarterOctaveShift;
}

/// Every radius of the class is less than this.
float sizeClassLimit(std::uint32_t sizeClass) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(kHalfPixel) - (sizeClass << kQuarterOctaveShift));
}

/// The query with the view of another.
ListQuery seenFrom(ListQuery query, const ListQuery& other) {
  query.frustum = other.frustum;
  query.eye = other.eye;

  return query;
}

}  // namespace

bool DrawList::update(WorldState& world, const SceneTables& tables, const ListQuery& query, bool repeatable) {
  const std::uint64_t levels = query.pixels > 0 ? tables.items().batches().levelsVersion() : 0;
  const bool sameButView = version_ != 0 && seenFrom(query, query_) == query_ && levels == levelsVersion_;
  const bool sameQuery = sameButView && query == query_;
  const bool sameWorld = version_ == tables.version();
  if (sameQuery && sameWorld && !(repeatable && patched_)) return false;
  const std::vector<SlotIndex> none;
  const std::vector<SlotIndex>* changed = sameWorld ? &none : tables.changedSince(version_);
  version_ = tables.version();
  query_ = query;
  levelsVersion_ = levels;

  const std::size_t few = 64 + world.slotLimit() / 4;
  const bool untidy = buckets_.waste() + abandoned_ > 256 + queue().entries.size() / 4;
  patched_ = sameButView && changed != nullptr && changed->size() <= few && !untidy && !repeatable;
  if (patched_ && sameQuery) {
    if (!query_.only) culling_.recull(world, *changed);
    return patch(world, tables, *changed);
  }
  if (!query_.only) culling_.cull(world, query_.frustum.inWorld(tables.origin()));
  // A small world is listed whole, which costs next to nothing.
  if (patched_ && !query_.only && tables.meshes() > kManyMeshes) {
    std::vector<SlotIndex> slots;
    std::ranges::set_union(slotsAffectedByView(world, tables), *changed, std::back_inserter(slots));
    drift_ += slots.size();
    if (slots.size() <= few && drift_ <= 4 * few && !holdMostItems(slots)) {
      patch(world, tables, slots);
      return true;
    }
  }
  patched_ = false;
  rebuild(world, tables);
  return true;
}

DrawList::SlotList DrawList::listOf(SlotIndex slot) const {
  const std::size_t page = slot / kPageSlots;
  return page < pages_.size() && !pages_[page].slots.empty() ? pages_[page].slots[slot % kPageSlots]
                                                             : SlotList{};
}

bool DrawList::holdMostItems(const std::vector<SlotIndex>& slots) {
  std::size_t items = 0;
  for (const SlotIndex slot : slots) items += listOf(slot).listed.count;
  return items > kManyMeshes / 2 && items > queue().entries.size() / 2;
}

std::vector<SlotIndex> DrawList::slotsAffectedByView(const WorldState& world,
                                                     const SceneTables& tables) const {
  std::vector<SlotIndex> slots;
  for (SlotIndex slot = 1; slot < world.slotLimit(); ++slot) {
    const NodeCounts listed = listOf(slot).counts;
    const Coverage coverage = culling_.coverage(slot);
    const bool stays = coverage == Coverage::Outside
                           ? listed.drawn == 0
                           : coverage == Coverage::Inside &&
                                 staysListed(listed, tables.viewOf(world, slot).bounds(), query_.eye);
    if (!stays) slots.push_back(slot);
  }
  return slots;
}

void DrawList::rebuild(const WorldState& world, const SceneTables& tables) {
  pages_.resize((world.slotLimit() + kPageSlots - 1) / kPageSlots);
  const auto listOne = [&](std::size_t page) { listPage(world, tables, page); };
  if (tables.meshes() > kManyMeshes && !query_.only) {
    parallelFor(pages_.size(), listOne);
  } else {
    for (std::size_t page = 0; page < pages_.size(); ++page) listOne(page);
  }
  instanceGroups_.clear();
  for (Page& page : pages_) {
    for (const auto& [slot, groupKey] : page.joining)
      join(world, tables, slot, groupKey, page.slots[slot % kPageSlots], page.listed);
  }
  abandoned_ = drift_ = 0;
  chooseLeastRadius();
  fillQueue(tables);
}

void DrawList::listPage(const WorldState& world, const SceneTables& tables, std::size_t number) {
  Page& page = pages_[number];
  page.slots.clear();
  page.listed.clear();
  page.joining.clear();
  const auto first = static_cast<SlotIndex>(number * kPageSlots);
  const auto end = static_cast<SlotIndex>(std::min<std::size_t>(first + kPageSlots, world.slotLimit()));
  const auto add = [&](SlotIndex slot) {
    page.slots.resize(kPageSlots);
    InstanceGroupKey groupKey;
    page.slots[slot - first] = list(world, tables, slot, page.listed, groupKey);
    if (groupKey.overrideGroup != 0) page.joining.emplace_back(slot, groupKey);
  };
  if (query_.only) {
    for (auto at = query_.only->lower_bound(first); at != query_.only->end() && at->first < end; ++at)
      add(at->first);
  } else {
    for (SlotIndex slot = first; slot < end; ++slot) {
      if (culling_.coverage(slot) != Coverage::Outside) add(slot);
    }
  }
  page.places.resize(page.listed.size());
  // In a streamed world, each page has its turn at holding most of what is drawn.
  if (page.listed.size() < page.listed.capacity() / 4) {
    page.listed.shrink_to_fit();
    page.places.shrink_to_fit();
  }
  page.areas = {};
  if (query_.skippedArea > 0) addAreas(page.areas, page.listed, 1);
}

void DrawList::addAreas(Areas& areas, std::span<const Listed> items, std::size_t times) {
  const float factor = std::numbers::pi_v<float> * static_cast<float>(times);
  for (const Listed& listed : items) {
    if (!(listed.radius < kHalfPixel)) continue;
    const std::uint32_t sizeClass = std::min<std::uint32_t>(sizeClassOf(listed.radius), kSizeClasses - 1);
    areas[sizeClass] += factor * listed.radius * listed.radius;
  }
}

DrawList::SlotList DrawList::list(const WorldState& world, const SceneTables& tables, SlotIndex slot,
                                  std::vector<Listed>& listed, InstanceGroupKey& groupKey) const {
  Coverage coverage = Coverage::Outside;
  std::span<const PartIndex> parts;
  if (!query_.only) {
    coverage = culling_.coverage(slot);
    if (coverage == Coverage::Partly) parts = culling_.parts(slot);
  } else if (const auto found = query_.only->find(slot); found != query_.only->end()) {
    coverage = Coverage::Partly;
    parts = found->second;
  }
  const auto first = static_cast<std::uint32_t>(listed.size());
  const SlotListing listing = listSlot(world, tables, query_, slot, coverage, parts, listed);
  groupKey = listing.groupKey;
  return {{first, static_cast<std::uint32_t>(listed.size()) - first}, listing.counts};
}

void DrawList::join(const WorldState& world, const SceneTables& tables, SlotIndex slot,
                    const InstanceGroupKey& groupKey, SlotList& own, std::vector<Listed>& listed) {
  const std::uint32_t number = instanceGroups_.join(world, tables, query_, slot, groupKey);
  listed[own.listed.first].bucket = Bucket::ofInstanceGroup(number);
  own.counts.drawn += instanceGroups_.all()[number].counts.drawn;
  own.counts.batched += instanceGroups_.all()[number].counts.batched;
}

void DrawList::chooseLeastRadius() {
  leastRadius_ = 0;
  if (query_.skippedArea == 0) return;
  Areas shared{};
  for (const InstanceGroups::InstanceGroup& instanceGroup : instanceGroups_.all())
    addAreas(shared, instanceGroup.listed, instanceGroup.joined);
  double area = 0;
  for (std::uint32_t sizeClass = kSizeClasses; sizeClass-- > 0;) {
    area += shared[sizeClass];
    for (const Page& page : pages_) area += page.areas[sizeClass];
    if (area > query_.skippedArea) return;
    leastRadius_ = sizeClassLimit(sizeClass);
  }
}

void DrawList::fillQueue(const SceneTables& tables) {
  buckets_.begin(tables.items().batches().limit(), instanceGroups_.all().size());
  for (const Page& page : pages_) {
    for (const Listed& listed : page.listed) {
      if (isLargeEnough(listed)) buckets_.expect(listed.bucket);
    }
  }
  instanceGroups_.order(queue().runs);
  buckets_.layOut();

  drawn_ = batched_ = 0;
  for (std::size_t number = 0; number < pages_.size(); ++number) {
    Page& page = pages_[number];
    auto slot = static_cast<SlotIndex>(number * kPageSlots);
    for (const SlotList& own : page.slots) {
      drawn_ += own.counts.drawn;
      batched_ += own.counts.batched;
      for (std::uint32_t at = own.listed.first, end = own.listed.end(); at < end; ++at) {
        const Listed& listed = page.listed[at];
        page.places[at] = isLargeEnough(listed) ? buckets_.put(listed.bucket, {slot, listed.item}) : kNowhere;
      }
      ++slot;
    }
  }
  buckets_.finish();
  instanceGroups_.share(queue(), leastRadius_);
}

bool DrawList::patch(const WorldState& world, const SceneTables& tables,
                     const std::vector<SlotIndex>& slots) {
  pages_.resize(std::max<std::size_t>(pages_.size(), (world.slotLimit() + kPageSlots - 1) / kPageSlots));
  const std::uint64_t version = queue().version;
  bool touched = false;
  for (const SlotIndex slot : slots) touched = patchSlot(world, tables, slot) || touched;
  if (queue().version != version) instanceGroups_.share(queue(), leastRadius_);

  return touched;
}

bool DrawList::patchSlot(const WorldState& world, const SceneTables& tables, SlotIndex slot) {
  fresh_.clear();
  InstanceGroupKey groupKey;
  SlotList now = list(world, tables, slot, fresh_, groupKey);
  if (groupKey.overrideGroup != 0) join(world, tables, slot, groupKey, now, fresh_);
  Page& page = pages_[slot / kPageSlots];
  page.slots.resize(kPageSlots);
  SlotList& own = page.slots[slot % kPageSlots];
  const Range before = own.listed;
  drawn_ = drawn_ - own.counts.drawn + now.counts.drawn;
  batched_ = batched_ - own.counts.batched + now.counts.batched;
  own.counts = now.counts;

  const auto stays = [&](std::uint32_t index) {
    if (index >= fresh_.size()) return false;
    const Listed& old = page.listed[before.first + index];
    return isLargeEnough(fresh_[index]) && old.bucket == fresh_[index].bucket &&
           old.item == fresh_[index].item;
  };
  for (std::uint32_t index = before.count; index-- > 0;) {
    std::uint32_t& place = page.places[before.first + index];
    if (place != kNowhere && !stays(index)) {
      buckets_.erase(page.listed[before.first + index].bucket, std::exchange(place, kNowhere));
    }
  }
  own.listed.count = now.listed.count;
  if (now.listed.count > before.count) {
    own.listed.first = static_cast<std::uint32_t>(page.listed.size());
    page.listed.resize(own.listed.end());
    page.places.resize(own.listed.end(), kNowhere);
    std::copy_n(page.places.begin() + before.first, before.count, page.places.begin() + own.listed.first);
    abandoned_ += before.count;
  } else {
    abandoned_ += before.count - now.listed.count;
  }
  for (std::uint32_t index = 0; index < fresh_.size(); ++index) {
    const Listed& listed = page.listed[own.listed.first + index] = fresh_[index];
    std::uint32_t& place = page.places[own.listed.first + index];
    if (place == kNowhere && isLargeEnough(listed))
      place = buckets_.insert(listed.bucket, {slot, listed.item});
  }
  return before.count > 0 || now.listed.count > 0;
}

}  // namespace diorama::render
