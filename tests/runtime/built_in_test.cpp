#include <fmt/core.h>

#include <glm/geometric.hpp>

#include "runtime/built_in/waypoint_path.hpp"
#include "support/game_test.hpp"

namespace diorama::test {
namespace {

class BuiltIn : public GameTest {
 protected:
  /// A car, under a parent that is moved and scaled, on a 3-4-5 triangle.
  void openRoad(const std::string& fields, Mode mode = Mode::Play, const std::string& members = "") {
    open(R"("lot": {"position": [7, 0, 7], "scale": 2, "children": {
              "car": {"components": {"FollowPath": {"path": {"$ref": "road"})" +
             fields + R"(}}}}},
            "road": {"position": [0, 1, 0],
                     "children": {"p": {}, "q": {"position": [3, 0, 0]}, "r": {"position": [3, 0, 4]}}})",
         mode, members);
  }
  Vec3 front() const { return -glm::normalize(world.worldMatrix(at("car")).axis(2)); }
};

TEST_F(BuiltIn, SpinTurnsNinetyDegreesASecondAboutItsAxis) {
  open(
      R"("y": {"components": {"Spin": {}}}, "z": {"components": {"Spin": {"axis": [0, 0, 5], "speed": -180}}},
          "none": {"components": {"Spin": {"axis": [0, 0, 0]}}})");
  frames(60);
  EXPECT_TRUE(near(world.worldMatrix(at("y")).axis(0), {0, 0, -1}));
  EXPECT_TRUE(near(world.worldMatrix(at("z")).axis(0), {-1, 0, 0}));
  EXPECT_EQ(world.worldMatrix(at("none")), Affine());
}

TEST_F(BuiltIn, FollowPathGoesRoundInWorldSpaceFacingAhead) {
  openRoad("");
  EXPECT_TRUE(near(placeOf("car"), {0, 1, 0}));
  game.step(4);
  EXPECT_TRUE(near(placeOf("car"), {3, 1, 1}));
  EXPECT_TRUE(near(front(), {0, 0, 1}));
  game.step(5.5);
  EXPECT_TRUE(near(placeOf("car"), {1.5F, 1, 2}));
  game.step(3.5);
  EXPECT_TRUE(near(placeOf("car"), {1, 1, 0}));
  EXPECT_TRUE(near(front(), {1, 0, 0}));
}

TEST_F(BuiltIn, FollowPathWithoutLoopStopsAtTheEnd) {
  openRoad(R"(, "loop": false, "face": false, "speed": 2, "offset": 1)");
  game.step(0.5);
  EXPECT_TRUE(near(placeOf("car"), {2, 1, 0}));
  game.step(100);
  EXPECT_TRUE(near(placeOf("car"), {3, 1, 4}));
  EXPECT_EQ(world.transform(at("car")).rotation, Transform().rotation);
}

TEST_F(BuiltIn, FollowPathGoesOnWhereASavedGameLeftIt) {
  openRoad("", Mode::Play, R"("diorama": 2, )");
  game.step(4);
  must(game.save("slot"));
  game.step(3);
  must(game.load("slot"));
  EXPECT_TRUE(near(placeOf("car"), {3, 1, 1}));
  game.step(1);
  EXPECT_TRUE(near(placeOf("car"), {3, 1, 2}));
}

TEST_F(BuiltIn, FollowPathNeitherReadsNorWritesItsDistanceInAnOlderScene) {
  openRoad(R"(, "travelled": 2)");
  game.step(4);
  EXPECT_TRUE(near(placeOf("car"), {3, 1, 1}));
  EXPECT_EQ(world.get(at("car"), "components.FollowPath.travelled"), Value(2));
  EXPECT_TRUE(scene.save());
}

TEST_F(BuiltIn, FollowPathFollowsWaypointsThatMoveOrGo) {
  openRoad("");
  world.setPosition(at("q"), {0, 0, -3});
  game.step(2);
  EXPECT_TRUE(near(placeOf("car"), {0, 1, -2}));
  world.remove(at("road"));
  game.step(2);
  EXPECT_TRUE(near(placeOf("car"), {0, 1, -2}));
  EXPECT_THAT(game.diagnostics(), testing::Each(testing::Field(&Diagnostic::severity, Severity::Warning)));
}

TEST_F(BuiltIn, FollowPathDrawsItsRouteInEditModeOnly) {
  openRoad("", Mode::Edit);
  const Bounds route = world.bounds(at("car/__generated/FollowPath/route"));
  EXPECT_TRUE(near(route.min, {0, 1, 0}));
  EXPECT_TRUE(near(route.max, {3, 1, 4}));
  game.setMode(Mode::Play);
  EXPECT_FALSE(world.hasChildren(at("car")));
  game.setMode(Mode::Edit);
  EXPECT_TRUE(world.hasChildren(at("car")));
}

/// Ten cars, `car0` to `car9`, on a straight road of twenty waypoints a metre apart.
std::string busyRoad() {
  std::string nodes = R"("road": {"children": {"w0": {})";
  for (int i = 1; i < 20; ++i) nodes += fmt::format(R"(, "w{0}": {{"position": [{0}, 0, 0]}})", i);
  nodes += "}}";
  for (int i = 0; i < 10; ++i)
    nodes += fmt::format(
        R"(, "car{0}": {{"components": {{"FollowPath": {{"path": {{"$ref": "road"}}, "offset": {0}}}}}}})",
        i);
  return nodes;
}

TEST_F(BuiltIn, AllTheFollowersOfALongRouteSeeItMove) {
  open(busyRoad());
  frames(60);
  world.setPosition(at("road"), {0, 5, 0});
  frames(1);
  for (int i = 0; i < 10; ++i)
    EXPECT_TRUE(near(placeOf(fmt::format("car{}", i)), {i + 61 / 60.F, 5, 0}, 1e-3F));
}

TEST_F(BuiltIn, EightFollowersDrawASharedRouteAndAnotherTakesOverFromOneThatLeaves) {
  open(busyRoad(), Mode::Edit);
  const auto drawing = [&] {
    game.settle();
    std::string cars;
    for (char digit = '0'; digit <= '9'; ++digit) {
      if (world.find(fmt::format("car{}/__generated/FollowPath/route", digit))) cars += digit;
    }
    return cars;
  };
  EXPECT_EQ(drawing(), "01234567");
  world.remove(at("car2"));
  EXPECT_EQ(drawing(), "01345678");
  must(world.set(at("car0"), "components.FollowPath.loop", false));
  EXPECT_EQ(drawing(), "013456789");
  must(world.set(at("car0"), "components.FollowPath.loop", true));
  EXPECT_EQ(drawing(), "01345678");
}

TEST(SmoothRoute, PassesThroughItsWaypointsAtAnEvenSpeedWithoutKinks) {
  const std::vector<Vec3> corners{{0, 0, 0}, {10, 0, 0}, {10, 0, 10}, {0, 0, 10}};
  const WaypointPath route(corners, true, true);
  EXPECT_THAT(route.points(), testing::IsSupersetOf(corners));
  for (int step = 0; step < 1000; ++step) {
    const WaypointPath::Place from = route.at(step * 0.05);
    const WaypointPath::Place to = route.at((step + 1) * 0.05);
    ASSERT_NEAR(glm::distance(from.position, to.position), 0.05, 1e-3);
    ASSERT_LT(glm::distance(from.direction, to.direction), 0.04F);
  }
}

TEST(SmoothRoute, CopesWithRepeatedAndSingleWaypoints) {
  EXPECT_EQ(WaypointPath({Vec3(1), Vec3(1)}, true, true).at(3).position, Vec3(1));
  EXPECT_TRUE(near(WaypointPath({Vec3(0), Vec3(0), {4, 0, 0}}, false, true).at(1).position, {1, 0, 0}));
}

}  // namespace
}  // namespace diorama::test
