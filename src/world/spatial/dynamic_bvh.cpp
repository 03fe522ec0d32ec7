#include "world/spatial/dynamic_bvh.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace diorama {
namespace {

constexpr std::uint32_t kLanes = BoxNode::kWidth;
/// A node is loose once moves have made its girth this many times what it was.
constexpr float kLooseGirth = 1.5F;
/// Ordinary growth needs millions of insertions for this many. Past it the tree is built again.
constexpr int kMaxLevelsGained = 12;

float girthOf(const Bounds& box) {
  const Vec3 size = box.size();
  return box.empty() ? 0 : size.x + size.y + size.z;
}

Bounds joined(Bounds a, const Bounds& b) {
  a.add(b);
  return a;
}

Bounds aroundAll(std::span<const BoxEntry> entries) {
  Bounds result;
  for (const BoxEntry& entry : entries) result.add(entry.box);
  return result;
}

/// Orders the children of an overfull node, and says where to part them.
std::size_t arrangeForSplit(std::array<BoxEntry, kLanes + 1>& children) {
  constexpr std::size_t kFewest = 3;
  std::pair<float, float> lowest{kInfinity, kInfinity};
  std::size_t bestCut = children.size() / 2;
  std::array<BoxEntry, kLanes + 1> sorted = children;
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::sort(sorted, {}, [&](const BoxEntry& e) { return e.box.min[axis] + e.box.max[axis]; });
    for (std::size_t cut = kFewest; cut + kFewest <= sorted.size(); ++cut) {
      const Bounds a = aroundAll(std::span(sorted).first(cut));
      const Bounds b = aroundAll(std::span(sorted).subspan(cut));
      const std::pair cost{halfArea(a) + halfArea(b), girthOf(a) + girthOf(b)};
      if (cost >= lowest) continue;
      lowest = cost;
      bestCut = cut;
      children = sorted;
    }
  }
  return bestCut;
}

}  // namespace

[[gnu::flatten]] void DynamicBvh::put(std::uint32_t item, const Bounds& box) {
  const Bounds stored = storable(box);
  if (!holds(item) || stored.empty()) {
    if (holds(item) || !stored.empty()) queued_.push_back({stored, item});
    return;
  }
  BoxNode* node = &nodeAt(places_[item]);
  node->setBox(places_[item] % kLanes, stored);
  moved_.push_back(item);
  while (!node->stale) {
    node->stale = true;
    const std::uint32_t place = node->place;
    if (place == BoxNode::kNowhere) break;
    node = &nodeAt(place);
    node->staleLanes |= 1U << (place % kLanes);
  }
}

void DynamicBvh::commit() {
  if (!moved_.empty()) refitStale(tree_.root_);
  // One stray stretches every node above it, so those that stretched their own node go first. Only what is
  // still loose after that is the fault of a whole group that moved.
  for (const bool lookUp : {false, true}) {
    if (!loose_.empty()) queueStrays(lookUp);
    applyQueued();
  }
  for (const std::uint32_t index : loose_) {
    BoxNode& node = tree_.nodes_[index];
    if (std::exchange(node.loose, false)) node.chosenGirth = girthOf(node.bounds());
  }
  loose_.clear();
  moved_.clear();
}

void DynamicBvh::build(std::vector<BoxEntry> entries) {
  std::uint32_t end = 0;
  for (const BoxEntry& entry : entries) end = std::max(end, entry.item + 1);
  places_.assign(end, BoxNode::kNowhere);
  tree_ = Bvh(std::move(entries));
  for (std::uint32_t index = 0; index < tree_.nodes_.size(); ++index) {
    BoxNode& node = tree_.nodes_[index];
    node.chosenGirth = girthOf(node.bounds());
    for (std::uint32_t lane = 0; lane < node.count; ++lane) {
      link(index, lane, {node.box(lane), node.children[lane]});
    }
  }
  freeNodes_.clear();
  loose_.clear();
  levelsGained_ = 0;
  wear_ = 0;
}

[[gnu::flatten]] Bounds DynamicBvh::refitStale(std::uint32_t index) {
  BoxNode& node = tree_.nodes_[index];
  for (unsigned lanes = node.staleLanes; lanes != 0; lanes &= lanes - 1) {
    const auto lane = static_cast<std::uint32_t>(std::countr_zero(lanes));
    node.setBox(lane, refitStale(node.children[lane]));
  }
  node.staleLanes = 0;
  node.stale = false;
  const Bounds box = node.bounds();
  const float girth = girthOf(box);
  node.chosenGirth = std::min(node.chosenGirth, girth);
  if (girth > node.chosenGirth * kLooseGirth && index != tree_.root_) {
    node.loose = true;
    loose_.push_back(index);
  }
  return box;
}

void DynamicBvh::queueStrays(bool lookUp) {
  bool any = false;
  for (const std::uint32_t index : loose_) {
    BoxNode& node = tree_.nodes_[index];
    node.loose = node.loose && girthOf(node.bounds()) > node.chosenGirth * kLooseGirth;
    any = any || node.loose;
  }
  if (!any) return;
  std::erase_if(moved_, [&](std::uint32_t item) {
    const std::uint32_t place = places_[item];
    const BoxNode* node = &nodeAt(place);
    while (lookUp && !node->loose && node->place != BoxNode::kNowhere) node = &nodeAt(node->place);
    if (node->loose) queued_.push_back({nodeAt(place).box(place % kLanes), item});
    return node->loose;
  });
}

void DynamicBvh::applyQueued() {
  wear_ += queued_.size();
  // Insertions choose less well than a build. It waits for a commit that has touched many items anyway.
  const std::size_t many = std::max<std::size_t>(32, tree_.size_ / 4);
  // Endless small changes leave ever more nodes half empty, so in the end it waits no longer.
  const bool wornOut = wear_ > 64 * (tree_.size_ + 32);
  if (wornOut || queued_.size() > many || (wear_ > tree_.size_ && moved_.size() > many)) {
    rebuild();
    return;
  }
  for (const BoxEntry& entry : queued_) {
    if (holds(entry.item)) erase(entry.item);
  }
  while (!queued_.empty() && levelsGained_ < kMaxLevelsGained) {
    const BoxEntry entry = queued_.back();
    queued_.pop_back();
    if (!entry.box.empty() && !holds(entry.item)) insert(entry);
  }
  if (levelsGained_ >= kMaxLevelsGained) rebuild();
}

void DynamicBvh::rebuild() {
  std::ranges::sort(queued_, {}, &BoxEntry::item);
  queued_.erase(std::ranges::unique(queued_, {}, &BoxEntry::item).begin(), queued_.end());
  for (const BoxEntry& entry : queued_) {
    if (holds(entry.item)) places_[entry.item] = BoxNode::kNowhere;
  }
  for (std::uint32_t item = 0; item < places_.size(); ++item) {
    if (holds(item)) queued_.push_back({nodeAt(places_[item]).box(places_[item] % kLanes), item});
  }
  build(std::exchange(queued_, {}));
}

void DynamicBvh::insert(const BoxEntry& entry) {
  if (entry.item >= places_.size()) places_.resize(entry.item + 1, BoxNode::kNowhere);
  addChild(chooseNode(entry.box), {entry.box, entry.item | BoxNode::kItem});
  ++tree_.size_;
}

std::uint32_t DynamicBvh::chooseNode(const Bounds& box) const {
  for (std::uint32_t index = tree_.root_;;) {
    const BoxNode& node = tree_.nodes_[index];
    std::uint32_t best = kLanes;
    // The growth in area, then for boxes that have none the growth in girth, then the area.
    std::array<float, 3> lowest{kInfinity, 0, 0};
    for (std::uint32_t lane = 0; lane < node.count; ++lane) {
      if ((node.children[lane] & BoxNode::kItem) != 0) continue;
      const Bounds before = node.box(lane);
      const Bounds after = joined(before, box);
      const std::array cost{halfArea(after) - halfArea(before), girthOf(after) - girthOf(before),
                            halfArea(before)};
      if (cost >= lowest) continue;
      lowest = cost;
      best = lane;
    }
    // What would more than double any child stays beside them while there is room.
    if (best == kLanes || (node.count < kLanes && lowest[0] > lowest[2])) return index;
    index = node.children[best];
  }
}

void DynamicBvh::addChild(std::uint32_t index, BoxEntry child) {
  while (tree_.nodes_[index].count == kLanes) {
    std::array<BoxEntry, kLanes + 1> all;
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      all[lane] = {tree_.nodes_[index].box(lane), tree_.nodes_[index].children[lane]};
    }
    all[kLanes] = child;
    const std::size_t cut = arrangeForSplit(all);
    const std::uint32_t sibling = newNode();
    fill(index, std::span(all).first(cut));
    fill(sibling, std::span(all).subspan(cut));
    const BoxEntry kept{tree_.nodes_[index].bounds(), index};
    child = {tree_.nodes_[sibling].bounds(), sibling};
    const std::uint32_t place = tree_.nodes_[index].place;
    if (place == BoxNode::kNowhere) {
      tree_.root_ = newNode();
      fill(tree_.root_, std::array{kept, child});
      ++levelsGained_;
      return;
    }
    index = place / kLanes;
    link(index, place % kLanes, kept);
  }
  link(index, tree_.nodes_[index].count++, child);
  refitUpwards(index);
}

void DynamicBvh::erase(std::uint32_t item) {
  const std::uint32_t place = std::exchange(places_[item], BoxNode::kNowhere);
  --tree_.size_;
  const std::uint32_t index = place / kLanes;
  BoxNode& node = tree_.nodes_[index];
  const std::uint32_t last = --node.count;
  if (place % kLanes != last) link(index, place % kLanes, {node.box(last), node.children[last]});
  node.setBox(last, {});
  const bool isRoot = index == tree_.root_;
  if (node.count != 1 || (isRoot && (node.children[0] & BoxNode::kItem) != 0)) {
    refitUpwards(index);
    return;
  }
  // An only child takes its parent's place.
  freeNodes_.push_back(index);
  node.loose = false;
  if (isRoot) {
    tree_.root_ = node.children[0];
    tree_.nodes_[tree_.root_].place = BoxNode::kNowhere;
    --levelsGained_;
  } else {
    link(node.place / kLanes, node.place % kLanes, {node.box(0), node.children[0]});
    refitUpwards(node.place / kLanes);
  }
}

void DynamicBvh::refitUpwards(std::uint32_t index) {
  for (BoxNode* node = &tree_.nodes_[index]; node->place != BoxNode::kNowhere; node = &nodeAt(node->place)) {
    const Bounds before = nodeAt(node->place).box(node->place % kLanes);
    const Bounds after = node->bounds();
    if (after == before) return;
    // What an insertion adds was chosen, so it does not count towards looseness.
    const float growth = std::max(0.F, girthOf(after) - girthOf(before));
    node->chosenGirth = std::min(node->chosenGirth + growth, girthOf(after));
    nodeAt(node->place).setBox(node->place % kLanes, after);
  }
}

void DynamicBvh::link(std::uint32_t index, std::uint32_t lane, const BoxEntry& child) {
  BoxNode& node = tree_.nodes_[index];
  node.setBox(lane, child.box);
  node.children[lane] = child.item;
  const bool isItem = (child.item & BoxNode::kItem) != 0;
  (isItem ? places_[child.item ^ BoxNode::kItem] : tree_.nodes_[child.item].place) = index * kLanes + lane;
}

void DynamicBvh::fill(std::uint32_t index, std::span<const BoxEntry> children) {
  BoxNode& node = tree_.nodes_[index];
  const std::uint32_t place = node.place;
  node = {};
  node.place = place;
  for (const BoxEntry& child : children) link(index, node.count++, child);
  node.chosenGirth = girthOf(node.bounds());
}

std::uint32_t DynamicBvh::newNode() {
  if (freeNodes_.empty()) {
    tree_.nodes_.emplace_back();
    return static_cast<std::uint32_t>(tree_.nodes_.size() - 1);
  }
  const std::uint32_t index = freeNodes_.back();
  freeNodes_.pop_back();
  tree_.nodes_[index] = {};
  return index;
}

}  // namespace diorama
