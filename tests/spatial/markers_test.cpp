#include "world/spatial/markers.hpp"

#include <glm/geometric.hpp>
#include <map>

#include "spatial/fixture.hpp"

namespace diorama::test {
namespace {

class Markers : public SpaceTest {
 protected:
  using Kinds = std::map<std::string, MarkerKind>;

  Kinds kindsIn(const Frustum& frustum = {}) {
    Kinds kinds;
    for (const Marker& marker : markersIn(world.state(), frustum))
      kinds[world.address(marker.node)] = marker.kind;
    return kinds;
  }
};

TEST_F(Markers, StandForEmptyNodesCamerasAndLights) {
  prefab("lamp.scene.json", R"("head": {"children": {"glow": {"light": {"kind": "point"}}}}, "hook": {})");
  open(R"("lamp": {"prefab": "lamp.scene.json", "overrides": {"glow": {"light": {"kind": "spot"}}}},
          "sun": {"light": {"kind": "sun"}}, "eye": {"camera": {}}, "box": {"mesh": {"kind": "box"}},
          "route": {"children": {"start": {}, "end": {"visible": false}}})");
  EXPECT_EQ(kindsIn(), (Kinds{{"lamp/glow", MarkerKind::SpotLight},
                              {"lamp/hook", MarkerKind::Empty},
                              {"sun", MarkerKind::Sun},
                              {"eye", MarkerKind::Camera},
                              {"start", MarkerKind::Empty}}));
  EXPECT_EQ(world.bounds(), (Bounds{Vec3(-0.5F), Vec3(0.5F)}));
}

TEST_F(Markers, FollowMovesAndChildren) {
  prefab("post.scene.json", R"("hook": {})");
  open(R"("a": {}, "post": {"prefab": "post.scene.json"})");
  Frustum right;
  right.add({1, 0, 0, -10});
  EXPECT_EQ(kindsIn(right), Kinds{});
  world.setPosition(at("a"), {20, 0, 0});
  world.setPosition(at("post/hook"), {30, 0, 0});
  EXPECT_EQ(kindsIn(right), (Kinds{{"a", MarkerKind::Empty}, {"post/hook", MarkerKind::Empty}}));
  world.remove(at("post"));
  const NodeId child = must(world.spawn(Value::Object{}, at("a"), "b"));
  EXPECT_EQ(kindsIn(right), (Kinds{{"b", MarkerKind::Empty}}));
  world.remove(child);
  EXPECT_EQ(kindsIn(right), (Kinds{{"a", MarkerKind::Empty}}));
}

TEST_F(Markers, ArePickedOnlyWhenAskedForAndAtAnyScale) {
  open(
      R"("ground": {"mesh": {"kind": "plane", "size": [9, 9]}}, "spot": {"position": [2, 0, 0], "scale": 0})");
  EXPECT_EQ(picked(down(2)), "ground");
  EXPECT_EQ(picked(down(2.2F), {.markers = true}), "spot");
  EXPECT_EQ(picked(down(2.3F), {.markers = true}), "ground");
}

TEST_F(Markers, ACameraDoesNotHideItsOwnView) {
  open(
      R"("eye": {"camera": {}, "position": [300, 0, 5]}, "box": {"mesh": {"kind": "box"}, "position": [300, 0, 0]})");
  EXPECT_EQ(picked(world.view(1.F).ray({1, 1}, {2, 2}), {.markers = true}), "box");
  EXPECT_EQ(picked(down(300, 4.75F), {.markers = true}), "eye");
}

TEST(MarkerShapes, StayWithinTheirReach) {
  for (int kind = 0; kind < kMarkerKinds; ++kind) {
    const auto ends = markerLines(static_cast<MarkerKind>(kind));
    EXPECT_TRUE(!ends.empty() && ends.size() % 2 == 0);
    for (const Vec3& end : ends) EXPECT_LE(glm::length(end), kMarkerReach);
  }
}

}  // namespace
}  // namespace diorama::test
