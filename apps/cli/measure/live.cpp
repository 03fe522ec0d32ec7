/// Picks, frames and run-time writes.
#include <array>

#include "measure/measure.hpp"

namespace diorama::cli {
namespace {

void raiseByOne(World& world, NodeId node) {
  world.setPosition(node, world.transform(node).position + Vec3(0, 1, 0));
}

/// Moves every `step`-th of the nodes, from the `first` on.
void runFrame(World& world, const std::vector<NodeId>& nodes, std::size_t first, std::size_t step) {
  for (std::size_t i = first; i < nodes.size(); i += step) raiseByOne(world, nodes[i]);
  finishFrame(world);
}

void sumEveryMatrix(const World& world) {
  std::array<Vec4, 3> sum{};
  world.forEachMatrix([&](std::span<const NodeId>, std::span<const Affine> matrices) {
    std::array<Vec4, 3> run{};
    for (const Affine& m : matrices) run = {run[0] + m.rows[0], run[1] + m.rows[1], run[2] + m.rows[2]};
    sum = {sum[0] + run[0], sum[1] + run[1], sum[2] + run[2]};
  });
}

}  // namespace

void measurePicks(World& world) {
  constexpr std::size_t kRays = 100'000;
  constexpr std::size_t kTargets = 10'000;
  if (world.stats().meshes == 0) return;
  const auto targets = scatteredNodes(world, kTargets, [&](NodeId node) {
    return world.source(node) == Source::Mesh && world.visible(node);
  });
  if (targets.empty()) return;

  // Each ray starts 50 m from its target, above it and to the front.
  const Vec3 direction(0, -0.6F, -0.8F);
  const auto aimAt = [&](Vec3 point) { return Ray{point - 50.F * direction, direction}; };
  const Ray first = aimAt(world.worldMatrix(targets[0]).position());
  measure("first_pick", 1, [&] { world.pick(first); });

  std::vector<Ray> rays;
  rays.reserve(targets.size());
  for (const NodeId target : targets) {
    // The centre of a whole subtree is often in the air.
    const Bounds bounds = world.hasChildren(target) ? Bounds{} : world.bounds(target);
    rays.push_back(aimAt(bounds.empty() ? world.worldMatrix(target).position() : bounds.center()));
  }
  std::size_t hits = 0;
  measure("pick_100000_rays", 3, [&] {
    hits = 0;
    for (std::size_t i = 0; i < kRays; ++i) hits += world.pick(rays[i % rays.size()]).has_value() ? 1 : 0;
  });
  printMeasure("pick_hits", static_cast<double>(hits), "count");
}

void measureFrames(World& world) {
  constexpr int kRuns = 20;
  const std::vector<NodeId> roots = world.roots();
  if (roots.empty()) return;
  finishFrame(world);
  measure("frame_0pct", kRuns, [&] { finishFrame(world); });
  // Another hundredth moves in each frame, and at least one node.
  std::size_t frame = 0;
  measure("frame_1pct", kRuns, [&] { runFrame(world, roots, frame++ % roots.size(), 100); });

  Stopwatch moving;
  Stopwatch reading;
  for (int run = 0; run < kRuns; ++run) {
    moving.time([&] { runFrame(world, roots, 0, 1); });
    reading.time([&] { sumEveryMatrix(world); });
  }
  moving.print("frame_100pct");
  reading.print("read_all");
}

void measureSingleOperations(World& world) {
  constexpr std::size_t kOperations = 200;
  constexpr int kRuns = 5;
  const auto nodes = scatteredNodes(world, kOperations, [](NodeId) { return true; });
  if (nodes.empty()) return;
  std::vector<std::string> addresses;
  std::vector<Value> boxes;
  for (const NodeId node : nodes) {
    addresses.push_back(world.address(node));
    boxes.emplace_back(Value::Object{{"mesh", Value::Object{{"kind", "box"}}},
                                     {"position", world.worldMatrix(node).position()}});
  }
  const auto findAll = [&] {
    for (const std::string& address : addresses) world.find(address);
  };
  measure("find", kRuns, findAll, nodes.size());

  Stopwatch spawning;
  Stopwatch removing;
  for (int run = 0; run < kRuns; ++run) {
    std::vector<NodeId> spawned;
    spawning.time([&] {
      for (const Value& box : boxes) {
        spawned.push_back(world.spawn(box).value_or(NodeId{}));
        finishFrame(world);
      }
    });
    if (!spawned.front()) return;  // The world is full.
    removing.time([&] {
      for (const NodeId node : spawned) {
        world.remove(node);
        finishFrame(world);
      }
    });
  }
  spawning.print("spawn", nodes.size());
  removing.print("remove", nodes.size());
}

}  // namespace diorama::cli
