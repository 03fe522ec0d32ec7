#include <tbb/global_control.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "spatial/random.hpp"
#include "support/instruction_sets.hpp"
#include "support/support.hpp"
#include "world/spatial/dynamic_bvh.hpp"
#include "world/spatial/traverse.hpp"

namespace diorama::test {
namespace {

using Boxes = std::map<std::uint32_t, Bounds>;
using testing::UnorderedElementsAreArray;

/// Checks that each box is exactly around what is below it, collects the items, and returns the depth.
std::size_t checkBelow(const Bvh& tree, std::uint32_t index, Boxes& found) {
  const BoxNode& node = tree.nodes()[index];
  std::size_t depth = 0;
  for (std::uint32_t lane = 0; lane < node.count; ++lane) {
    const std::uint32_t child = node.children[lane];
    if ((child & BoxNode::kItem) != 0) {
      EXPECT_TRUE(found.emplace(child ^ BoxNode::kItem, node.box(lane)).second);
    } else {
      EXPECT_TRUE(node.box(lane) == tree.nodes()[child].bounds());
      depth = std::max(depth, checkBelow(tree, child, found));
    }
  }
  return depth + 1;
}

std::size_t checkedDepth(const Bvh& tree, const Boxes& boxes) {
  Boxes found;
  const std::size_t depth = checkBelow(tree, tree.root(), found);
  EXPECT_TRUE(found == boxes);
  EXPECT_EQ(tree.size(), boxes.size());
  return depth;
}

std::vector<BoxEntry> entriesOf(const Boxes& boxes) {
  std::vector<BoxEntry> entries;
  for (const auto& [item, box] : boxes) entries.push_back({box, item});
  return entries;
}

Boxes scatteredBoxes(Dice& dice, std::uint32_t count, float reach) {
  Boxes boxes;
  for (std::uint32_t item = 0; item < count; ++item) boxes[item] = dice.box(reach);
  return boxes;
}

/// What a ray costs is in proportion to this.
float summedArea(const Bvh& tree) {
  float sum = 0;
  tree.walk([&](const Bounds& box) { return (sum += halfArea(box)) >= 0; }, [](std::uint32_t) {});
  return sum;
}

Bounds unitBoxAt(float x) { return {{x, 0, 0}, {x + 1, 1, 1}}; }

TEST(Bvh, EveryInstructionSetAgreesWithScalarCode) {
  Dice dice(1);
  const Boxes boxes = scatteredBoxes(dice, 400, 15);
  const Bvh tree(entriesOf(boxes));
  test::onEachInstructionSet([&] {
    for (int round = 0; round < 15; ++round) {
      const Frustum frustum = dice.frustum(20);
      const BoxProbe probe(dice.rayTo(boxes.at(round).center(), 20));
      CoveredItems expected;
      std::vector<std::uint32_t> reached;
      for (const auto& [item, box] : boxes) {
        if (frustum.covers(box) == Coverage::Inside) expected.inside.push_back(item);
        if (frustum.covers(box) == Coverage::Partly) expected.partly.push_back(item);
        if (probe.reaches(box, 30)) reached.push_back(item);
      }
      CoveredItems actual = coveredItems(tree, frustum);
      std::ranges::sort(actual.inside);
      std::ranges::sort(actual.partly);
      EXPECT_EQ(actual.inside, expected.inside);
      EXPECT_EQ(actual.partly, expected.partly);
      std::vector<std::uint32_t> traced;
      trace(tree, probe, 30, [&](std::uint32_t item) { traced.push_back(item); });
      EXPECT_THAT(traced, UnorderedElementsAreArray(reached));
    }
  });
}

TEST(Bvh, IsTheSameOnOneThread) {
  Dice dice(2);
  const Boxes boxes = scatteredBoxes(dice, 21'000, 300);
  const Bvh shared(entriesOf(boxes));
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  const Bvh alone(entriesOf(boxes));
  EXPECT_LE(checkedDepth(shared, boxes), 7U);
  EXPECT_TRUE(std::ranges::equal(shared.nodes(), alone.nodes(), {}, &BoxNode::children, &BoxNode::children));
}

TEST(Bvh, StaysShallowOverEqualOrExplodingBoxes) {
  Boxes equal;
  Boxes exploding;
  for (std::uint32_t item = 0; item < 1000; ++item) {
    equal[item] = unitBoxAt(0);
    exploding[item] = unitBoxAt(std::pow(1.04F, static_cast<float>(item)));
  }
  EXPECT_LE(checkedDepth(Bvh(entriesOf(equal)), equal), 12U);
  EXPECT_LE(checkedDepth(Bvh(entriesOf(exploding)), exploding), 24U);
}

TEST(Bvh, LeavesOutNotANumberAndKeepsTheInfinite) {
  const Bvh tree(
      {{unitBoxAt(std::nanf("")), 0}, {{Vec3(-kInfinity), Vec3(kInfinity)}, 1}, {unitBoxAt(5), 2}});
  std::vector<std::uint32_t> traced;
  trace(tree, BoxProbe({{0, 0.5F, 0.5F}, {1, 0, 0}}), 100,
        [&](std::uint32_t item) { traced.push_back(item); });
  EXPECT_THAT(traced, testing::ElementsAre(1, 2));
}

TEST(DynamicBvh, HoldsWhatWasPutAfterRandomChanges) {
  Dice dice(3);
  DynamicBvh tree;
  Boxes boxes;
  for (int round = 0; round < 300; ++round) {
    Boxes changes;
    for (std::size_t left = 1 + dice.below(round % 25 == 0 ? 400 : 12); left > 0; --left) {
      const auto item = static_cast<std::uint32_t>(dice.below(500));
      const bool nudge = boxes.contains(item) && dice.below(2) == 0;
      changes[item] = nudge ? toAffine(Transform{dice.point(3)}) * boxes[item] : dice.box(100);
      if (dice.below(round > 200 ? 2 : 5) == 0) changes[item] = {};
    }
    for (const auto& [item, box] : changes) {
      tree.put(item, box);
      if (item % 7 == 0) tree.put(item, box);
      boxes[item] = box;
      if (box.empty()) boxes.erase(item);
    }
    tree.commit();
    ASSERT_LE(checkedDepth(tree.tree(), boxes), 10U) << round;
  }
  for (const auto& [item, box] : boxes) {
    tree.put(item, {});
    tree.commit();
  }
  EXPECT_EQ(checkedDepth(tree.tree(), {}), 1U);
}

TEST(DynamicBvh, StaysShallowWhenItemsArriveInOrder) {
  for (const std::uint32_t window : {3000U, 50U}) {
    DynamicBvh tree;
    Boxes boxes;
    for (std::uint32_t item = 0; item < 3000; ++item) {
      tree.put(item, boxes[item] = unitBoxAt(static_cast<float>(item) * 2));
      if (item >= window && item % 40 != 0) {
        tree.put(item - window, {});
        boxes.erase(item - window);
      }
      tree.commit();
    }
    EXPECT_LE(checkedDepth(tree.tree(), boxes), 8U);
  }
}

TEST(DynamicBvh, KeepsItsQualityWhenItemsJumpOrDrift) {
  for (const bool jump : {true, false}) {
    Dice dice(4);
    Boxes boxes = scatteredBoxes(dice, 1000, 100);
    DynamicBvh tree(entriesOf(boxes));
    std::vector<Vec3> velocities(boxes.size());
    for (Vec3& velocity : velocities) velocity = dice.point(2);
    for (std::uint32_t frame = 0; frame < 100; ++frame) {
      for (auto& [item, box] : boxes) {
        if (jump && item % 50 != frame % 50) continue;
        box = jump ? dice.box(100) : toAffine(Transform{velocities[item]}) * box;
        tree.put(item, box);
      }
      tree.commit();
    }
    checkedDepth(tree.tree(), boxes);
    EXPECT_LT(summedArea(tree.tree()), 3 * summedArea(Bvh(entriesOf(boxes)))) << jump;
  }
}

}  // namespace
}  // namespace diorama::test
