// What stops a refactoring, and what it warns of, reaches the user with its file and line.

#include <QListWidget>
#include <QPlainTextEdit>
#include <QTextBlock>
#include <QToolButton>
#include <string>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

class RefusalsTest : public EditorTest {
 protected:
  void breakUnusedScene() {
    folder.write("unused.scene.json", "{\"nodes\": {\n<<<<<<< ours\n=======\n>>>>>>> theirs\n}}");
  }
  void rename(const std::string& address, const QString& name) const {
    stage().select({node(address)});
    press("F2");
    type(name);
    press("Return");
  }
};

TEST_F(RefusalsTest, AFaultInAnUnusedSceneIsListedUntilItIsMended) {
  breakUnusedScene();
  open();
  willAnswer("Show Problems");
  rename("crate", "chest");
  EXPECT_EQ(text(), kStreet);
  EXPECT_NE(find<QToolButton>("problemCount")->text(), "No problems");
  auto* list = find<QListWidget>("problems");
  EXPECT_THAT(list->item(0)->text().toStdString(), HasSubstr("unused.scene.json:2"));
  click(list->viewport(), list->visualItemRect(list->item(0)).center());
  EXPECT_EQ(find<QPlainTextEdit>("problemSource")->textCursor().block().text(), "   2  <<<<<<< ours");
  folder.write("unused.scene.json", "{}");
  EXPECT_TRUE(eventually([&] { return list->item(0)->text() == "No problems."; }));
}

TEST_F(RefusalsTest, ARefactoringCanSkipWhatCannotBeReadAndSaysSo) {
  breakUnusedScene();
  open();
  willAnswer("Skip Unreadable");
  rename("crate", "chest");
  EXPECT_TRUE(world().find("chest"));
  EXPECT_THAT(asked.at(0), Not(HasSubstr("--skip")));
  ASSERT_EQ(stage().problems().size(), 1);
  EXPECT_THAT(stage().problems()[0].text(),
              testing::ContainsRegex("unused.scene.json:2:.*warning.not-searched"));
}

TEST_F(RefusalsTest, ARefactoringIsTriedAgainOnceTheFaultIsMended) {
  breakUnusedScene();
  open();
  clickRow("crate");
  willAnswer(qt(folder.path("chest")));
  willAnswer("Try Again");
  willAnswer("Try Again", [&] { folder.write("unused.scene.json", "{}"); });
  willAnswer("Write Files");
  command("Extract as Prefab");
  EXPECT_EQ(written("crate")["prefab"].asString(), "chest.scene.json");
  EXPECT_THAT(stage().problems(), testing::IsEmpty());
}

TEST_F(RefusalsTest, WarningsAreListedAfterTheFilesAreWritten) {
  folder.write("spawn.lua", "\nreturn function() return { prefab = 'lamp.scene.json' } end");
  open();
  willAnswer("light.scene.json");
  willAnswer("Write Files");
  window->assets().moveWanted(folder.path("lamp.scene.json"));
  EXPECT_THAT(find<QListWidget>("problems")->item(0)->text().toStdString(), HasSubstr("spawn.lua:2"));
}

TEST_F(RefusalsTest, AFileThatATabShowsIsNotMovedFromUnderIt) {
  open();
  must(window->tabs().open(folder.path("lamp.scene.json")));
  press("Ctrl+Tab");
  window->assets().moveWanted(folder.path("lamp.scene.json"));
  EXPECT_THAT(notice(), HasSubstr("Close its tab"));
}

TEST_F(RefusalsTest, AnEditThatTakesOverADanglingReferenceSaysSo) {
  open(R"({"nodes": {"crate": {}, "car": {"components": {"FollowPath": {"path": {"$ref": "road"}}}}}})");
  ASSERT_TRUE(stage().edit("Rename", {Edit::rename("crate", "road")}));
  EXPECT_THAT(notice(), HasSubstr(R"(did not lead to the node that is now "road")"));
}

}  // namespace
}  // namespace diorama::editor
