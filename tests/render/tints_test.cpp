// RenderOptions::tints and RenderOptions::hidden.
#include "drawing.hpp"

namespace diorama::test {
namespace {

class Marking : public DrawingTest {
 protected:
  static constexpr Rgb kWhite{255, 255, 255};
  static constexpr Rgb kBlack{0, 0, 0};
  /// White under half of pure red, and of pure blue.
  static constexpr Rgb kPink{255, 127, 127};
  static constexpr Rgb kLilac{127, 127, 255};

  Marking() {
    files->write("pair.scene.json", R"({"nodes": {
      "left": {"mesh": {"kind": "box"}, "position": [-1, 0, 0], "material": {"unlit": true, "color": "#fff"}},
      "right": {"mesh": {"kind": "box"}, "position": [1, 0, 0], "material": {"unlit": true, "color": "#fff"}}}})");
  }

  void openPairs(const std::string& more = {}) {
    open(R"("group": {"children": {"upper": {"prefab": "pair.scene.json", "position": [0, 2, 0]}}},
            "lower": {"prefab": "pair.scene.json", "position": [0, -2, 0]})" +
             more,
         R"("background": "#000")");
  }
};

TEST_F(Marking, ATintCoversAllBelowItsNodeAndNothingElse) {
  openPairs();
  const Picture plain = draw();
  for (const bool antialiasing : {false, true}) {
    options.antialiasing = antialiasing;
    options.tints = {{node("group"), {1, 0, 0}, 0.5F}, {node("lower/right"), {0, 0, 1}, 1}};
    draw();
    EXPECT_LE(at({-1, 2, 0}).from(kPink), 1);
    EXPECT_LE(at({1, 2, 0}).from(kPink), 1);
    EXPECT_EQ(at({1, -2, 0}), (Rgb{0, 0, 255}));
    EXPECT_EQ(at({-1, -2, 0}), kWhite);
    EXPECT_EQ(at({0, 0, 0}), kBlack);
  }
  options.tints = {{NodeId{99, 1}, {1, 0, 0}, 1}, {NodeId{}, {1, 0, 0}, 1}};
  EXPECT_EQ(draw(), plain);
}

TEST_F(Marking, TheNearestTintCountsAndFollowsTheTree) {
  openPairs();
  options.tints = {{world->children(node("group"))[0], {0, 1, 0}, 1},
                   {node("lower/left"), {0, 0, 1}, 0.5F},
                   {node("group"), {1, 0, 0}, 0.5F},
                   {world->children(node("group"))[0], {0, 0, 1}, 0.5F}};
  draw();
  EXPECT_LE(at({1, 2, 0}).from(kLilac), 1);
  EXPECT_EQ(at({1, -2, 0}), kWhite);
  must(world->reparent(node("lower"), node("group")));
  draw();
  EXPECT_LE(at({1, -2, 0}).from(kPink), 1);
  EXPECT_LE(at({-1, -2, 0}).from(kLilac), 1);
}

TEST_F(Marking, ATintStaysBehindWhatIsInFrontAndShowsOnWhatIsSeeThrough) {
  openPairs(R"(, "cover": {"mesh": {"kind": "box"}, "position": [-0.8, -1.6, 2],
                           "material": {"unlit": true, "color": "#0f0"}},
                 "pane": {"mesh": {"kind": "box"}, "position": [4, 0, 0],
                          "material": {"unlit": true, "color": "#fff", "opacity": 0.2}})");
  options.tints = {{node("lower"), {1, 0, 0}, 1}, {node("pane"), {0, 0, 1}, 1}};
  draw();
  EXPECT_EQ(at({-1, -2, 0}), (Rgb{0, 255, 0}));
  EXPECT_EQ(at({1, -2, 0}), (Rgb{255, 0, 0}));
  EXPECT_EQ(at({4, 0, 0}), (Rgb{0, 0, 255}));
}

TEST_F(Marking, HiddenNodesLeaveThePictureAsInvisibleOnesDo) {
  open(R"("ground": {"mesh": {"kind": "plane", "size": [30, 30]}, "position": [0, -3, 0]},
          "group": {"children": {"box": {"mesh": {"kind": "box", "size": [3, 1, 3]}}}},
          "pair": {"prefab": "pair.scene.json", "position": [0, 2, 0]})");
  must(world->set(spawn(R"({"components": {"Text": {"text": "Hello"}}})", node("group")), "position",
                  must(Value::parse("[3, 0, 2]"))));
  view = viewFrom({0, 6, 10}, {0, -1, 0});
  const Picture whole = draw();
  options.hidden = {node("group"), node("pair/left"), NodeId{99, 1}};
  options.tints = {{node("group"), {1, 0, 0}, 1}};
  const Picture without = draw();
  EXPECT_EQ(stats.drawn, 2U);
  EXPECT_EQ(stats.glyphs, 0U);
  EXPECT_THAT(must(sharedRenderer().surfaces(*world, view, options)).nodes,
              testing::ElementsAre(node("ground"), node("pair/right")));
  options.hidden.clear();
  options.tints.clear();
  EXPECT_EQ(draw(), whole);

  world->setVisible(node("group"), false);
  world->setVisible(node("pair/left"), false);
  EXPECT_EQ(draw(), without);
  EXPECT_NE(whole, without);
}

TEST_F(Marking, WhatComesUnderAHiddenNodeIsHiddenAndSoAreItsMarkers) {
  openPairs();
  options.markers = true;
  options.hidden = {node("group")};
  draw();
  EXPECT_EQ(at({1, -2, 0}), kWhite);
  must(world->reparent(node("lower"), node("group")));
  draw();
  EXPECT_EQ(countPixels(picture, [](Rgb color) { return color != kBlack; }), 0U);
  draw();
  EXPECT_EQ(stats.uploadedBytes, 0U);
}

TEST_F(Marking, WhatIsHiddenFollowsEachChangeToTheWorld) {
  openPairs(R"(, "stack": {"children": {"top": {"mesh": {"kind": "box"}}}})");
  options.hidden = {node("group"), node("lower/left")};
  const auto drawn = [&] {
    draw();
    return stats.drawn;
  };
  EXPECT_EQ(drawn(), 2U);
  must(world->reparent(node("stack"), node("group")));
  EXPECT_EQ(drawn(), 1U);
  must(world->reparent(node("upper"), {}));
  EXPECT_EQ(drawn(), 3U);
  const Value box = must(Value::parse(R"({"mesh": {"kind": "box"}})"));
  must(world->spawn(box, node("lower/left")));
  EXPECT_EQ(drawn(), 3U);
  // The new node takes the slot of one that was hidden.
  world->remove(node("stack"));
  EXPECT_EQ(drawn(), 3U);
  must(world->spawn(box));
  must(world->spawn(box));
  EXPECT_EQ(drawn(), 5U);
}

TEST_F(Marking, OneOfManyDistantInstancesCanHideAPart) {
  std::string parts;
  std::string crowd;
  for (int i = 0; i < 4; ++i) {
    parts += std::string(i > 0 ? "," : "") + "\"p" + std::to_string(i) +
             R"(": {"mesh": {"kind": "box"}, "position": [0, )" + std::to_string(i) + ", 0]}";
  }
  for (int i = 0; i < 100; ++i) {
    crowd += std::string(i > 0 ? "," : "") + "\"n" + std::to_string(i) +
             R"(": {"prefab": "tower.scene.json", "position": [)" + std::to_string(i - 50) + ", 0, -150]}";
  }
  files->write("tower.scene.json", "{\"nodes\": {" + parts + "}}");
  open(crowd);
  draw();
  EXPECT_EQ(stats.drawn, 400U);
  options.hidden = {node("n7/p2"), node("n8")};
  draw();
  EXPECT_EQ(stats.drawn, 395U);
}

}  // namespace
}  // namespace diorama::test
