/// Picks, bounds and culling against loops over everything, in worlds that keep changing.
#include <tbb/global_control.h>

#include <algorithm>
#include <cmath>

#include "spatial/fixture.hpp"
#include "spatial/random.hpp"
#include "world/spatial/cull.hpp"

namespace diorama::test {
namespace {

struct PlacedTriangle {
  NodeId node;
  std::array<glm::dvec3, 3> corners;
};

/// Möller and Trumbore's test. `margin` widens the triangle, or narrows it, by a share of its size.
double plainDistance(const PlacedTriangle& triangle, const Ray& ray, double margin) {
  const auto& [a, b, c] = triangle.corners;
  const glm::dvec3 direction(ray.direction);
  const glm::dvec3 from = glm::dvec3(ray.origin) - a;
  const glm::dvec3 p = glm::cross(direction, c - a);
  const glm::dvec3 q = glm::cross(from, b - a);
  const double scale = 1 / glm::dot(b - a, p);
  const double u = glm::dot(from, p) * scale;
  const double v = glm::dot(direction, q) * scale;
  const double distance = glm::dot(c - a, q) * scale;
  return u >= -margin && v >= -margin && u + v <= 1 + margin && distance >= 0 ? distance : double{kInfinity};
}

class ChangingWorld : public SpaceTest, public testing::WithParamInterface<unsigned> {
 protected:
  void SetUp() override {
    prefab("small.scene.json", shapes("s", 2, R"(, "children": {)" + shapes("t", 1) + "}"));
    prefab("large.scene.json",
           R"("all": {"children": {)" + shapes("p", 40) + R"("inner": {"prefab": "small.scene.json"}}})");
    open(shapes("m", 10) + R"("big": {"prefab": "large.scene.json", "overrides": {"all": {"scale": 2}}},
                              "little": {"prefab": "small.scene.json"})");
  }

  /// `extra` goes into the first one.
  std::string shapes(const std::string& prefix, int count, std::string extra = "") {
    std::string text;
    for (int i = 0; i < count; ++i) {
      const Vec3 p = dice.point(6);
      text += fmt::format(R"("{}{}": {{"mesh": {{"kind": "{}", "segments": 3}}, "position": [{}, {}, {}],
                             "eulerAngles": [{}, 30, 0]{}}},)",
                          prefix, i, i % 4 == 0 ? "cylinder" : "box", p.x, p.y, p.z, i * 20, extra);
      extra.clear();
    }
    return text;
  }

  void changeSomething() {
    std::vector<NodeId> nodes;
    world.forEach([&](NodeId node) { nodes.push_back(node); });
    const NodeId node = nodes[dice.below(nodes.size())];
    const NodeId other = nodes[dice.below(nodes.size())];
    const std::array scales{Vec3(1), Vec3(-1, 1, 1), Vec3(2, 0.5F, 1), Vec3(1, 0, 1)};
    const Transform place{dice.point(dice.below(8) == 0 ? 60 : 8), fromEuler(dice.point(180)),
                          scales[dice.below(scales.size())]};
    switch (dice.below(10)) {
      case 0:
        must(world.spawnPrefab("small.scene.json", place, dice.below(2) == 0 ? node : NodeId{}));
        break;
      case 1:
        world.setTransform(must(world.spawn(Value::Object{{"mesh", Value::Object{{"kind", "box"}}}})), place);
        break;
      case 2:
        if (world.children(node).size() < 10 && node != world.find("big")) world.remove(node);
        break;
      case 3:
        world.setVisible(node, !world.visible(node) || world.hasChildren(node));
        break;
      case 4:
        if (node.part == 0 && !world.contains(node, other)) must(world.reparent(node, other));
        break;
      case 5:
        if (world.source(node) == Source::Mesh) must(world.set(node, "mesh.size", dice.between(0.5F, 4)));
        break;
      case 6:
        world.setPosition(node.instance(), place.position);
        [[fallthrough]];
      default:
        world.setTransform(node, place);
    }
  }

  std::vector<PlacedTriangle> visibleTriangles(NodeId root = {}) const {
    std::vector<PlacedTriangle> triangles;
    const auto collect = [&](NodeId node) {
      const Look* look = world.state().stateOf(world.state().find(node)).look.get();
      if (look == nullptr || !world.visible(node)) return;
      const Affine matrix = world.worldMatrix(node);
      const Geometry& geometry = *look->mesh->primitives[0].geometry;
      for (std::size_t i = 0; i < geometry.indices.size(); ++i) {
        if (i % 3 == 0) triangles.push_back({node, {}});
        triangles.back().corners[i % 3] = matrix.point(geometry.positions[geometry.indices[i]] * look->size);
      }
    };
    world.forEach(collect, root);
    return triangles;
  }

  Dice dice{GetParam()};
};

TEST_P(ChangingWorld, PicksAgreeWithEveryTriangle) {
  int hits = 0;
  for (int round = 0; round < 25; ++round) {
    for (std::size_t left = dice.below(6); left > 0; --left) changeSomething();
    const std::vector<PlacedTriangle> triangles = visibleTriangles();
    for (int shot = 0; shot < 8; ++shot) {
      const auto& [a, b, c] = triangles[dice.below(triangles.size())].corners;
      const Ray ray = dice.rayTo(Vec3((a + b + c) / 3.0) + dice.point(0.2F), 20);
      const Hit hit = world.pick(ray).value_or(Hit{.distance = kInfinity});
      double surely = kInfinity;
      bool isOnItsNode = !hit.node;
      for (const PlacedTriangle& triangle : triangles) {
        surely = std::min(surely, plainDistance(triangle, ray, -1e-3));
        if (triangle.node != hit.node) continue;
        isOnItsNode = isOnItsNode || std::abs(plainDistance(triangle, ray, 1e-3) - hit.distance) < 2e-3;
      }
      ASSERT_LE(hit.distance, surely + 2e-3) << "round " << round;
      ASSERT_TRUE(isOnItsNode) << "round " << round;
      hits += hit.node ? 1 : 0;
    }
  }
  EXPECT_GT(hits, 100);
}

TEST_P(ChangingWorld, BoundsAgreeWithEveryVertex) {
  for (int round = 0; round < 25; ++round) {
    for (std::size_t left = dice.below(6); left > 0; --left) changeSomething();
    for (const NodeId root : {NodeId{}, world.find("big/all"), world.find("m1")}) {
      Bounds expected;
      for (const PlacedTriangle& triangle : visibleTriangles(root)) {
        for (const glm::dvec3& corner : triangle.corners) expected.add(Vec3(corner));
      }
      const Bounds actual = world.bounds(root);
      ASSERT_EQ(actual.empty(), expected.empty());
      if (actual.empty()) continue;
      ASSERT_TRUE(near(actual.min, expected.min, 1e-3F)) << "round " << round;
      ASSERT_TRUE(near(actual.max, expected.max, 1e-3F)) << "round " << round;
    }
  }
}

TEST_P(ChangingWorld, CullingAgreesWithTheScalarLoopAndKeepsWhatShows) {
  Culling fast;
  Culling plain;
  ChangeCursor cursor;
  int straddlers = 0;
  for (int round = 0; round < 25; ++round) {
    const Frustum frustum = dice.frustum(15);
    fast.cull(world.state(), frustum);
    plain.cullPlainly(world.state(), frustum);
    ASSERT_TRUE(fast == plain) << "round " << round;

    world.changes(cursor);
    for (std::size_t left = dice.below(6); left > 0; --left) changeSomething();
    world.update();
    std::vector<SlotIndex> changed;
    for (const Change& change : world.changes(cursor).list) changed.push_back(change.node.slot);
    const Culling before = fast;
    const std::vector<SlotIndex> different = fast.recull(world.state(), changed);
    plain.cullPlainly(world.state(), frustum);
    ASSERT_TRUE(fast == plain) << "round " << round;
    for (SlotIndex slot = 0; slot < fast.coverages().size(); ++slot) {
      const bool same = before.coverage(slot) == fast.coverage(slot) &&
                        std::ranges::equal(before.parts(slot), fast.parts(slot));
      EXPECT_NE(same, std::ranges::binary_search(different, slot));
      straddlers += fast.coverage(slot) == Coverage::Partly ? 1 : 0;
    }

    for (const PlacedTriangle& triangle : visibleTriangles()) {
      const Vec3 corner(triangle.corners[0]);
      if (frustum.covers({corner - 1e-3F, corner + 1e-3F}) != Coverage::Inside) continue;
      const NodeRef node = world.state().find(triangle.node);
      ASSERT_TRUE(fast.coverage(node.slot) == Coverage::Inside ||
                  std::ranges::binary_search(fast.parts(node.slot), node.part));
    }
  }
  EXPECT_GT(straddlers, 5);
}

INSTANTIATE_TEST_SUITE_P(Seeds, ChangingWorld, testing::Range(1U, 5U));

using LargeWorld = SpaceTest;

TEST_F(LargeWorld, CullsAlikeOnAnyNumberOfThreads) {
  prefab("pair.scene.json",
         R"("a": {"mesh": {"kind": "box"}}, "b": {"mesh": {"kind": "box"}, "position": [9, 0, 0]})");
  open("");
  Dice dice(7);
  for (int i = 0; i < 31'000; ++i) must(world.spawnPrefab("pair.scene.json", {dice.point(100)}));
  const Frustum frustum = Frustum::of(View{{0, 0, 120}}, 1);
  std::array<Culling, 3> answers;
  answers[0].cullPlainly(world.state(), frustum);
  answers[1].cull(world.state(), frustum);
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  answers[2].cull(world.state(), frustum);
  EXPECT_GT(std::ranges::count(answers[0].coverages(), Coverage::Partly), 200);
  EXPECT_TRUE(answers[1] == answers[0]);
  EXPECT_TRUE(answers[2] == answers[0]);
}

}  // namespace
}  // namespace diorama::test
