#include "support/game_test.hpp"

namespace diorama::test {
namespace {

using ActiveCamera = GameTest;

TEST_F(ActiveCamera, TheFirstOneIsTheViewAlsoWhenThatChangesInPlay) {
  open(R"("off": {"camera": {}, "position": [1, 0, 0], "active": false},
          "rig": {"children": {"eye": {"camera": {}, "position": [2, 0, 0], "visible": false}}})",
       Mode::Play, R"("camera": {"position": [3, 0, 0], "target": [0, 0, 0]}, )");
  std::vector<float> seen;
  const auto watch = game.select([](const World& now) { return now.view(1.F).position.x; },
                                 [&](float x) { seen.push_back(x); });
  EXPECT_EQ(game.view(1).position.x, 2);
  world.setActive(at("rig"), false);
  game.step();
  world.setActive(at("off"), true);
  game.step();
  EXPECT_THAT(seen, testing::ElementsAre(3, 1));
}

}  // namespace
}  // namespace diorama::test
