#include "physics/physics_test.hpp"

namespace diorama::test {
namespace {

class Contacts : public PhysicsTest {
 protected:
  static constexpr const char* kZone =
      "'zone': {'position': [0, 1, 0], 'components': {'Collider': {'shape': 'box', 'size': [2, 2, 2], "
      "'trigger': true}}},\n";
  static constexpr const char* kHero =
      "'hero': {'position': [-3, 0, 0], 'components': {'Character': {'velocity': [2, 0, 0]}}},\n";

  void listenToTriggers() {
    listen("enter");
    listen("exit");
  }
};

TEST_F(Contacts, ATriggerAndWhatCrossesItEachHearOneEnterAndOneExit) {
  listenToTriggers();
  play(std::string(kFloor) + kZone + kHero +
       "'ball': {'mesh': {'kind': 'sphere'}, 'position': [0, 60, 0.2], 'components': {'Body': {}, "
       "'Collider': {'mask': 1}}}");
  frames(47);
  EXPECT_THAT(heard, IsEmpty());
  frames(2);
  EXPECT_THAT(heard, ElementsAre("zone enter hero", "hero enter zone"));
  // The ball falls in, and falls asleep there.
  frames(500);
  EXPECT_THAT(heard, ElementsAre("zone enter hero", "hero enter zone", "zone exit hero", "hero exit zone",
                                 "zone enter ball", "ball enter zone"));
  EXPECT_NEAR(placeOf("ball").y, 0.5, 0.01);
}

TEST_F(Contacts, RemovingOrSwitchingOffEitherSideIsAnExit) {
  listenToTriggers();
  play(std::string(kFloor) + kZone + "'a': {'components': {'Character': {}}}");
  frames(2);
  world.setActive(at("zone"), false);
  frames(2);
  world.setActive(at("zone"), true);
  frames(2);
  world.remove(at("a"));
  frames(2);
  EXPECT_THAT(heard, ElementsAre("zone enter a", "a enter zone", "zone exit a", "a exit zone", "zone enter a",
                                 "a enter zone", "zone exit (removed)"));
}

TEST_F(Contacts, AFastBodyIsHeardByAThinTriggerButATeleportIsNot) {
  listenToTriggers();
  playWeightless(
      "'line': {'components': {'Collider': {'shape': 'box', 'size': [0.01, 9, 9], 'trigger': true}}},"
      "'shot': {'position': [-12, 0, 0], 'components': {'Body': {'velocity': [500, 0, 0]}, 'Collider': "
      "{'shape': 'sphere', 'radius': 0.05}}},"
      "'hero': {'position': [-5, 0, 2], 'components': {'Character': {}}}");
  frames(2);
  world.setPosition(at("hero"), {5, 0, 2});
  frames(5);
  EXPECT_THAT(heard, ElementsAre("line enter shot", "shot enter line", "line exit shot", "shot exit line"));
}

TEST_F(Contacts, ATriggerOnABodyMeetsStillThingsButNotItsOwnBody) {
  listenToTriggers();
  playWeightless(
      "'post': {'mesh': {'kind': 'box'}, 'position': [3, 0, 2], 'components': {'Collider': {}}},"
      "'car': {'mesh': {'kind': 'box'}, 'components': {'Body': {'velocity': [3, 0, 0]}, 'Collider': {}}, "
      "'children': {"
      "  'radar': {'components': {'Collider': {'shape': 'sphere', 'radius': 2, 'trigger': true}}}}}");
  frames(150);
  EXPECT_THAT(heard,
              ElementsAre("radar enter post", "post enter radar", "radar exit post", "post exit radar"));
}

TEST_F(Contacts, AColliderThatAScriptMovesSetsOffTriggersAndLayersApply) {
  listenToTriggers();
  play(std::string(kZone) +
       "'a': {'mesh': {'kind': 'box'}, 'position': [5, 1, 0], 'components': {'Collider': {}}},"
       "'b': {'mesh': {'kind': 'box'}, 'position': [5, 1, 0], 'components': {'Collider': {'mask': 2}}}");
  game.step();
  for (const char* address : {"a", "b"}) world.setPosition(at(address), {0, 1, 0});
  frames(3);
  EXPECT_THAT(heard, ElementsAre("zone enter a", "a enter zone"));
}

TEST_F(Contacts, CollideIsHeardOnceByBothWithItsPlaceAndItsImpulse) {
  listen("collide");
  std::vector<Value> data;
  const Subscription details =
      game.onEvent("collide", [&](const EventInfo& event) { data.push_back(event.data); });
  play(std::string(kFloor) +
       "'ball': {'mesh': {'kind': 'sphere'}, 'position': [2, 1.5, 0], 'components': {'Body': {'mass': 3}, "
       "'Collider': {}}}");
  frames(400);
  ASSERT_THAT(heard, testing::UnorderedElementsAre("floor collide ball", "ball collide floor"));
  const Value& ofBall = data[heard[0].starts_with("ball") ? 0 : 1];
  EXPECT_TRUE(near(*ofBall["normal"].asVec3(), {0, 1, 0}));
  EXPECT_TRUE(near(*ofBall["point"].asVec3(), {2, 0, 0}, 0.1F));
  EXPECT_NEAR(ofBall["impulse"].asNumber(), 3 * std::sqrt(2 * kGravity), 0.8);
}

TEST_F(Contacts, ACharacterCollidesOnceWithTheFloorAndOnceWithAWall) {
  listen("collide");
  play(std::string(kFloor) + kHero +
       "'wall': {'mesh': {'kind': 'box', 'size': [1, 9, 9]}, 'components': {'Collider': {}}}");
  frames(200);
  EXPECT_THAT(heard, ElementsAre("hero collide floor", "floor collide hero", "hero collide wall",
                                 "wall collide hero"));
}

}  // namespace
}  // namespace diorama::test
