#include <fmt/core.h>

#include "physics/physics_test.hpp"

namespace diorama::test {
namespace {

class Characters : public PhysicsTest {
 protected:
  void start(const std::string& others, const std::string& position = "[0, 0, 0]") {
    game.workspace().close(scene);
    play(kFloor + others +
         fmt::format("'hero': {{'position': {}, 'components': {{'Character': {{}}}}}}", position));
    frames(2);
  }
  /// Returns the number of frames in which it was not grounded.
  int walk(Vec3 velocity, int count) {
    int airborne = 0;
    for (int i = 0; i < count; ++i) {
      Character& hero = *world.modify<Character>(at("hero"));
      hero.velocity = {velocity.x, hero.velocity.y, velocity.z};
      game.step();
      airborne += character("hero").grounded ? 0 : 1;
    }
    return airborne;
  }
  static std::string box(const std::string& key, const std::string& size, const std::string& place,
                         const std::string& more = "") {
    return fmt::format(
        "'{}': {{'mesh': {{'kind': 'box', 'size': {}}}, {}, 'components': {{'Collider': {{}}{}}}}},\n", key,
        size, place, more);
  }
};

TEST_F(Characters, FallLandAndWalkAtTheirSpeed) {
  start("", "[0, 3, 0]");
  EXPECT_FALSE(character("hero").grounded);
  frames(60);
  EXPECT_TRUE(character("hero").grounded);
  EXPECT_EQ(character("hero").velocity, Vec3(0));
  EXPECT_EQ(walk({3, 0, 0}, 60), 0);
  EXPECT_TRUE(near(placeOf("hero"), {3, 0, 0}, 0.003F));
}

TEST_F(Characters, JumpAsHighAsTheirSpeedGivesAndStopAtACeiling) {
  start(box("roof", "[2, 1, 2]", "'position': [10, 2.8, 0]"));
  for (const auto& [x, expected] : {std::pair(0.F, 25 / (2 * kGravity)), {10.F, 0.5F}}) {
    world.setPosition(at("hero"), {x, 0, 0});
    world.modify<Character>(at("hero"))->velocity.y = 5;
    float highest = 0;
    for (int i = 0; i < 70; ++i, game.step()) highest = std::max(highest, placeOf("hero").y);
    EXPECT_NEAR(highest, expected, 0.05);
    EXPECT_TRUE(character("hero").grounded);
  }
}

TEST_F(Characters, ClimbStepsUpToTheirStepAtAnySpeed) {
  for (const float speed : {0.5F, 2.F, 9.F}) {
    for (const float height : {0.1F, 0.29F, 0.34F, 0.6F}) {
      start(box("step", fmt::format("[40, {}, 4]", 2 * height), "'position': [21, 0, 0]"));
      const int airborne = walk({speed, 0, 0}, static_cast<int>(180 / speed));
      SCOPED_TRACE(fmt::format("speed {}, height {}", speed, height));
      EXPECT_NEAR(placeOf("hero").y, height < 0.3 ? height : 0, 0.005);
      EXPECT_NEAR(placeOf("hero").x, height < 0.3 ? 3 : 0.6, 0.06);
      EXPECT_EQ(airborne, 0);
    }
  }
}

TEST_F(Characters, GoUpAndDownAFlightOfStairsOnTheGround) {
  std::string stairs;
  for (int i = 1; i <= 6; ++i)
    stairs += box(fmt::format("s{}", i), fmt::format("[10, {}, 4]", 0.4 * i),
                  fmt::format("'position': [{}, 0, 0]", 6 + 0.3 * i));
  start(stairs);
  EXPECT_EQ(walk({2, 0, 0}, 150), 0);
  EXPECT_NEAR(placeOf("hero").y, 1.2, 0.005);
  EXPECT_EQ(walk({-2, 0, 0}, 150), 0);
  EXPECT_NEAR(placeOf("hero").y, 0, 0.005);
}

TEST_F(Characters, SlideAlongWallsAndStopInCorners) {
  start(box("wall", "[1, 4, 40]", "'position': [2.5, 0, 0]") +
        box("end", "[40, 4, 1]", "'position': [0, 0, 6.5]"));
  walk({3, 0, 3}, 60);
  EXPECT_TRUE(near(placeOf("hero"), {1.6F, 0, 3}, 0.01F));
  walk({3, 0, 3}, 120);
  EXPECT_TRUE(near(placeOf("hero"), {1.6F, 0, 5.6F}, 0.01F));
}

TEST_F(Characters, StandOnGentleSlopesAndCannotClimbSteepOnes) {
  start(box("slope", "[20, 0.2, 4]", "'position': [2, -0.1, 0], 'eulerAngles': [0, 0, 30]"));
  EXPECT_EQ(walk({3, 0, 0}, 120), 0);
  const Vec3 stopped = placeOf("hero");
  EXPECT_NEAR(stopped.x, 6, 0.05);
  walk({}, 60);
  EXPECT_TRUE(near(placeOf("hero"), stopped, 0.003F));
  EXPECT_EQ(walk({-6, 0, 0}, 60), 0);

  start(box("cliff", "[20, 0.2, 4]", "'position': [2, 0, 0], 'eulerAngles': [0, 0, 55]"));
  walk({3, 0, 0}, 120);
  EXPECT_LT(placeOf("hero").y, 0.01);
  world.setPosition(at("hero"), {5, 6, 0});
  walk({}, 150);
  EXPECT_LT(placeOf("hero").y, 0.01);
}

TEST_F(Characters, RidePlatformsThatMoveOrTurn) {
  for (const auto& [motion, expected] : {std::pair("'velocity': [2, 1, 0]", Vec3(5, 8, 0)),
                                         {"'velocity': [0, -2, 1]", {1, 2, 2}},
                                         {"'angularVelocity': [0, 45, 0]", {0, 6, -1}}}) {
    start(box("lift", "[4, 1, 4]", "'position': [0, 5.5, 0]", ", 'Body': {'kinematic': true}"), "[1, 6, 0]");
    must(world.set(at("lift"), "components.Body", json(withDoubleQuotes(fmt::format("{{{}}}", motion)))));
    EXPECT_EQ(walk({}, 120), 0) << motion;
    EXPECT_TRUE(near(placeOf("hero"), expected, 0.01F)) << motion;
  }
}

TEST_F(Characters, ArePushedByKinematicBodiesAndPushLightOnes) {
  start(box("ram", "[1, 4, 4]", "'position': [-2, 0, 0]",
            ", 'Body': {'kinematic': true, 'velocity': [2, 0, 0]}"));
  frames(120);
  EXPECT_NEAR(placeOf("hero").x - placeOf("ram").x, 0.9, 0.01);

  for (const int mass : {5, 500}) {
    start(
        box("crate", "[1, 1, 1]", "'position': [2, 0.5, 0]", fmt::format(", 'Body': {{'mass': {}}}", mass)));
    frames(200);
    walk({2, 0, 0}, 120);
    EXPECT_NEAR(placeOf("crate").x, mass == 5 ? 4.8 : 2, 0.25) << mass;
    EXPECT_NEAR(placeOf("hero").y, 0, 0.01);
  }
}

TEST_F(Characters, StopAtThinWallsHoweverFastAndAtEachOther) {
  start(box("wall", "[0.01, 4, 4]", "'position': [5, 0, 0]") +
        "'guard': {'position': [0, 0, 9], 'components': {'Character': {}}},");
  walk({900, 0, 0}, 3);
  EXPECT_NEAR(placeOf("hero").x, 4.595, 0.01);
  world.setPosition(at("hero"), {-3, 0, 9});
  walk({3, 0, 0}, 90);
  EXPECT_NEAR(placeOf("hero").x, -0.8, 0.01);
  EXPECT_NEAR(placeOf("guard").x, 0, 0.01);
}

TEST_F(Characters, WalkOverTrianglesWithoutCatchingOnTheirEdges) {
  play(
      "'land': {'mesh': {'kind': 'plane', 'size': [20, 20]}, 'components': {'Collider': {'shape': 'mesh'}}},"
      "'hero': {'position': [-4, 0, 1], 'components': {'Character': {}}}");
  frames(2);
  EXPECT_EQ(walk({4, 0, 0}, 120), 0);
  EXPECT_TRUE(near(placeOf("hero"), {4, 0, 1}, 0.005F));
}

}  // namespace
}  // namespace diorama::test
