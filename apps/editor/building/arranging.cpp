#include "building/arranging.hpp"

#include <algorithm>
#include <cstddef>
#include <glm/gtc/quaternion.hpp>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "building/placing.hpp"
#include "view/surfaces.hpp"

namespace diorama::editor {
namespace {

constexpr int kUndersideSamples = 5;
constexpr std::size_t kMostLowVertices = 64;
/// Keeps a ray off the face of a neighbour that stands flush, in metres.
constexpr float kRayInset = 1e-3F;

/// The points with which a node could touch down: its lowest vertices, and a grid over its underside.
std::vector<Vec3> undersideOf(const Vicinity& here, NodeId node, const Bounds& box) {
  std::vector<Vec3> points;
  // A ray from an upper vertex would find what rests on the node.
  forEachVertex(here, node, [&](Vec3 vertex) {
    if (vertex.y <= box.center().y) points.push_back(vertex);
  });
  if (points.empty()) return {box.min};
  const auto kept = static_cast<std::ptrdiff_t>(std::min(points.size(), kMostLowVertices));
  std::ranges::partial_sort(points, points.begin() + kept, {}, [](Vec3 point) { return point.y; });
  points.erase(points.begin() + kept, points.end());
  const PickOptions own{.maxDistance = box.size().y + 2,
                        .filter = [&](NodeId other) { return here.world.contains(node, other); }};
  for (int x = 0; x < kUndersideSamples; ++x) {
    for (int z = 0; z < kUndersideSamples; ++z) {
      const Vec3 share = Vec3(x + 0.5, 0, z + 0.5) / static_cast<float>(kUndersideSamples);
      if (const auto hit = here.pick({box.min + box.size() * share - kWorldUp, kWorldUp}, own))
        points.push_back(hit->point);
    }
  }
  return points;
}

/// How far a node can fall. The plane Y = 0 counts only if there is nothing at all below it.
float gapBelow(const Stage& stage, NodeId node, const Ignored& ignored) {
  const Vicinity here = stage.vicinity();
  const Bounds box = boundsOrOrigin(here, node);
  const PickOptions others = shownSurfaces(stage, ignored);
  float gap = kInfinity;
  for (const Vec3& point : undersideOf(here, node, box)) {
    Vec3 from = point + glm::sign(box.center() - point) * kRayInset;
    from.y = std::max(point.y, box.center().y) + kRayInset;
    if (const auto hit = here.pick({from, -kWorldUp}, others)) gap = std::min(gap, point.y - hit->point.y);
  }
  return gap < kInfinity ? gap : box.min.y - here.floor();
}

float sideOf(const Stage& stage, NodeId node, int axis, BoxSide side) {
  const Bounds box = boundsOrOrigin(stage.vicinity(), node);
  return (side == BoxSide::Least ? box.min : side == BoxSide::Greatest ? box.max : box.center())[axis];
}

Result<> shiftAlong(Stage& stage, NodeId node, int axis, float metres) {
  Vec3 offset(0);
  offset[axis] = metres;
  return shiftNode(stage, node, offset);
}

}  // namespace

void dropToFloor(Stage& stage) {
  const World& world = stage.world();
  const std::vector<NodeId> nodes = movableSelection(stage);
  stage.workNear(world.exactWorldPosition(stage.primary()));
  // The lowest goes first, so that a pile stays in order.
  std::vector<std::pair<float, NodeId>> byHeight;
  byHeight.reserve(nodes.size());
  for (const NodeId node : nodes) byHeight.emplace_back(sideOf(stage, node, 1, BoxSide::Least), node);
  std::ranges::stable_sort(byHeight, {}, &std::pair<float, NodeId>::first);
  std::unordered_set<NodeId> falling(nodes.begin(), nodes.end());
  const auto isFalling = [&](NodeId node) {
    while (node && !falling.contains(node)) node = world.parent(node);
    return static_cast<bool>(node);
  };
  stage.change(labelFor(world, "Drop", nodes), [&]() -> Result<> {
    for (const auto& [height, node] : byHeight) {
      if (auto moved = shiftAlong(stage, node, 1, -gapBelow(stage, node, isFalling)); !moved) return moved;
      falling.erase(node);
    }
    return {};
  });
}

void alignSelection(Stage& stage, int axis, BoxSide side) {
  const World& world = stage.world();
  const std::vector<NodeId> nodes = movableSelection(stage);
  stage.workNear(world.exactWorldPosition(stage.primary()));
  const float line = sideOf(stage, stage.primary(), axis, side);
  stage.change(labelFor(world, "Align", nodes), [&]() -> Result<> {
    for (const NodeId node : nodes) {
      if (auto moved = shiftAlong(stage, node, axis, line - sideOf(stage, node, axis, side)); !moved)
        return moved;
    }
    return {};
  });
}

void distributeSelection(Stage& stage, int axis) {
  const World& world = stage.world();
  const std::vector<NodeId> nodes = movableSelection(stage);
  stage.workNear(world.exactWorldPosition(stage.primary()));
  if (nodes.size() < 3) return stage.notice("Distributing takes three nodes that are free to move.");
  std::vector<std::pair<float, NodeId>> row;
  row.reserve(nodes.size());
  for (const NodeId node : nodes) row.emplace_back(sideOf(stage, node, axis, BoxSide::Middle), node);
  std::ranges::stable_sort(row, {}, &std::pair<float, NodeId>::first);
  const float gap = (row.back().first - row.front().first) / static_cast<float>(row.size() - 1);
  stage.change(labelFor(world, "Distribute", nodes), [&]() -> Result<> {
    for (std::size_t i = 1; i + 1 < row.size(); ++i) {
      const float wanted = row.front().first + gap * static_cast<float>(i);
      if (auto moved = shiftAlong(stage, row[i].second, axis, wanted - row[i].first); !moved) return moved;
    }
    return {};
  });
}

void Repeater::remember(const Stage& stage, const std::vector<NodeCopy>& copies) {
  starts_.clear();
  const World& world = stage.world();
  for (const NodeCopy& made : copies)
    starts_.push_back({made.copy, world.worldMatrix(made.copy), world.exactWorldPosition(made.copy)});
}

void Repeater::duplicateAgain(Stage& stage) {
  const World& world = stage.world();
  // What has been done to each of the last copies.
  std::unordered_map<NodeId, Transform> motions;
  for (const Start& start : starts_) {
    if (!world.alive(start.copy)) continue;
    const Affine matrix = world.worldMatrix(start.copy);
    const DVec3 position = world.exactWorldPosition(start.copy);
    if (matrix == start.matrix && position == start.position) continue;
    const Quat turn = decompose(matrix).rotation * glm::inverse(decompose(start.matrix).rotation);
    lastOffset_ = position - start.position;
    motions[start.copy] = {turn * lastOffset_, turn};
  }
  if (motions.empty() && lastOffset_ == Vec3(0))
    return stage.notice("Duplicate something and move the copy. This command then repeats both.");

  OpenStep step(stage, labelFor(world, "Duplicate", stage.topmost()) + " again");
  const std::vector<Start> before = starts_;
  const std::vector<NodeCopy> copies = duplicateSelection(stage);
  const bool done = !copies.empty() && step.add([&]() -> Result<> {
    for (const NodeCopy& made : copies) {
      const auto own = motions.find(made.original);
      const Transform motion = own != motions.end() ? own->second : Transform{lastOffset_};
      if (auto moved = shiftNode(stage, made.copy, motion.position, motion.rotation); !moved) return moved;
    }
    return {};
  });
  step.finish(done);
  if (!done) starts_ = before;
}

}  // namespace diorama::editor
