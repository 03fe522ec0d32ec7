#include "world/spatial/slot_clusters.hpp"

#include <algorithm>
#include <utility>

#include "core/jobs.hpp"
#include "world/frame/place.hpp"

namespace diorama {
namespace {

/// A ray meets a box about as often as its area is large. So limiting a cluster's area to this many times
/// that of its slots limits how many slots a ray tests in vain. An existing cluster may grow to twice that.
constexpr float kMaxSpread = 16;
constexpr std::size_t kPagesPerJob = 64;
/// With fewer jobs than this, waking other threads costs more than it gains.
constexpr std::size_t kFewestClusterJobs = 4;

struct ClusterBox {
  PackedBox box;
  float areaOfSlots = 0;

  void add(const PackedBox& slot) {
    box.add(slot);
    areaOfSlots += slot.halfArea();
  }
  /// Whether the box's area is less than `spread` times that of its slots. False for a box that is not
  /// finite.
  bool isWithin(float spread) const { return box.halfArea() - spread * areaOfSlots < 0; }
};

}  // namespace

template <class Update>
std::vector<std::vector<BoxEntry>> SlotClusters::collect(std::size_t count, Update update) {
  const std::size_t share =
      count < kFewestClusterJobs * kPagesPerJob ? std::max<std::size_t>(count, 1) : kPagesPerJob;
  std::vector<std::vector<BoxEntry>> boxes((count + share - 1) / share);
  parallelFor(boxes.size(), [&](std::size_t job) {
    std::vector<BoxEntry> found;
    found.reserve(2 * share);
    for (std::size_t i = job * share; i < std::min(count, (job + 1) * share); ++i) update(i, found);
    boxes[job] = std::move(found);
  });
  return boxes;
}

void SlotClusters::rebuild() {
  pages_.assign((slots_.size() + kPageSlots - 1) / kPageSlots, {});
  touchedPages_.clear();
  const auto regroupPage = [&](std::size_t page, std::vector<BoxEntry>& boxes) {
    regroup(static_cast<std::uint32_t>(page), boxes);
  };
  std::vector<BoxEntry> all;
  for (const std::vector<BoxEntry>& boxes : collect(pages_.size(), regroupPage))
    all.insert(all.end(), boxes.begin(), boxes.end());
  tree_ = DynamicBvh(std::move(all));
}

void SlotClusters::touch(SlotIndex first, std::uint32_t count) {
  const SlotIndex end = first + count;
  if (end > pages_.size() * kPageSlots) pages_.resize((end + kPageSlots - 1) / kPageSlots);
  while (first < end) {
    const std::uint32_t bit = first % kPageSlots;
    const std::uint32_t here = std::min(end - first, kPageSlots - bit);
    Page& page = pages_[first / kPageSlots];
    if (page.touched == 0) touchedPages_.push_back(first / kPageSlots);
    page.touched |= (~0U >> (kPageSlots - here)) << bit;
    first += here;
  }
}

void SlotClusters::refit() {
  if (touchedPages_.empty()) return;
  const auto refitPage = [&](std::size_t i, std::vector<BoxEntry>& boxes) {
    const std::uint32_t page = touchedPages_[i];
    const std::size_t before = boxes.size();
    if (!measure(page, boxes)) {
      boxes.resize(before);
      regroup(page, boxes);
    }
    pages_[page].touched = 0;
  };
  for (const std::vector<BoxEntry>& boxes : collect(touchedPages_.size(), refitPage)) {
    for (const BoxEntry& entry : boxes) tree_.put(entry.item, entry.box);
  }
  touchedPages_.clear();
  tree_.commit();
}

// In a large unity source, g++ runs out of its budget for inlining before it reaches this loop.
[[gnu::flatten]] bool SlotClusters::measure(std::uint32_t number, std::vector<BoxEntry>& boxes) const {
  const Page& page = pages_[number];
  const SlotIndex base = number * kPageSlots;
  for (std::uint32_t rest = page.touched & ~page.members; rest != 0; rest &= rest - 1) {
    if (!slots_.content(base + std::countr_zero(rest)).extent.empty()) return false;
  }
  for (std::uint32_t todo = page.touched & page.members; todo != 0;) {
    const std::uint32_t lowest = todo & -todo;
    const std::uint32_t first = std::bit_width(page.firsts & (lowest | (lowest - 1))) - 1;
    const std::uint32_t members = page.clusterAt(first);
    const bool single = std::has_single_bit(members);
    ClusterBox cluster;
    for (std::uint32_t rest = members; rest != 0; rest &= rest - 1) {
      const SlotIndex slot = base + std::countr_zero(rest);
      const SlotContent& content = slots_.content(slot);
      if (content.extent.empty() || (content.instance && !single)) return false;
      cluster.add(placedBox(slots_.worlds[slot], content.extent));
    }
    if (!single && !cluster.isWithin(2 * kMaxSpread)) return false;
    boxes.push_back({cluster.box.bounds(), base + first});
    todo &= ~members;
  }
  return true;
}

void SlotClusters::regroup(std::uint32_t number, std::vector<BoxEntry>& boxes) {
  Page& page = pages_[number];
  const SlotIndex base = number * kPageSlots;
  const std::uint32_t oldFirsts = std::exchange(page.firsts, 0);
  page.members = 0;
  ClusterBox cluster;
  bool mayGrow = false;
  for (SlotIndex slot = base; slot < std::min(base + kPageSlots, slots_.size()); ++slot) {
    const SlotContent& content = slots_.content(slot);
    if (content.extent.empty()) continue;
    page.members |= 1U << (slot - base);
    const PackedBox box = placedBox(slots_.worlds[slot], content.extent);
    cluster.add(box);
    if (!mayGrow || content.instance || !cluster.isWithin(kMaxSpread)) {
      page.firsts |= 1U << (slot - base);
      boxes.push_back({{}, slot});
      cluster = {};
      cluster.add(box);
      mayGrow = !content.instance;
    }
    boxes.back().box = cluster.box.bounds();
  }
  for (std::uint32_t gone = oldFirsts & ~page.firsts; gone != 0; gone &= gone - 1)
    boxes.push_back({{}, base + std::countr_zero(gone)});
}

}  // namespace diorama
