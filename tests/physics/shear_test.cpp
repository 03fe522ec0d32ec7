// Colliders that are turned under a parent that is scaled unevenly.
#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <string>

#include "physics_test.hpp"

namespace diorama::test {
namespace {

class ShearedCollider : public PhysicsTest {
 protected:
  /// The node is turned by 45° about Z, and then stretched to twice its height.
  void playWith(const std::string& fields) {
    play(fmt::format("'p': {{'scale': [1, 2, 1], 'children': {{'c': {{'eulerAngles': [0, 0, 45], {}}}}}}}",
                     fields));
    game.step();
    EXPECT_THAT(problems(), IsEmpty());
  }
};

TEST_F(ShearedCollider, OfABoxIsTheDiamondThatIsDrawn) {
  for (const char* fields : {"'components': {'Collider': {'size': [1, 1, 1]}}",
                             "'mesh': {'kind': 'box'}, 'components': {'Collider': {}}",
                             "'mesh': {'kind': 'box'}, 'components': {'Collider': {'shape': 'box'}}",
                             "'mesh': {'kind': 'box'}, 'components': {'Collider': {'shape': 'hull'}}",
                             "'mesh': {'kind': 'box'}, 'components': {'Collider': {'shape': 'mesh'}}"}) {
    SCOPED_TRACE(fields);
    playWith(fields);
    for (const float x : {-0.5F, 0.2F})
      EXPECT_NEAR(heightAt(x, 0.4F), std::numbers::sqrt2 - 2 * std::abs(x), 0.01);
    EXPECT_EQ(heightAt(0.75F, 0), -100);
    EXPECT_EQ(heightAt(0, 0.55F), -100);
    game.workspace().close(scene);
  }
}

TEST_F(ShearedCollider, OfARoundShapeIsCloseToIt) {
  playWith("'components': {'Collider': {'radius': 1}}");
  EXPECT_NEAR(heightAt(0.6F, 0), 1.6, 0.05);
  // Its upper end is around (-1, 1) before it is stretched.
  must(world.set(at("c"), "components.Collider.height", 2 + 2 * std::numbers::sqrt2));
  EXPECT_NEAR(heightAt(-1, 0), 4, 0.05);
  EXPECT_NEAR(heightAt(0, 0), 2 * std::numbers::sqrt2, 0.05);
  must(world.set(at("c"), "components.Collider.shape", "cylinder"));
  EXPECT_NEAR(heightAt(-1.2F, 0), 2 * (2 + std::numbers::sqrt2 - 1.2), 0.05);
}

TEST_F(ShearedCollider, FollowsItsParentAndCarriesABody) {
  playWith("'components': {'Collider': {'size': [1, 1, 1]}}");
  world.setRotation(at("p"), fromEuler({90, 0, 0}));
  world.setPosition(at("p"), {5, 0, 0});
  EXPECT_NEAR(heightAt(5, 1.2F), 0.5, 0.01);
  must(
      world.spawn(json(R"({"position": [5, 2, 1], "components": {"Collider": {"radius": 0.1}, "Body": {}}})"),
                  {}, "ball"));
  frames(90);
  EXPECT_NEAR(placeOf("ball").y, 0.6, 0.01);
}

TEST_F(ShearedCollider, UnderAFlatParentIsReported) {
  playWith("'components': {'Collider': {'size': [1, 1, 1]}}");
  world.setScale(at("p"), {1, 0, 1});
  game.step();
  EXPECT_THAT(problems(), isOneProblemWith("a zero scale"));
}

}  // namespace
}  // namespace diorama::test
