// Hiding and isolating, which never reach the file.
#include <QStringList>
#include <string>
#include <vector>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

class Hiding : public EditorTest {
 protected:
  void SetUp() override { open(); }

  /// The meshes of the street that the viewport leaves out.
  std::vector<std::string> unseen() const {
    std::vector<std::string> addresses{"lamp1/pole", "lamp1/bulb", "lamp2/pole", "lamp2/bulb", "crate"};
    std::erase_if(addresses, [&](const auto& each) { return !stage().display.hides(world(), node(each)); });
    return addresses;
  }
  std::size_t meshesDrawn() const {
    std::size_t drawn = 0;
    const Subscription listening =
        viewport().drawn.listen([&](const FrameReport& frame) { drawn = frame.stats.drawn; });
    viewport().grabFramebuffer();
    return drawn;
  }
};

TEST_F(Hiding, HHidesTheSelectionAndAltHShowsAll) {
  clickRow("lamp1");
  press("H");
  EXPECT_THAT(unseen(), ElementsAre("lamp1/pole", "lamp1/bulb"));
  EXPECT_EQ(meshesDrawn(), 3);
  EXPECT_THAT(selection(), ElementsAre());
  EXPECT_THAT(viewport().badges(), ElementsAre("1 hidden. Alt+H shows all."));
  press("Ctrl+A");
  EXPECT_THAT(selection(), ElementsAre("view", "lamp2", "crate"));
  press("Alt+H");
  EXPECT_EQ(meshesDrawn(), 5);
  EXPECT_THAT(viewport().badges(), ElementsAre());
  EXPECT_EQ(steps(), 0);
  EXPECT_EQ(text(), kStreet);
}

TEST_F(Hiding, HOnWhatIsHiddenShowsThatAlone) {
  clickRow("lamp1");
  press("H");
  stage().select({node("lamp1/bulb")});
  press("H");
  EXPECT_THAT(unseen(), ElementsAre("lamp1/pole"));
}

TEST_F(Hiding, IsolatingEndsWithWhatWasHiddenBefore) {
  clickRow("crate");
  press("H");
  click(&viewport(), pixelOf({3, 2.5, 0}), Qt::AltModifier);
  press("Shift+H");
  EXPECT_THAT(unseen(), ElementsAre("lamp1/pole", "lamp1/bulb", "lamp2/pole", "crate"));
  EXPECT_EQ(meshesDrawn(), 1);
  press("Ctrl+Shift+A");
  press("F");
  EXPECT_LT((pixelOf({3, 2.5, 0}) - viewport().rect().center()).manhattanLength(), 3);
  press("Shift+H");
  EXPECT_THAT(unseen(), ElementsAre("crate"));
  EXPECT_EQ(steps(), 0);
}

TEST_F(Hiding, TheGameSeesAllAndNoSaveHoldsIt) {
  clickRow("lamp2");
  press("Ctrl+D");
  press("Ctrl+S");
  const std::string saved = folder.read("street.scene.json");
  press("Ctrl+Z");
  press("Ctrl+S");
  press("Ctrl+Y");
  stage().select({node("crate"), node("lamp1/bulb")});
  press("H");
  press("F5");
  EXPECT_EQ(meshesDrawn(), 7);
  press("F6");
  EXPECT_EQ(meshesDrawn(), 5);
  clickRow("lamp2");
  press("H");
  press("Ctrl+S");
  EXPECT_EQ(folder.read("street.scene.json"), saved);
  press("F8");
  EXPECT_THAT(unseen(), ElementsAre("lamp1/bulb", "lamp2/pole", "lamp2/bulb", "crate"));
  EXPECT_EQ(text(), saved);
}

}  // namespace
}  // namespace diorama::editor
