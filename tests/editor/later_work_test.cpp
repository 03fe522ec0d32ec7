// Undo never destroys later work, in another tab or on disk.

#include <QLineEdit>
#include <QListWidget>
#include <string>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

class LaterWorkTest : public EditorTest {
 protected:
  void extractCrate() {
    clickRow("crate");
    willAnswer(qt(folder.path("chest")));
    willAnswer("Write Files");
    command("Extract as Prefab");
  }
  void setZ(const std::string& address, const QString& z) const {
    stage().select({node(address)});
    enter(field<QLineEdit>("position", "z"), z);
  }
};

TEST_F(LaterWorkTest, UndoingAnExtractKeepsThePrefabThatWasEditedSince) {
  open();
  extractCrate();
  press("Ctrl+E");
  command("Add Sphere");
  press("Ctrl+S");
  press("Ctrl+W");
  const std::string edited = folder.read("chest.scene.json");
  ASSERT_THAT(edited, HasSubstr("sphere"));
  press("Ctrl+Z");
  EXPECT_EQ(text(), kStreet);
  EXPECT_EQ(folder.read("chest.scene.json"), edited);
  press("Ctrl+Shift+Z");
  EXPECT_EQ(folder.read("chest.scene.json"), edited);
  EXPECT_TRUE(world().find("crate/sphere"));
}

TEST_F(LaterWorkTest, UndoingAnApplyKeepsTheEditsInThePrefabsTab) {
  open();
  setZ("lamp1/bulb", "1");
  willAnswer("Write Files");
  command("Apply to Prefab");
  press("Ctrl+E");
  setZ("pole", "2");
  press("Ctrl+Tab");
  press("Ctrl+Z");
  EXPECT_EQ(positionOf("lamp1/bulb").z, 1) << "it is an override again";
  EXPECT_EQ(positionOf("lamp2/bulb").z, 0);
  EXPECT_EQ(positionOf("lamp2/pole").z, 2);
  press("Ctrl+Tab");
  EXPECT_EQ(positionOf("pole").z, 2);
  EXPECT_EQ(window->tabs().title(), "lamp.scene.json •");
}

TEST_F(LaterWorkTest, UndoLeavesALaterSaveOnDiskAndQuittingAsks) {
  open();
  extractCrate();
  setZ("lamp1", "1");
  setZ("lamp2", "2");
  press("Ctrl+S");
  const std::string saved = folder.read("street.scene.json");
  for (int i = 0; i < 3; ++i) press("Ctrl+Z");
  EXPECT_EQ(text(), kStreet);
  EXPECT_EQ(window->tabs().title(), "street.scene.json •");
  willAnswer("Discard");
  press("Ctrl+Q");
  EXPECT_FALSE(window->isVisible());
  EXPECT_EQ(folder.read("street.scene.json"), saved);
  reopen();
  EXPECT_THAT(stage().problems(), testing::IsEmpty()) << "the prefab that the save uses is still there";
}

TEST_F(LaterWorkTest, ARefusedUndoIsExplainedAndTheHistoryStaysWhereItIs) {
  open();
  willAnswer("light.scene.json");
  willAnswer("Write Files");
  window->assets().moveWanted(folder.path("lamp.scene.json"));
  const std::string newcomer = R"({"nodes": {"other": {}}})";
  folder.write("lamp.scene.json", newcomer);
  willAnswer("OK");
  press("Ctrl+Z");
  EXPECT_THAT(asked.back(), testing::AllOf(HasSubstr("cannot be undone"), HasSubstr("lamp.scene.json")));
  showPanel("History");
  auto* list = find<QListWidget>("history");
  willAnswer("OK");
  click(list->viewport(), list->visualItemRect(list->item(0)).center());
  EXPECT_EQ(list->currentRow(), 1);
  EXPECT_EQ(folder.read("lamp.scene.json"), newcomer);
}

}  // namespace
}  // namespace diorama::editor
