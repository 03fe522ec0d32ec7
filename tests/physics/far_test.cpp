#include "support/far.hpp"

#include <fmt/core.h>

#include <map>
#include <string>

#include "physics/physics_test.hpp"

namespace diorama::test {
namespace {

class FarPhysics : public PhysicsTest {
 protected:
  /// A floor, a stack of boxes, a character that walks into a wall, a pendulum and a moving platform.
  static std::string yardAt(DVec3 shift) {
    const auto at = [&](double x, double y, double z) {
      return "'position': " + placeText(shift + DVec3(x, y, z));
    };
    std::string nodes = fmt::format(
        R"('floor': {{'mesh': {{'kind': 'box', 'size': [40, 1, 40]}}, {}, 'components': {{'Collider': {{}}}}}},
        'wall': {{{}, 'components': {{'Collider': {{}}}}, 'children': {{'brick': {{'mesh': {{'kind': 'box'}}, 'position': [0.13, 0, 0]}}}}}},
        'hero': {{{}, 'components': {{'Character': {{'velocity': [1, 0, 0]}}}}}},
        'bob': {{'mesh': {{'kind': 'sphere', 'radius': 0.1}}, {}, 'components': {{'Collider': {{}}, 'Body': {{}},
                'Joint': {{'kind': 'hinge', 'axis': [0, 0, 1], 'pivot': [0.7, 0, 0]}}}}}},
        'lift': {{'mesh': {{'kind': 'box'}}, {}, 'components': {{'Collider': {{}},
                 'Body': {{'kinematic': true, 'velocity': [0.1, 0, 0]}}}}}},)",
        at(0, -0.5, 0), at(1.3, 0.5, 5), at(0, 0, 5), at(0, 3, -5), at(0, 2, 9));
    for (int i = 0; i < 3; ++i) {
      nodes += fmt::format(
          "'box{}': {{'mesh': {{'kind': 'box', 'size': 0.4}}, {}, 'components': {{'Collider': {{}}, 'Body': "
          "{{}}}}}},",
          i, at(0.05 * i, 0.21 + 0.41 * i, 0));
    }
    return nodes;
  }

  /// Where things are after a second, from `site`.
  std::map<std::string, DVec3> outcome(const std::string& nodes, DVec3 site, const std::string& prefix = "") {
    game.workspace().close(scene);
    play(nodes);
    frames(60);
    EXPECT_THAT(problems(), IsEmpty());
    std::map<std::string, DVec3> places;
    for (const char* name : {"box0", "box1", "box2", "hero", "bob", "lift"})
      places[name] = world.exactWorldPosition(at(prefix + name)) - site;
    return places;
  }
};

TEST_F(FarPhysics, BodiesCharactersAndJointsMoveAsAtTheOrigin) {
  const auto home = outcome(yardAt({}), {});
  EXPECT_TRUE(isAt(home.at("box2"), {0.1, 1, 0}, 0.01));
  EXPECT_TRUE(isAt(home.at("hero"), {0.53, 0, 5}, 0.03));
  EXPECT_TRUE(isAt(home.at("lift"), {0.1, 2, 9}));
  write("yard.scene.json", "{'diorama': 2, 'nodes': {" + yardAt(kFarPlace) + "}}");
  for (const auto& far :
       {outcome(yardAt(kFarPlace), kFarPlace),
        outcome("'site': {'position': " + placeText(kFarPlace) + ", 'children': {" + yardAt({}) + "}}",
                kFarPlace),
        outcome("'yard': {'prefab': 'yard.scene.json'}", kFarPlace, "yard/")}) {
    for (const auto& [name, place] : far) EXPECT_TRUE(isAt(place, home.at(name), 1e-3)) << name;
  }
}

TEST_F(FarPhysics, ASavedJointHoldsWhereItDid) {
  const auto afterLoading = [&](DVec3 site) {
    outcome(yardAt(site), site);
    must(scene.save());
    const std::string path = world.path();
    game.workspace().close(scene);
    scene = must(game.open(path));
    frames(30);
    return world.exactWorldPosition(at("bob")) - site;
  };
  const DVec3 home = afterLoading({});
  EXPECT_NEAR(glm::distance(home, DVec3(0.7, 3, -5)), 0.7, 0.02);
  EXPECT_TRUE(isAt(afterLoading(kFarPlace), home, 1e-3));
}

TEST_F(FarPhysics, QueriesAreMeasuredFromTheirOriginAndSeeSmallMoves) {
  play(yardAt(kFarPlace));
  const CastOptions there{.origin = kFarPlace};
  const auto faceOfWall = [&] { return game.cast({}, {3, 0.5F, 5}, {1, 0.5F, 5}, there).value().point; };
  EXPECT_TRUE(near(faceOfWall(), {1.93F, 0.5F, 5}, 1e-3F));
  EXPECT_THAT(game.overlap({}, {1.92F, 0.5F, 5}, there), ElementsAre(at("wall")));
  EXPECT_THAT(game.overlap({}, {1.94F, 0.5F, 5}, there), IsEmpty());
  world.setExactPosition(at("wall"), kFarPlace + DVec3(1.305, 0.5, 5));
  EXPECT_TRUE(near(faceOfWall(), {1.935F, 0.5F, 5}, 1e-3F));
}

TEST_F(FarPhysics, AColliderTakesMeshesThatAreFarFromItsNode) {
  play("'map': {'components': {'Collider': {}}, 'children': {'hut': {'mesh': {'kind': 'box'}, 'position': " +
       placeText(kFarPlace) + "}}}");
  EXPECT_TRUE(
      near(game.cast({}, {3, 0, 0}, {0, 0, 0}, {.origin = kFarPlace}).value().point, {0.5F, 0, 0}, 1e-3F));
}

}  // namespace
}  // namespace diorama::test
