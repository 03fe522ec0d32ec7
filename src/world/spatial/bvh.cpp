#include "world/spatial/bvh.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "core/jobs.hpp"
#include "world/frame/place.hpp"

namespace diorama {
namespace {

constexpr std::size_t kSplitBins = 8;
/// Below this depth runs are halved, which bounds the depth whatever the boxes are.
constexpr int kLastHeuristicDepth = 20;
constexpr std::size_t kParallelBuildFrom = 20'000;

/// Two overlapping loads take the six numbers.
inline PackedBox packed(const BoxEntry& entry) {
  const auto* numbers = reinterpret_cast<const float*>(&entry.box);
  const Float4 last = loadFloat4(numbers + 2);
  return {loadFloat4(numbers), __builtin_shufflevector(last, last, 1, 2, 3, 3)};
}

inline float doubledCenter(const BoxEntry& entry, int axis) {
  const auto* numbers = reinterpret_cast<const float*>(&entry.box);
  return numbers[axis] + numbers[axis + 3];
}

/// Entries that will share a subtree.
struct EntryRun {
  std::span<BoxEntry> entries;
  Bounds box;
  /// The bounds of the entries' centres, with coordinates doubled.
  Bounds centers;

  EntryRun() = default;
  explicit EntryRun(std::span<BoxEntry> span) : entries(span) {
    PackedBox all;
    PackedBox middles;
    for (const BoxEntry& entry : entries) {
      const PackedBox one = packed(entry);
      all.add(one);
      middles.add({one.low + one.high, one.low + one.high});
    }
    box = all.bounds();
    centers = middles.bounds();
  }
};

/// Puts the entries of the cheaper side first, and returns their number: 0 when no split was found.
std::size_t partitionByArea(const EntryRun& run, int axis) {
  const float start = run.centers.min[axis];
  const float scale = (kSplitBins - 0.01F) / run.centers.size()[axis];
  if (!(scale < kInfinity)) return 0;
  const auto binOf = [&](const BoxEntry& entry) {
    return static_cast<unsigned>((doubledCenter(entry, axis) - start) * scale);
  };
  std::array<PackedBox, kSplitBins> boxes;
  std::array<std::size_t, kSplitBins> counts{};
  for (const BoxEntry& entry : run.entries) {
    const unsigned bin = binOf(entry);
    boxes[bin].add(packed(entry));
    ++counts[bin];
  }
  std::array<float, kSplitBins> costAbove{};
  PackedBox side;
  for (std::size_t bin = kSplitBins - 1, count = 0; bin > 0; --bin) {
    side.add(boxes[bin]);
    count += counts[bin];
    costAbove[bin] = side.halfArea() * static_cast<float>(count);
  }
  side = {};
  float lowest = halfArea(run.box) * static_cast<float>(run.entries.size());
  std::size_t cut = 0;
  for (std::size_t bin = 1, count = 0; bin < kSplitBins; ++bin) {
    side.add(boxes[bin - 1]);
    count += counts[bin - 1];
    const float cost = side.halfArea() * static_cast<float>(count) + costAbove[bin];
    if (cost < lowest) {
      lowest = cost;
      cut = bin;
    }
  }
  // Swapping every entry leaves no branch to mispredict.
  std::size_t below = 0;
  for (BoxEntry& entry : run.entries) {
    const bool isBelow = binOf(entry) < cut;
    std::swap(entry, run.entries[below]);
    below += isBelow ? 1 : 0;
  }
  return below;
}

std::pair<EntryRun, EntryRun> splitRun(const EntryRun& run, int depth) {
  const Vec3 spread = run.centers.size();
  int axis = spread.y > spread.x ? 1 : 0;
  if (spread.z > spread[axis]) axis = 2;
  std::size_t cut = depth <= kLastHeuristicDepth ? partitionByArea(run, axis) : 0;
  if (cut == 0 || cut == run.entries.size()) {
    cut = run.entries.size() / 2;
    std::nth_element(run.entries.begin(), run.entries.begin() + static_cast<std::ptrdiff_t>(cut),
                     run.entries.end(), [&](const BoxEntry& a, const BoxEntry& b) {
                       return doubledCenter(a, axis) < doubledCenter(b, axis);
                     });
  }
  return {EntryRun(run.entries.first(cut)), EntryRun(run.entries.subspan(cut))};
}

/// The runs of one node's lanes.
struct LaneRuns {
  std::array<EntryRun, BoxNode::kWidth> runs;
  std::size_t count = 1;

  /// Splits the largest run that cannot fill a node by itself, for as long as there are lanes.
  LaneRuns(const EntryRun& all, int depth) : runs{all} {
    const auto weight = [&](const EntryRun& run) {
      if (run.entries.size() <= BoxNode::kWidth) return -1.F;
      return depth <= kLastHeuristicDepth ? halfArea(run.box) : static_cast<float>(run.entries.size());
    };
    for (; count < runs.size(); ++count) {
      EntryRun& largest = *std::ranges::max_element(std::span(runs).first(count), {}, weight);
      if (weight(largest) < 0) break;
      std::tie(largest, runs[count]) = splitRun(largest, depth);
    }
  }
};

void addLane(BoxNode& node, const Bounds& box, std::uint32_t child) {
  node.setBox(node.count, box);
  node.children[node.count++] = child;
}

void addItems(BoxNode& node, const EntryRun& run) {
  for (const BoxEntry& entry : run.entries) addLane(node, entry.box, entry.item | BoxNode::kItem);
}

/// Appends a node whose lanes are these runs. `subtreeOf(lane)` gives the node of a run that needs one.
template <class SubtreeOf>
std::uint32_t appendNode(BoxNodes& nodes, const LaneRuns& lanes, const SubtreeOf& subtreeOf) {
  const auto index = static_cast<std::uint32_t>(nodes.size());
  nodes.emplace_back();
  std::size_t spare = BoxNode::kWidth - lanes.count;
  for (std::size_t lane = 0; lane < lanes.count; ++lane) {
    const EntryRun& run = lanes.runs[lane];
    if (run.entries.size() <= spare + 1) {
      spare = spare + 1 - run.entries.size();
      addItems(nodes[index], run);
    } else {
      const std::uint32_t child = subtreeOf(lane);
      addLane(nodes[index], run.box, child);
    }
  }
  return index;
}

std::uint32_t appendSubtree(BoxNodes& nodes, const EntryRun& run, int depth) {
  if (run.entries.size() <= BoxNode::kWidth) {
    addItems(nodes.emplace_back(), run);
    return static_cast<std::uint32_t>(nodes.size() - 1);
  }
  const LaneRuns lanes(run, depth);
  return appendNode(nodes, lanes,
                    [&](std::size_t lane) { return appendSubtree(nodes, lanes.runs[lane], depth + 1); });
}

std::size_t expectedNodes(const EntryRun& run) { return run.entries.size() / 4 + 1; }

/// Gives the same tree as appendSubtree.
void buildOnAllCores(BoxNodes& nodes, const EntryRun& all) {
  const LaneRuns lanes(all, 0);
  std::array<BoxNodes, BoxNode::kWidth> subtrees;
  parallelFor(lanes.count, [&](std::size_t lane) {
    subtrees[lane].reserve(expectedNodes(lanes.runs[lane]));
    appendSubtree(subtrees[lane], lanes.runs[lane], 1);
  });
  appendNode(nodes, lanes, [&](std::size_t lane) {
    const auto offset = static_cast<std::uint32_t>(nodes.size());
    for (BoxNode& node : subtrees[lane]) {
      for (std::uint32_t& child : std::span(node.children).first(node.count)) {
        if ((child & BoxNode::kItem) == 0) child += offset;
      }
      nodes.push_back(node);
    }
    return offset;
  });
}

}  // namespace

Bounds BoxNode::bounds() const {
  Bounds result;
  for (int axis = 0; axis < 3; ++axis) {
    const Float4 low = least(loadFloat4(sides[axis].data()), loadFloat4(&sides[axis][4]));
    const Float4 high = greatest(loadFloat4(sides[axis + 3].data()), loadFloat4(&sides[axis + 3][4]));
    result.min[axis] = std::min(std::min(low[0], low[1]), std::min(low[2], low[3]));
    result.max[axis] = std::max(std::max(high[0], high[1]), std::max(high[2], high[3]));
  }
  return result;
}

Bvh::Bvh(std::vector<BoxEntry> entries) {
  for (BoxEntry& entry : entries) entry.box = storable(entry.box);
  std::erase_if(entries, [](const BoxEntry& entry) { return entry.box.empty(); });
  size_ = entries.size();
  const EntryRun all(entries);
  nodes_.clear();
  nodes_.reserve(expectedNodes(all));
  if (size_ >= kParallelBuildFrom) {
    buildOnAllCores(nodes_, all);
  } else {
    appendSubtree(nodes_, all, 0);
  }
}

Bounds Bvh::refitBelow(std::uint32_t index, const std::function<Bounds(std::uint32_t)>& boxOf) {
  BoxNode& node = nodes_[index];
  for (std::uint32_t lane = 0; lane < node.count; ++lane) {
    const std::uint32_t child = node.children[lane];
    const bool isItem = (child & BoxNode::kItem) != 0;
    node.setBox(lane, isItem ? storable(boxOf(child ^ BoxNode::kItem)) : refitBelow(child, boxOf));
  }
  return node.bounds();
}

}  // namespace diorama
