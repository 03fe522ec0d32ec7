#include <diorama/text.hpp>

#include "render/drawing.hpp"

namespace diorama::test {
namespace {

class Texts : public DrawingTest {
 protected:
  /// The box around the pixels that are mostly lit, and all the light, in pixels' worth of full coverage.
  struct Ink {
    int left = 9999;
    int right = -1;
    int top = 9999;
    int bottom = -1;
    int full = 0;
    int partial = 0;
  };

  Texts() { options = {.width = 320, .height = 180}; }

  /// Adds a Text to a black world.
  NodeId write(const Text& text, const std::string& definition = "{}") {
    if (!world) {
      version = 2;
      open("", R"("background": "#000")");
      world->components().add<Text>("Text");
    }
    const NodeId made = spawn(definition);
    *world->add<Text>(made) = text;
    return made;
  }
  Ink ink() {
    draw();
    Ink found;
    for (int y = 0; y < picture.height; ++y) {
      for (int x = 0; x < picture.width; ++x) {
        const int light = pixelOf(picture, x, y).g;
        if (light > 8) ++(light > 247 ? found.full : found.partial);
        if (light < 128) continue;
        found = {std::min(found.left, x),
                 std::max(found.right, x),
                 std::min(found.top, y),
                 std::max(found.bottom, y),
                 found.full,
                 found.partial};
      }
    }
    return found;
  }
  Picture pictureOf(const std::string& words, Text::Anchor anchor = Text::Anchor::Left) {
    const NodeId made = write({.text = words, .size = 160, .anchor = anchor});
    Picture drawn = draw();
    world->remove(made);
    return drawn;
  }
};

// DejaVu's "I" is a bar of 202 by 1493 in an em of 2048, and starts 201 from its origin.
TEST_F(Texts, OnTheScreenHaveTheirFontsMeasuresAtAnyResolution) {
  write({.text = "I", .size = 400, .anchor = Text::Anchor::TopLeft});
  for (const int height : {180, 720}) {
    options = {.width = height, .height = height};
    const Ink bar = ink();
    const double em = 400.0 * height / 720;
    EXPECT_NEAR(bar.left, 16.0 * height / 720 + em * 201 / 2048, 1);
    EXPECT_NEAR(bar.right - bar.left + 1, em * 202 / 2048, 1);
    EXPECT_NEAR(bar.bottom - bar.top + 1, em * 1493 / 2048, 1);
  }
}

TEST_F(Texts, StaySharpFromCloseBy) {
  write({.text = "O", .size = 9});
  const Ink ring = ink();
  // Only the pixels along its two outlines are grey.
  EXPECT_GT(ring.full, 3000);
  EXPECT_LT(ring.partial, 8 * (ring.bottom - ring.top));
}

TEST_F(Texts, KeepToTheirAnchorsAndWrap) {
  const NodeId made = write({.text = "one two three", .size = 60, .anchor = Text::Anchor::BottomRight});
  const Ink line = ink();
  EXPECT_NEAR(line.right, 315, 2);
  EXPECT_NEAR(line.bottom, 172, 2);
  world->modify<Text>(made)->width = 180;
  const Ink wrapped = ink();
  EXPECT_GT(wrapped.left, 320 - 4 - 45);
  EXPECT_NEAR(line.top - wrapped.top, 2 * 15 * 1.164, 4);
}

TEST_F(Texts, InTheWorldFollowTheirNodesAndAreHiddenByWhatIsInFront) {
  const NodeId made = write({.text = "I", .size = 4});
  EXPECT_NEAR(ink().left + ink().right, 319, 2);
  world->setPosition(made, {3, 0, 0});
  EXPECT_GT(ink().left, 190);
  must(world->set(made, "eulerAngles", Vec3(0, 73.3F, 0)));
  EXPECT_EQ(ink().full, 0);
  world->modify<Text>(made)->billboard = true;
  EXPECT_GT(ink().full, 100);
  spawn(
      R"({"mesh": {"kind": "box", "size": [9, 9, 1]}, "position": [0, 0, 3], "material": {"color": "#000", "unlit": true}})");
  EXPECT_EQ(ink().right, -1);
  world->modify<Text>(made)->anchor = Text::Anchor::Center;
  world->modify<Text>(made)->size = 400;
  EXPECT_GT(ink().full, 100);
  world->setVisible(made, false);
  EXPECT_EQ(ink().right, -1);
}

TEST_F(Texts, AreShapedAndOrderedByTheirScript) {
  // Two Hebrew letters against the same two, turned round and forced to go from left to right.
  EXPECT_EQ(differingPixels(pictureOf("\u05D0\u05D1"), pictureOf("\u202D\u05D1\u05D0\u202C")), 0U);
  EXPECT_GT(differingPixels(pictureOf("\u05D0\u05D1"), pictureOf("\u05D1\u05D0")), 0U);
  // Lam and alef join as one glyph, which has a code of its own too.
  EXPECT_EQ(differingPixels(pictureOf("\u0644\u0627"), pictureOf("\uFEFB")), 0U);
  EXPECT_EQ(differingPixels(pictureOf("e\u0301"), pictureOf("\u00E9")), 0U);
  EXPECT_EQ(differingPixels(pictureOf("a\r\nb"), pictureOf("a\nb")), 0U);
}

TEST_F(Texts, AreBatched) {
  write({.text = "first"});
  draw();
  const std::size_t calls = stats.drawCalls;
  for (int i = 0; i < 500; ++i) write({.text = std::to_string(1000 + i), .color = {{1, i / 500.0, 0}}});
  draw();
  EXPECT_EQ(stats.drawCalls, calls);
  // "fi" is one glyph.
  EXPECT_EQ(stats.glyphs, 2004U);
}

TEST_F(Texts, WithAFontThatDoesNotLoadUseTheDefaultAndSaySo) {
  const Picture plain = pictureOf("Hi");
  files->write("/bad.ttf", "no font");
  for (const auto& [path, code] : {std::pair("/gone.ttf", "missing-file"), {"/bad.ttf", "bad-asset"}}) {
    const NodeId made = write({.text = "Hi", .size = 160, .font = {path}, .anchor = Text::Anchor::Left});
    EXPECT_EQ(differingPixels(draw(), plain), 0U);
    EXPECT_EQ(checkTexts(*world).at(0).code, code);
    world->remove(made);
  }
  write({.text = "\u6F22 \xFF\xC3"});
  EXPECT_GT(ink().right, 0);
  EXPECT_THAT(checkTexts(*world).at(0).message, testing::HasSubstr("U+6F22"));
}

}  // namespace
}  // namespace diorama::test
