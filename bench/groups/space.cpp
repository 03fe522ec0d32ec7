#include <algorithm>
#include <diorama/world.hpp>
#include <vector>

#include "bench.hpp"

namespace diorama::bench {
namespace {

/// What the trees of bounds add to changes, once a pick has built them.
void measureUpkeep(const Report& report, World& world) {
  std::vector<NodeId> roots = world.roots();
  roots.resize(std::min<std::size_t>(roots.size(), 10'000));
  float step = 0.125F;
  const auto moveAll = [&] {
    step = -step;
    for (const NodeId node : roots) world.setPosition(node, world.transform(node).position + step);
    world.update();
  };
  const double without = leastTime(20, moveAll);
  const Ray ray{world.worldMatrix(roots[0]).position() + Vec3(2, 50, 2), {0, -1, 0}};
  report.time("first_pick", 1, [&] { world.pick(ray); });
  report.value("refit_10000_wall", leastTime(20, moveAll) - without, "ms", {.atMost = 1});

  std::size_t next = 0;
  report.time("jump_1000_singly", 5, [&] {
    for (int i = 0; i < 1000; ++i, ++next) {
      const Vec3 elsewhere = world.transform(roots[next * 7919 % roots.size()]).position;
      world.setPosition(roots[next % roots.size()], elsewhere + Vec3(0, 20, 0));
      world.update();
    }
  });
}

void measureSpace(const Context& context) {
  for (const auto& [name, path] : {std::pair{"city10000", context.city()}, {"flat", context.flat()}}) {
    World world;
    must(world.load(path));
    const Report report{name};
    report.time("tight_bounds", 5, [&] { require(!world.bounds().empty(), "the world has bounds"); });
    measureUpkeep(report, world);
  }
}

const Group kSpaceGroup("space", "bounds, and keeping the trees for picks current", measureSpace);

}  // namespace
}  // namespace diorama::bench
