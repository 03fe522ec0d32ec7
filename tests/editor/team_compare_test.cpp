// Compare with Last Commit, in a real repository.

#include <QImage>
#include <QLabel>
#include <QTreeWidget>
#include <map>
#include <string>
#include <vector>

#include "editor_test.hpp"
#include "support/program.hpp"

namespace diorama::editor {
namespace {

class CompareTest : public EditorTest {
 protected:
  void commit(const std::string& message) const {
    for (std::vector<std::string> words :
         {std::vector<std::string>{"init"}, {"add", "-A"}, {"commit", "-m", message}}) {
      words.insert(words.begin(), {"git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"});
      const test::Outcome outcome = test::runProgram(
          words, {folder.root(), "", {"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"}});
      ASSERT_EQ(outcome.status, 0) << outcome;
    }
  }
  std::map<std::string, Mark> marks() const {
    std::map<std::string, Mark> byAddress;
    for (const auto& [marked, mark] : stage().display.marks) byAddress[world().address(marked)] = mark;
    return byAddress;
  }
  std::string heading() const { return find<QLabel>("heading", find("changesStrip"))->text().toStdString(); }
  void clickChange(int row) const {
    auto* list = find<QTreeWidget>("changes");
    click(list->viewport(), list->visualItemRect(list->topLevelItem(row)).center());
  }
  /// How many pixels near a point have the red of a removed node.
  int redPixelsNear(Vec3 point) const {
    const QImage picture = viewport().grabFramebuffer();
    int count = 0;
    for (int y = -3; y <= 3; ++y) {
      for (int x = -3; x <= 3; ++x) {
        const QColor color = picture.pixelColor(pixelOf(point) + QPoint(x, y));
        count += color.red() > color.green() + 50 && color.red() > color.blue() + 50 ? 1 : 0;
      }
    }
    return count;
  }
};

TEST_F(CompareTest, UnsavedEditsAreListedColouredAndOutlinedAndTheFileNeverKnows) {
  open();
  commit("Build the street");
  command("Compare with Last Commit");
  EXPECT_THAT(heading(), HasSubstr("No changes since “Build the street”"));

  clickRow("crate");
  press("Del");
  ASSERT_TRUE(stage().edit("Change", {Edit::duplicate("lamp2"), Edit::set("lamp1/bulb", "scale", 2)}));
  const std::string edited = text();
  ASSERT_TRUE(eventually([&] { return heading().starts_with("3 changes"); }));
  EXPECT_EQ(marks(), (std::map<std::string, Mark>{{"lamp1/bulb", Mark::Changed}, {"lamp3", Mark::Added}}));
  // The middle of the crate's upper front edge.
  EXPECT_GT(redPixelsNear({0, 1, 0.5F}), 0);
  clickChange(1);
  EXPECT_THAT(selection(), ElementsAre("lamp1/bulb"));

  click(find("closeChanges"));
  EXPECT_TRUE(marks().empty());
  EXPECT_EQ(redPixelsNear({0, 1, 0.5F}), 0);
  EXPECT_EQ(text(), edited);
  EXPECT_EQ(steps(), 2U);
}

TEST_F(CompareTest, AChangedPrefabShowsInEachInstanceUntilItIsCommitted) {
  open();
  commit("First");
  must(writeFile(folder.path("lamp.scene.json"), qt(kLamp).replace("2.5", "3").toStdString()));
  ASSERT_TRUE(eventually([&] { return positionOf("lamp1/bulb").y == 3; }));
  command("Compare with Last Commit");
  EXPECT_EQ(marks(),
            (std::map<std::string, Mark>{{"lamp1/bulb", Mark::Changed}, {"lamp2/bulb", Mark::Changed}}));
  clickChange(0);
  EXPECT_THAT(selection(), ElementsAre("lamp1/bulb", "lamp2/bulb"));
  commit("Second");
  stage().refresh();
  ASSERT_TRUE(eventually([&] { return heading().starts_with("No changes since “Second”"); }));
  EXPECT_TRUE(marks().empty());
}

TEST_F(CompareTest, OutlinesStopWhereTheyWouldSlowEveryFrame) {
  const auto rowOfNodes = [](int count, const std::string& node) {
    Value nodes;
    for (int i = 0; i < count; ++i) nodes.set("n" + std::to_string(i), must(Value::parse(node)));
    return Value(Value::Object{{"nodes", nodes}}).text();
  };
  folder.write("wall.scene.json", rowOfNodes(101, R"({"mesh": {"kind": "box"}, "position": [0, 0, 99]})"));
  folder.write("town.scene.json", rowOfNodes(100, R"({"prefab": "wall.scene.json"})"));
  open(R"({"nodes": {"view": {"camera": {}}, "town": {"prefab": "town.scene.json"}}})");
  commit("First");
  ASSERT_TRUE(stage().edit("Delete", {Edit::remove("town")}));
  command("Compare with Last Commit");
  EXPECT_THAT(heading(), HasSubstr("too many to outline them all"));
}

TEST_F(CompareTest, OutsideARepositoryItSaysWhyAndInANewSceneAllIsAdded) {
  open();
  command("Compare with Last Commit");
  EXPECT_THAT(notice(), HasSubstr("no git repository"));
  EXPECT_FALSE(window->action("Compare with Last Commit")->isChecked());
  commit("First");
  press("Ctrl+N");
  command("Compare with Last Commit");
  EXPECT_EQ(marks(), (std::map<std::string, Mark>{{"camera", Mark::Added}, {"sun", Mark::Added}}));
  window->tabs().setCurrentIndex(0);
  EXPECT_FALSE(window->action("Compare with Last Commit")->isChecked());
}

}  // namespace
}  // namespace diorama::editor
