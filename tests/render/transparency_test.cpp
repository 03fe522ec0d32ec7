#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "drawing.hpp"

namespace diorama::test {
namespace {

/// Unlit panes over black, seen from above.
class Transparency : public DrawingTest {
 protected:
  Transparency() { view = viewFromAbove(8); }

  static std::string pane(const std::string& key, const std::string& color, float opacity,
                          const std::string& more) {
    return fmt::format(R"("{}": {{"mesh": {{"kind": "plane"}}, {},
                                 "material": {{"unlit": true, "color": {}, "opacity": {}}}}},)",
                       key, more, color, opacity);
  }
  void show(const std::string& nodes) {
    open(nodes, R"("background": "#000")");
    draw();
  }

  /// Half of the light of one, and a quarter of the other's.
  const Rgb redOverBlue{188, 0, 137};
  const Rgb blueOverRed{137, 0, 188};
};

TEST_F(Transparency, PanesThatCrossAreInOrderOnEachSideAndInOneBatch) {
  for (const bool antialiasing : {true, false}) {
    options.antialiasing = antialiasing;
    show(pane("a", "[1, 0, 0]", 0.5F, R"("scale": 6, "eulerAngles": [0, 0, 20])") +
         pane("b", "[0, 0, 1]", 0.5F, R"("scale": 6, "eulerAngles": [0, 0, -20])"));
    EXPECT_LE(at({1, 0, 0.5F}).from(redOverBlue), 1);
    EXPECT_LE(at({-1, 0, 0.5F}).from(blueOverRed), 1);
    EXPECT_EQ(stats.batches, 1U);
  }
}

TEST_F(Transparency, ASmallPaneUnderAHugeOneIsBehindItThoughItsMiddleIsNearer) {
  view = viewFrom({0, 5, 5}, {0, 0, 0});
  show(pane("sea", "[0, 0, 1]", 0.5F, R"("scale": 1000, "position": [0, 0.1, -400])") +
       pane("fish", "[1, 0, 0]", 0.5F, R"("scale": 3)"));
  EXPECT_LE(at({0, 0, 0}).from(blueOverRed), 1);
}

TEST_F(Transparency, NoPixelIsBlendedTwiceAlongTheEdgeBetweenTwoTriangles) {
  show(pane("a", "[1, 1, 1]", 0.5F, R"("scale": 40, "eulerAngles": [0, 17, 0])"));
  EXPECT_EQ(countPixels(picture, [](Rgb color) { return color.from({188, 188, 188}) > 1; }), 0U);
}

TEST_F(Transparency, AnOpaqueThingHidesThePanesBehindIt) {
  show(pane("above", "[1, 0, 0]", 0.5F, R"("scale": 6, "position": [0, 1, 0])") +
       pane("solid", "[0, 0, 1]", 1, R"("scale": 2)") +
       pane("below", "[0, 1, 0]", 0.5F, R"("scale": 6, "position": [0, -1, 0])"));
  EXPECT_LE(at({0, 0, 0}).from({188, 0, 188}), 1);
  EXPECT_LE(at({2, 0, 0}).from({188, 137, 0}), 1);
}

/// The reference lays the panes over each other from the back.
TEST_F(Transparency, AStackInAnyOrderGivesWhatPaintingFromTheBackGives) {
  std::mt19937 random(1);
  options.antialiasing = false;
  for (const int count : {3, 20, 60}) {
    std::vector<std::string> panes;
    Vec3 light(0);
    for (int i = 0; i < count; ++i) {
      Vec3 color(0);
      color[static_cast<int>(random() % 3)] = 1;
      light = glm::mix(light, color, 0.25F);
      panes.push_back(pane(fmt::format("p{}", i), Value(color).text(), 0.25F,
                           fmt::format(R"("scale": 30, "position": [0, {}, 0])", i * 0.1)));
    }
    std::ranges::shuffle(panes, random);
    std::string nodes;
    for (const std::string& one : panes) nodes += one;
    show(nodes);
    const glm::ivec3 expected(linearToSrgb(light) * 255.F + 0.5F);
    EXPECT_EQ(
        countPixels(picture, [&](Rgb color) { return color.from({expected.x, expected.y, expected.z}) > 1; }),
        0U)
        << count;
  }
}

TEST_F(Transparency, APictureWithMoreFragmentsThanTheListsHoldIsWhole) {
  options = {.width = 1024, .height = 1024, .antialiasing = false};
  std::string nodes;
  for (int i = 0; i < 4; ++i)
    nodes += pane(fmt::format("p{}", i), i < 2 ? "[0, 0, 1]" : "[1, 0, 0]", 0.5F,
                  fmt::format(R"("scale": 30, "position": [0, {}, 0])", i));
  show(nodes);
  // 3/4 of the red, and 3/16 of the blue.
  EXPECT_EQ(countPixels(picture, [](Rgb color) { return color.from({225, 0, 120}) > 1; }), 0U);
}

}  // namespace
}  // namespace diorama::test
