#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "physics/physics_test.hpp"

namespace diorama::test {
namespace {

using Bodies = PhysicsTest;

std::string ball(const std::string& key, const std::string& position, const std::string& body = "",
                 const std::string& collider = "") {
  return fmt::format(
      "'{}': {{'mesh': {{'kind': 'sphere'}}, 'position': {}, 'components': {{'Body': {{{}}}, 'Collider': "
      "{{{}}}}}}},\n",
      key, position, body, collider);
}

TEST_F(Bodies, FallAsGalileoSaysWhateverTheirMass) {
  play(ball("light", "[0, 100, 0]") + ball("heavy", "[5, 100, 0]", "'mass': 500"));
  frames(120);
  EXPECT_NEAR(body("light").velocity.y, -2 * kGravity, 1e-3);
  // Steps of 1/60 s add gt/120 to gt²/2.
  EXPECT_NEAR(100 - placeOf("light").y, kGravity * 2 + kGravity * 2 / 120, 1e-3);
  EXPECT_EQ(placeOf("heavy").y, placeOf("light").y);
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Bodies, FollowTheScenesGravityAndTheirDamping) {
  play(ball("a", "[0, 0, 0]") + ball("b", "[0, 0, 5]", "'velocity': [0, 4, 0], 'damping': 2"),
       "'env': {'gravity': [3, 0, 0]}, ");
  frames(60);
  EXPECT_TRUE(near(body("a").velocity, {3, 0, 0}));
  EXPECT_NEAR(body("b").velocity.y, 4 * std::exp(-2), 1e-3);
}

TEST_F(Bodies, RestAtTheirOwnHeightAndThenCostNothing) {
  play(std::string(kFloor) + R"(
    'box': {'mesh': {'kind': 'box', 'size': [1, 0.6, 1]}, 'position': [0, 2, 0], 'components': {'Body': {}, 'Collider': {}}},
    'can': {'mesh': {'kind': 'cylinder', 'height': 0.8}, 'position': [3, 2, 0], 'components': {'Body': {}, 'Collider': {}}},
    'cone': {'mesh': {'kind': 'cone'}, 'position': [6, 1, 0], 'components': {'Body': {}, 'Collider': {}}},
    'top': {'mesh': {'kind': 'box'}, 'position': [0, 3, 0], 'scale': 0.5, 'components': {'Body': {}, 'Collider': {}}},)" +
       ball("ball", "[9, 2, 0]"));
  frames(600);
  for (const auto& [address, height] :
       {std::pair("box", 0.3), {"can", 0.4}, {"cone", 0.5}, {"top", 0.85}, {"ball", 0.5}}) {
    EXPECT_NEAR(placeOf(address).y, height, 0.006) << address;
    EXPECT_EQ(body(address).velocity, Vec3(0)) << address;
  }
  ChangeCursor cursor;
  world.changes(cursor);
  frames(3);
  EXPECT_THAT(world.changes(cursor).list, IsEmpty());
}

TEST_F(Bodies, BounceToTheSquareOfTheirBounceTimesTheirHeight) {
  play(kFloor + ball("lively", "[0, 5.5, 0]", "", "'bounce': 0.8") + ball("dead", "[3, 5.5, 0]"));
  frames(65);
  float lively = 0;
  float dead = 0;
  for (int i = 0; i < 90; ++i, game.step()) {
    lively = std::max(lively, placeOf("lively").y - 0.5F);
    dead = std::max(dead, placeOf("dead").y - 0.5F);
  }
  EXPECT_NEAR(lively, 0.64 * 5, 0.15);
  EXPECT_LT(dead, 0.01);
}

TEST_F(Bodies, KeepTheirMomentumInACollision) {
  playWeightless(ball("a", "[-2, 0, 0]", "'velocity': [3, 0, 0], 'mass': 2", "'bounce': 1") +
                 ball("b", "[0, 0, 0]"));
  frames(60);
  EXPECT_NEAR(body("a").velocity.x, 1, 0.02);
  EXPECT_NEAR(body("b").velocity.x, 4, 0.04);
}

TEST_F(Bodies, SlideAsFarAsTheirFrictionLets) {
  play(std::string(kFloor) +
       "'box': {'mesh': {'kind': 'box', 'size': [1, 0.2, 1]}, 'position': [0, 0.1, 0], "
       "'components': {'Body': {'velocity': [5, 0, 0]}, 'Collider': {'friction': 0.125}}}");
  frames(200);
  // The mean of 0.5 and 0.125 is 0.25.
  EXPECT_NEAR(placeOf("box").x, 25 / (2 * 0.25 * kGravity), 0.1);
}

TEST_F(Bodies, TurnByDegreesASecond) {
  playWeightless(
      ball("a", "[0, 0, 0]", "'angularVelocity': [0, 45, 0]") +
      ball("b", "[5, 0, 0]", "'kinematic': true, 'angularVelocity': [0, 45, 0], 'velocity': [1, 0, 0]"));
  frames(60);
  for (const char* address : {"a", "b"})
    EXPECT_TRUE(near(toEuler(world.transform(at(address)).rotation), {0, 45, 0}, 0.01F));
  EXPECT_TRUE(near(placeOf("b"), {6, 0, 0}));
}

TEST_F(Bodies, DoNotTunnelHoweverFast) {
  std::string nodes = R"(
    'wall': {'mesh': {'kind': 'box', 'size': [0.02, 100, 100]}, 'position': [10, 0, 0], 'components': {'Collider': {}}},
    'pair': {'position': [0, 0, 9], 'components': {'Body': {'velocity': [700, 0, 0]}}, 'children': {
      'left': {'mesh': {'kind': 'box'}, 'scale': 0.2, 'position': [0, 0, -1], 'components': {'Collider': {}}},
      'right': {'mesh': {'kind': 'box'}, 'scale': 0.2, 'position': [0, 0, 1], 'components': {'Collider': {}}}}},)";
  for (const int speed : {7, 40, 333, 5000}) {
    nodes += ball(fmt::format("shot{}", speed), fmt::format("[0, {}, 0]", speed % 17),
                  fmt::format("'velocity': [{}, 0, 0]", speed), "'shape': 'sphere', 'radius': 0.03");
  }
  playWeightless(nodes + ball("east", "[-31, 0, -9]", "'velocity': [400, 0, 0]") +
                 ball("west", "[-9, 0, -9]", "'velocity': [-400, 0, 0]"));
  frames(120);
  for (const char* address : {"shot7", "shot40", "shot333", "shot5000"})
    EXPECT_NEAR(placeOf(address).x, 9.9, 0.11) << address;
  EXPECT_NEAR(placeOf("pair").x, 9.7, 0.2);
  EXPECT_LT(placeOf("east").x, placeOf("west").x);
}

TEST_F(Bodies, RideAKinematicPlatformThatIsMovedByItsNode) {
  play(
      "'lift': {'mesh': {'kind': 'box', 'size': [4, 1, 4]}, 'components': {'Body': {'kinematic': true}, "
      "'Collider': {}}},"
      "'box': {'mesh': {'kind': 'box'}, 'position': [0, 1, 0], 'components': {'Body': {}, 'Collider': {}}}");
  frames(200);
  for (int i = 1; i <= 120; ++i, game.step())
    world.setPosition(at("lift"), Vec3(1, 0.5, 0) * static_cast<float>(i) / 60.F);
  // It slips by v²/2µg while it gathers speed.
  EXPECT_TRUE(near(placeOf("box"), {1.9F, 2, 0}, 0.06F));
}

TEST_F(Bodies, TipOverAboutTheCentreOfTheirColliders) {
  play(
      "'post': {'mesh': {'kind': 'box'}, 'position': [0, -0.5, 0], 'components': {'Collider': {}}},"
      "'held': {'position': [3, 0.1, 0], 'components': {'Body': {}, 'Collider': {'shape': 'box', 'size': [1, "
      "0.2, 0.3], 'offset': [-3, 0, -0.3]}}},"
      "'tips': {'position': [0, 0.1, 0.3], 'components': {'Body': {}, 'Collider': {'shape': 'box', 'size': "
      "[2, 0.2, 0.3], 'offset': [0.8, 0, 0]}}}");
  frames(120);
  EXPECT_TRUE(near(placeOf("held"), {3, 0.1F, 0}, 0.01F));
  EXPECT_LT(placeOf("tips").y, -1);
}

TEST_F(Bodies, MoveInWorldSpaceUnderTurnedScaledAndMirroredParents) {
  playWeightless("'turned': {'eulerAngles': [20, 90, 0], 'scale': 2, 'children': {" +
                 ball("a", "[0, 0, 0]", "'velocity': [1, 0, 0]") +
                 "}},"
                 "'mirrored': {'position': [0, 9, 0], 'scale': [1, -1, 1], 'children': {" +
                 ball("b", "[0, 0, 0]", "'velocity': [0, 1, 0], 'angularVelocity': [0, 0, 90]") +
                 "}},"
                 "'carrier': {'position': [0, 20, 0], 'components': {'Body': {'velocity': [1, 0, 0]}, "
                 "'Collider': {'shape': 'box'}}, 'children': {" +
                 ball("c", "[0, 5, 0]") + "}}");
  const Vec3 axis = world.worldMatrix(at("a")).axis(0);
  frames(60);
  EXPECT_TRUE(near(placeOf("a"), {1, 0, 0}));
  EXPECT_TRUE(near(world.worldMatrix(at("a")).axis(0), axis));
  EXPECT_TRUE(near(placeOf("b"), {0, 10, 0}));
  EXPECT_TRUE(near(world.worldMatrix(at("b")).axis(0), {0, 1, 0}, 1e-3F));
  EXPECT_TRUE(near(world.worldMatrix(at("b")).axis(1), {1, 0, 0}, 1e-3F));
  // A body is free of the body above it, asleep or awake.
  frames(240);
  EXPECT_TRUE(near(placeOf("carrier"), {5, 20, 0}));
  EXPECT_TRUE(near(placeOf("c"), {0, 25, 0}, 1e-3F));
}

TEST_F(Bodies, MeetOnlyWhereBothMasksHaveTheOthersLayer) {
  play(kFloor + ball("ghost", "[0, 1, 0]", "", "'mask': 2") + ball("other", "[3, 1, 0]", "", "'layer': 4"));
  frames(90);
  EXPECT_LT(placeOf("ghost").y, -3);
  EXPECT_NEAR(placeOf("other").y, 0.5, 0.01);
  EXPECT_EQ(hitBy({3, 5, 0}, {3, -5, 0}, {.mask = 1}), "floor");
  EXPECT_EQ(hitBy({3, 5, 0}, {3, -5, 0}, {.mask = 4}), "other");
}

TEST_F(Bodies, ALongFrameIsCutIntoSteps) {
  play(kFloor + ball("a", "[0, 3, 0]"));
  game.step(2);
  EXPECT_NEAR(placeOf("a").y, 0.5, 0.01);
}

TEST_F(Bodies, SlideOverFlushTilesAsOverOneSlab) {
  std::string nodes;
  for (int i = 0; i < 16; ++i)
    nodes += fmt::format(
        "'t{0}': {{'mesh': {{'kind': 'box', 'size': [1, 1, 9]}}, 'position': [{0}, -0.5, 0], 'components': "
        "{{'Collider': {{}}}}}},",
        i);
  for (const auto& [kind, z] : {std::pair("box", -3), {"sphere", 0}, {"capsule", 3}}) {
    nodes += fmt::format(
        "'{0}': {{'mesh': {{'kind': '{0}'}}, 'position': [0, {2}, {1}], "
        "'components': {{'Collider': {{'friction': 0}}, 'Body': {{'velocity': [5, 0, 0], 'upright': "
        "{3}}}}}}},",
        kind, z, z > 0 ? 1 : 0.5, z > 0);
  }
  play(nodes);
  frames(170);
  for (const char* address : {"box", "sphere", "capsule"})
    EXPECT_TRUE(near(body(address).velocity, {5, 0, 0}, 0.05F)) << address;
}

TEST_F(Bodies, StandInATallStack) {
  std::string nodes = kFloor;
  for (int i = 0; i < 10; ++i)
    nodes += fmt::format(
        "'b{0}': {{'mesh': {{'kind': 'box'}}, 'position': [0, {0}.5, 0], 'components': {{'Collider': {{}}, "
        "'Body': {{}}}}}},",
        i);
  play(nodes);
  frames(1200);
  EXPECT_TRUE(near(placeOf("b9"), {0, 9.5F, 0}, 0.1F));
  EXPECT_EQ(body("b9").velocity, Vec3(0));
}

TEST_F(Bodies, DriftForEverWithNoWeight) {
  playWeightless(ball("a", "[0, 0, 0]", "'velocity': [0.03, 0, 0]"));
  frames(600);
  EXPECT_TRUE(near(placeOf("a"), {0.3F, 0, 0}));
}

TEST_F(Bodies, RideTheirKinematicParentOnceAndJumpWithIt) {
  play(
      "'ship': {'mesh': {'kind': 'box', 'size': [9, 1, 9]}, 'components': {'Body': {'kinematic': true, "
      "'velocity': [1, 0, 0]}, 'Collider': {}},"
      "'children': {'crate': {'mesh': {'kind': 'box'}, 'position': [0, 1, 0], 'components': {'Body': {}, "
      "'Collider': {}}}}}");
  frames(120);
  EXPECT_TRUE(near(placeOf("crate"), {1.9F, 1, 0}, 0.03F));
  world.modify<Body>(at("ship"))->velocity = world.modify<Body>(at("crate"))->velocity = Vec3(0);
  world.setPosition(at("ship"), {2, 0, 50});
  frames(30);
  EXPECT_TRUE(near(placeOf("crate"), {1.9F, 1, 50}, 0.03F));
}

TEST_F(Bodies, AKinematicOneThatIsPutFarAwayThrowsNothingAndPassesNoTrigger) {
  playWeightless(
      "'lift': {'mesh': {'kind': 'box'}, 'components': {'Body': {'kinematic': true}, 'Collider': {}}},"
      "'gate': {'position': [5, 0, 0], 'components': {'Collider': {'size': [1, 1, 1], 'trigger': true}}}," +
      ball("a", "[10.9, 0, 0]"));
  listen("enter");
  listen("exit");
  game.step();
  world.setPosition(at("lift"), {10, 0, 0});
  frames(3);
  EXPECT_LT(body("a").velocity.x, 2);
  EXPECT_THAT(heard, IsEmpty());
  world.modify<Body>(at("lift"))->velocity = {-600, 0, 0};
  game.step();
  world.modify<Body>(at("lift"))->velocity = Vec3(0);
  frames(3);
  EXPECT_THAT(heard, testing::UnorderedElementsAre("gate enter lift", "lift enter gate", "gate exit lift",
                                                   "lift exit gate"));
}

TEST_F(Bodies, TakeASizeWithNoShapeAndAMaskOfAllBitsButOne) {
  play(kFloor + ball("wide", "[0, 3, 0]", "", "'radius': 2, 'mask': -3") + "\n" +
       ball("odd", "[9, 3, 0]", "", "'shape': 'box', 'radius': 2"));
  frames(120);
  EXPECT_NEAR(placeOf("wide").y, 2, 0.01);
  EXPECT_THAT(problems(), isOneProblemWith("main.scene.json:4:", "no-effect", "radius"));
}

class Joints : public PhysicsTest {
 protected:
  static std::string jointed(const std::string& position, const std::string& joint,
                             const std::string& body = "") {
    return fmt::format(
        "'bob': {{'mesh': {{'kind': 'sphere', 'radius': 0.05}}, 'position': {}, "
        "'components': {{'Body': {{{}}}, 'Collider': {{}}, 'Joint': {{{}}}}}}},\n",
        position, body, joint);
  }
  float position() const { return world.get<Joint>(at("bob"))->position; }
};

TEST_F(Joints, APendulumHasItsTextbookPeriod) {
  for (const char* kind : {"hinge", "ball"}) {
    game.workspace().close(scene);
    play("'pivot': {'position': [0, 5, 0]}," +
         jointed("[0.1743, 3.0076, 0]",
                 fmt::format("'kind': '{}', 'axis': [0, 0, 1], 'to': {{'$ref': 'pivot'}}", kind)));
    std::vector<double> crossings;
    for (float before = 1; crossings.size() < 5 && game.time() < 60; game.step()) {
      const float x = placeOf("bob").x;
      if (before > 0 && x <= 0) crossings.push_back(game.time() - game.timeStep() * x / (x - before));
      before = x;
      ASSERT_NEAR(glm::distance(placeOf("bob"), Vec3(0, 5, 0)), 2, 0.005) << kind;
    }
    ASSERT_EQ(crossings.size(), 5U) << kind;
    EXPECT_NEAR((crossings[4] - crossings[0]) / 4, 2 * std::numbers::pi * std::sqrt(2 / kGravity), 0.005)
        << kind;
  }
}

TEST_F(Joints, AMotorTurnsAHingeCounterclockwiseUpToItsLimit) {
  playWeightless(
      jointed("[1, 0, 0]", "'kind': 'hinge', 'pivot': [-1, 0, 0], 'motor': 30, 'limits': [-10, 60]"));
  frames(60);
  EXPECT_NEAR(position(), 30, 1);
  frames(120);
  EXPECT_NEAR(position(), 60, 0.5);
  EXPECT_TRUE(near(placeOf("bob"), {0.5F, 0, -0.866F}, 0.01F));
  world.modify<Joint>(at("bob"))->motor = -90;
  frames(120);
  EXPECT_NEAR(position(), -10, 0.5);
}

TEST_F(Joints, ASliderMovesAlongItsAxisAlone) {
  play(jointed("[0, 0, 0]", "'kind': 'slider', 'axis': [1, -1, 0], 'limits': [-1, 2]"));
  frames(180);
  EXPECT_TRUE(near(placeOf("bob"), Vec3(1, -1, 0) * std::numbers::sqrt2_v<float>, 0.01F));
  EXPECT_NEAR(position(), 2, 0.01);
}

TEST_F(Joints, AMotorDrivesASliderAlongItsAxis) {
  play(jointed("[0, 0, 0]", "'kind': 'slider', 'motor': 2"));
  frames(60);
  EXPECT_TRUE(near(placeOf("bob"), {0, 2, 0}, 0.01F));
}

TEST_F(Joints, AWeakMotorGivesWay) {
  play(jointed("[0, 0, 0]", "'kind': 'slider', 'motor': 1, 'strength': 4"));
  frames(60);
  EXPECT_NEAR(body("bob").velocity.y, 4 - kGravity, 0.05);
}

TEST_F(Joints, LimitsHoldAcrossASaveAndALoad) {
  playWeightless(jointed("[0, 0, 0]", "'kind': 'hinge', 'motor': 30, 'limits': [0, 60]"));
  frames(60);
  must(game.save("a"));
  must(game.load("a"));
  frames(180);
  EXPECT_NEAR(toEuler(world.transform(at("bob")).rotation).y, 60, 0.5);
}

TEST_F(Joints, HoldTheSameAfterManyLoadsUnderStrain) {
  play(
      jointed("[1, 0, 0]", "'kind': 'hinge', 'axis': [0, 0, 1], 'pivot': [-1, 0, 0]", "'damping': 1") +
      ball(
          "load", "[2, 0, 0]",
          "'mass': 20, 'damping': 1}, 'Joint': {'kind': 'ball', 'to': {'$ref': 'bob'}, 'pivot': [-1, 0, 0]"));
  for (int i = 0; i < 20; ++i) {
    frames(10);
    must(game.save("a"));
    must(game.load("a"));
  }
  frames(900);
  EXPECT_TRUE(near(placeOf("load"), {0, -2, 0}, 0.03F));
}

TEST_F(Joints, ASlowMotorKeepsGoing) {
  play(jointed("[0, 0, 0]", "'kind': 'hinge', 'motor': 2"));
  frames(600);
  EXPECT_NEAR(position(), 20, 0.1);
}

TEST_F(Joints, OneWithTheWorldMovesAndIsMirroredWithItsParent) {
  play("'rig': {'scale': [-1, 1, 1], 'children': {" +
       jointed("[1, 0, 0]", "'kind': 'hinge', 'pivot': [-1, 0, 0], 'motor': 90, 'limits': [0, 90]") + "}}");
  frames(30);
  world.setPosition(at("rig"), {10, 0, 0});
  frames(90);
  EXPECT_TRUE(near(placeOf("bob"), {10, 0, -1}, 0.02F));
}

TEST_F(Joints, HoldNothingWhenTheirTargetWasNeverThere) {
  play(jointed("[0, 0, 0]", "'to': {'$ref': 'gone'}"));
  frames(60);
  EXPECT_LT(placeOf("bob").y, -4);
  EXPECT_THAT(problems(), testing::Contains(testing::HasSubstr("holds nothing")));
}

TEST_F(Joints, FollowWhatTheyAreJoinedTo) {
  play(
      "'arm': {'components': {'Body': {'kinematic': true, 'velocity': [1, 0, 0]}, 'Collider': {'shape': "
      "'box'}}}," +
      jointed("[0, -2, 0]", "'to': {'$ref': 'arm'}") +
      "'hook': {'position': [0, 0, 9]},"
      "'lamp': {'position': [0, -1, 9], 'components': {'Body': {'damping': 5}, 'Joint': {'kind': 'ball', "
      "'to': {'$ref': 'hook'}}}}");
  frames(200);
  EXPECT_TRUE(near(placeOf("bob") - placeOf("arm"), {0, -2, 0}, 0.03F));
  world.setPosition(at("hook"), {0, 1, 9});
  frames(200);
  EXPECT_TRUE(near(placeOf("lamp"), {0, 0, 9}, 0.02F));
}

TEST_F(Joints, LetGoOfARemovedNodeAndSaySo) {
  play("'pivot': {'position': [0, 1, 0]},\n" +
       jointed("[0, 0, 0]", "'kind': 'ball', 'to': {'$ref': 'pivot'}"));
  frames(200);
  world.remove(at("pivot"));
  frames(60);
  EXPECT_LT(placeOf("bob").y, -4);
  EXPECT_THAT(problems(), isOneProblemWith("main.scene.json:2:", R"(Joint on "bob")", "has been removed"));
  EXPECT_EQ(world.get<Joint>(at("bob")), nullptr);
}

}  // namespace
}  // namespace diorama::test
