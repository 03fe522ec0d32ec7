// Physics in a world whose ground comes and goes.
#include <fmt/core.h>

#include <diorama/stream.hpp>

#include "physics_test.hpp"

namespace diorama::test {
namespace {

class PhysicsInCells : public PhysicsTest {
 protected:
  /// Its bounds reach 10 m to each side, and from Y = -1 to `top`.
  static std::string cell(const std::string& name, int x, const std::string& file = "ground", int top = 5) {
    return fmt::format(
        "'{}': {{'prefab': '{}.scene.json', 'position': [{}, 0, 0], 'stream': {{'distance': 5, 'bounds': "
        "{{'min': [-10, -1, -10], 'max': [10, {}, 10]}}}}}},",
        name, file, x, top);
  }
  static std::string crate(const std::string& position, const std::string& body = "",
                           const std::string& more = "") {
    return fmt::format(
        "'crate': {{'mesh': {{'kind': 'box'}}, 'position': [{}], 'components': {{'Collider': {{}}, 'Body': "
        "{{{}}}, {}}}}},",
        position, body, more);
  }

  PhysicsInCells() {
    streaming.setOptions({.waits = true});
    leave();
    writeCell("ground", "");
  }
  /// With ground whose top is at Y = 0.
  void writeCell(const std::string& name, const std::string& nodes) const {
    write(name + ".scene.json",
          "{'diorama': 2, 'nodes': {'floor': {'mesh': {'kind': 'box', 'size': [20, 1, 20]}, 'position': [0, "
          "-0.5, 0], 'components': {'Collider': {}}}," +
              nodes + "}}");
  }
  void come(double x = 0) { streaming.setViewer("view", DVec3(x, 0, 0)); }
  void leave() { come(-1000); }

  Streaming streaming = world.streaming();
};

TEST_F(PhysicsInCells, ABodyWaitsForItsGroundAndKeepsItsVelocity) {
  play(cell("a", 0) + crate("0, 3, 0", "'velocity': [2, 0, 0], 'angularVelocity': [0, 90, 0], 'damping': 0"));
  frames(200);
  EXPECT_EQ(placeOf("crate"), Vec3(0, 3, 0));
  EXPECT_EQ(body("crate").velocity, Vec3(2, 0, 0));
  come();
  frames(30);
  EXPECT_NEAR(placeOf("crate").x, 1, 1e-3);
  EXPECT_NEAR(placeOf("crate").y, 3 - kGravity / 8, 0.05);
  EXPECT_NEAR(body("crate").angularVelocity.y, 90, 0.1);
  frames(120);
  EXPECT_NEAR(placeOf("crate").y, 0.5, 0.02);
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(PhysicsInCells, AFastBodyStopsBeforeBoundsThatItWouldCrossInOneStep) {
  play(cell("a", 0, "ground", 0) + crate("0, 20, 0", "'velocity': [0, -500, 0]"));
  frames(10);
  EXPECT_GT(placeOf("crate").y, 0.5);
  come();
  frames(120);
  EXPECT_NEAR(placeOf("crate").y, 0.5, 0.02);
}

TEST_F(PhysicsInCells, ASleepingStackOutlastsItsGround) {
  come();
  play(cell("a", 0, "ground", 0) + crate("0, 0.5, 0") +
       "'top': {'mesh': {'kind': 'box'}, 'position': [0, 1.5, 0], 'components': {'Collider': {}, 'Body': "
       "{}}}");
  frames(200);
  leave();
  frames(200);
  EXPECT_EQ(heightAt(5, 5), -100);
  EXPECT_NEAR(placeOf("crate").y, 0.5, 0.02);
  EXPECT_NEAR(placeOf("top").y, 1.5, 0.03);
  come();
  frames(30);
  EXPECT_NEAR(placeOf("top").y, 1.5, 0.03);
  world.remove(at("a/floor"));
  frames(60);
  EXPECT_LT(placeOf("top").y, -2);
}

TEST_F(PhysicsInCells, CodeMayChangeOrFreeAHeldBody) {
  play(cell("a", 0) + crate("0, 3, 0"));
  frames(2);
  world.modify<Body>(at("crate"))->mass = 7;
  world.modify<Body>(at("crate"))->velocity = {0, 0, 1};
  frames(2);
  EXPECT_EQ(placeOf("crate"), Vec3(0, 3, 0));
  world.setPosition(at("crate"), {50, 3, 0});
  frames(60);
  EXPECT_LT(placeOf("crate").y, -1);
  EXPECT_NEAR(placeOf("crate").z, 1, 0.05);
}

TEST_F(PhysicsInCells, AHeldBodyTakesAChangeOfGravity) {
  play(cell("a", 0) + crate("0, 3, 0"));
  frames(2);
  must(game.workspace().scene().edit(Edit::set("/", "env.gravity", Vec3(0, 6, 0))));
  frames(2);
  come();
  frames(30);
  EXPECT_NEAR(body("crate").velocity.y, 3, 0.11);
}

TEST_F(PhysicsInCells, ACharacterStopsAtTheBorderAndCanTurnBack) {
  come();
  play(
      cell("a", 0) + cell("b", 20) +
      "'hero': {'position': [8, 0, 0], 'components': {'Character': {'radius': 0.5, 'velocity': [3, 0, 0]}}}");
  frames(60);
  EXPECT_NEAR(placeOf("hero").x, 9.43, 0.04);
  EXPECT_EQ(character("hero").velocity.x, 3);
  world.modify<Character>(at("hero"))->velocity.x = -3;
  frames(20);
  EXPECT_NEAR(placeOf("hero").x, 8.43, 0.04);
  world.modify<Character>(at("hero"))->velocity.x = 3;
  come(10);
  frames(60);
  EXPECT_NEAR(placeOf("hero").x, 11.43, 0.04);
  leave();
  frames(30);
  EXPECT_NEAR(placeOf("hero").y, 0, 0.02);
}

TEST_F(PhysicsInCells, ACellThatHasFailedHoldsNothing) {
  play(cell("a", 0, "missing") + crate("0, 3, 0"));
  frames(2);
  come();
  frames(60);
  EXPECT_LT(placeOf("crate").y, -1);
}

TEST_F(PhysicsInCells, AJointWaitsForItsOtherEnd) {
  writeCell("crane", "'hook': {'position': [15, 9, 0]}");
  play(cell("a", 0, "crane") + crate("15, 7, 0", "", "'Joint': {'kind': 'ball', 'to': {'$ref': 'a/hook'}}"));
  for (int visit = 0; visit < 2; ++visit) {
    leave();
    frames(30);
    EXPECT_NEAR(placeOf("crate").y, 7, 0.02);
    EXPECT_THAT(problems(), IsEmpty());
    come();
    frames(30);
    EXPECT_NEAR(placeOf("crate").y, 7, 0.02);
  }
  world.modify<Body>(at("crate"))->velocity = {0, 0, 3};
  frames(20);
  EXPECT_GT(placeOf("crate").z, 0.5);
  EXPECT_NEAR(glm::distance(placeOf("crate"), Vec3(15, 9, 0)), 2, 0.03);
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(PhysicsInCells, SoDoesOneThatCodeHasTied) {
  writeCell("crane", "'hook': {'position': [15, 9, 0]}");
  come();
  play(cell("a", 0, "crane") + crate("15, 7, 0", "", "'Joint': {'kind': 'ball'}"));
  world.modify<Joint>(at("crate"))->to = at("a/hook");
  frames(5);
  leave();
  frames(30);
  come();
  frames(30);
  EXPECT_EQ(world.get<Joint>(at("crate"))->to, at("a/hook"));
  EXPECT_NEAR(placeOf("crate").y, 7, 0.02);
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(PhysicsInCells, AColliderOnTheCellItselfHasNoShapeUntilThatLoads) {
  write("hill.scene.json", "{'nodes': {'top': {'mesh': {'kind': 'box', 'size': [8, 4, 8]}}}}");
  for (const char* shape : {"auto", "box"}) {
    leave();
    play(
        fmt::format("'a': {{'prefab': 'hill.scene.json', 'stream': {{'distance': 5}}, 'components': "
                    "{{'Collider': {{'shape': '{}'}}}}}}",
                    shape));
    for (const bool near : {false, true, false}) {
      near ? come() : leave();
      frames(1);
      EXPECT_NEAR(heightAt(0, 0), near ? 2 : -100, 1e-3) << shape;
      EXPECT_THAT(problems(), IsEmpty());
    }
    game.workspace().close(scene);
  }
}

TEST_F(PhysicsInCells, ATriggerIsLeftOnceAndEnteredAgain) {
  writeCell("trap",
            "'zone': {'components': {'Collider': {'shape': 'sphere', 'radius': 3, 'trigger': true}}}");
  listen("enter");
  listen("exit");
  play(cell("a", 0, "trap") + "'hero': {'components': {'Character': {}}}");
  for (const bool near : {true, false, true}) {
    near ? come() : leave();
    frames(5);
  }
  EXPECT_THAT(heard, ElementsAre("a/zone enter hero", "hero enter a/zone", "hero exit (removed)",
                                 "a/zone enter hero", "hero enter a/zone"));
}

/// A row of 200 posts along X, 1 m high. The last has a fault that only reading its shape finds.
std::string rowOfPosts() {
  std::string posts;
  for (int i = 0; i < 200; ++i) {
    posts += fmt::format(
        "'p{0}': {{'mesh': {{'kind': 'box'}}, 'position': [{1}, 0.5, 20], 'components': {{'Collider': "
        "{{}}}}}},",
        i, 2 * i);
  }
  return posts +
         "'odd': {'position': [400, 0, 20], 'components': {'Collider': {}}, 'children': {'flat': {'mesh': "
         "{'kind': 'box'}, 'scale': [1, 0, 1]}}}";
}

TEST_F(PhysicsInCells, ItsCollidersStayDormantUntilSomethingComesNear) {
  writeCell("posts", rowOfPosts());
  play(cell("a", 0, "posts") + crate("0, 3, 0"));
  for (int visit = 0; visit < 2; ++visit) {
    leave();
    frames(2);
    EXPECT_EQ(heightAt(100, 20), -100);
    come();
    frames(90);
    EXPECT_NEAR(placeOf("crate").y, 0.5, 0.02);
    world.setPosition(at("a/p70"), {140, 4.5, 30});
    world.setPosition(must(world.spawn(json("{}"), at("a"))), {1, 1, 1});
    frames(1);
    EXPECT_NEAR(heightAt(140, 30), 5, 1e-3);
    EXPECT_EQ(heightAt(140, 20), -100);
    EXPECT_EQ(hitBy({200, 9, 20}, {200, 0, 20}), "a/p100");
    EXPECT_THAT(problems(), IsEmpty());
  }
  heightAt(400, 20);
  EXPECT_THAT(problems(), isOneProblemWith("a/odd", "zero scale"));
  world.setPosition(at("a"), {0, 2, 0});
  EXPECT_NEAR(heightAt(300, 20), 3, 1e-3);
}

TEST_F(PhysicsInCells, ADormantTriggerHearsWhatRestsInIt) {
  writeCell("posts",
            "'zone': {'position': [50, 0, 0], 'components': {'Collider': {'shape': 'sphere', "
            "'radius': 3, 'trigger': true}}}," +
                rowOfPosts());
  play(cell("a", 0, "posts") + crate("50, 0, 0", "'kinematic': true"));
  frames(2);
  listen("enter");
  come();
  frames(2);
  EXPECT_THAT(heard, ElementsAre("a/zone enter crate", "crate enter a/zone"));
}

}  // namespace
}  // namespace diorama::test
