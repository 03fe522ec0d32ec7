// What the viewport makes of Stage::display.
#include <QColor>
#include <QImage>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

using Marks = EditorTest;

TEST_F(Marks, EachColoursItsNodeInTheViewport) {
  open(R"({"diorama": 1, "nodes": {"view": {"camera": {}, "position": [0, 1, 10]},
    "crate": {"mesh": {"kind": "box"}, "position": [2, 2, 0], "material": {"unlit": true, "color": "#000"}}}})");
  // Three quarters of the theme's colours.
  for (const auto& [mark, expected] : {std::pair{Mark::Added, QColor(94, 158, 71)},
                                       {Mark::Removed, QColor(183, 74, 74)},
                                       {Mark::Changed, QColor(182, 134, 57)},
                                       {Mark::Conflict, QColor(139, 98, 191)}}) {
    const auto frames = viewport().framesDrawn();
    stage().display.marks[node("crate")] = mark;
    stage().display.changed();
    ASSERT_TRUE(eventually([&] { return viewport().framesDrawn() > frames; }));
    const QColor shown = viewport().grabFramebuffer().pixelColor(pixelOf({2, 2, 0.5F}));
    EXPECT_NEAR(shown.red(), expected.red(), 1);
    EXPECT_NEAR(shown.green(), expected.green(), 1);
    EXPECT_NEAR(shown.blue(), expected.blue(), 1);
  }
}

TEST_F(Marks, AHiddenNodeIsNeitherDrawnNorPicked) {
  open();
  const QPoint bulb = pixelOf({-3, 2.5F, 0.5F});
  const QColor before = viewport().grabFramebuffer().pixelColor(bulb);
  stage().display.hidden = {node("lamp1")};
  stage().display.changed();
  EXPECT_NE(viewport().grabFramebuffer().pixelColor(bulb), before);
  click(&viewport(), bulb);
  EXPECT_THAT(selection(), ElementsAre());
  drag(&viewport(), pixelOf({-4, 3.5F, 0}), pixelOf({1, -0.5F, 0}));
  EXPECT_THAT(selection(), ElementsAre("crate"));
}

}  // namespace
}  // namespace diorama::editor
