// Nothing is lost: saving, closing, changes on disk, kills, and changes that reach other files.

#include <QApplication>
#include <QDir>
#include <QDockWidget>
#include <QFile>
#include <QFileInfo>
#include <QLineEdit>
#include <QListWidget>
#include <QObject>
#include <QStandardPaths>
#include <QThread>
#include <QTimer>
#include <atomic>
#include <string>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

class EditorFilesTest : public EditorTest {
 protected:
  void deleteCrate() const {
    clickRow("crate");
    press("Del");
  }
  /// Opens the lamp in a second tab, and deletes its bulb there.
  void deleteBulbInPrefab() const {
    must(window->tabs().open(folder.path("lamp.scene.json")));
    stage().select({node("bulb")});
    command("Delete");
  }
  static std::string renamed(const std::string& text, const char* from, const char* to) {
    return qt(text).replace(from, to).toStdString();
  }
};

TEST_F(EditorFilesTest, AChangeOnDiskIsReloadedOrAskedAbout) {
  open();
  folder.write("lamp.scene.json", "{ half written");
  ASSERT_TRUE(eventually([&] { return hasErrors(stage().problems()); }));
  EXPECT_TRUE(world().find("lamp1/bulb"));
  must(writeFile(folder.path("lamp.scene.json"), kLamp));
  ASSERT_TRUE(eventually([&] { return !hasErrors(stage().problems()); }));
  must(writeFile(folder.path("lamp.scene.json"), renamed(kLamp, "2.5", "6")));
  ASSERT_TRUE(eventually([&] { return positionOf("lamp1/bulb").y == 6; }));

  deleteCrate();
  willAnswer("Use Mine");
  must(writeFile(stage().path(), renamed(kStreet, "0.50", "2")));
  ASSERT_TRUE(eventually([&] { return asked.size() == 1; }));
  EXPECT_FALSE(world().find("crate"));
  willAnswer("Reload");
  must(writeFile(stage().path(), renamed(kStreet, "0.50", "3")));
  ASSERT_TRUE(eventually([&] { return world().transform(world().find("crate")).position.y == 3; }));
  press("Ctrl+Z");
  EXPECT_FALSE(world().find("crate"));
}

TEST_F(EditorFilesTest, ClosingAsksAndTheLayoutIsRemembered) {
  open();
  deleteCrate();
  window->findChild<QDockWidget*>("Inspector")->toggleViewAction()->trigger();
  willAnswer("Cancel");
  press("Ctrl+Q");
  EXPECT_TRUE(window->isVisible());
  willAnswer("Save");
  press("Ctrl+Q");
  EXPECT_FALSE(window->isVisible());
  reopen();
  EXPECT_FALSE(world().find("crate"));
  EXPECT_FALSE(window->inspector().isVisible());
  EXPECT_TRUE(window->outliner().isVisible());
}

TEST_F(EditorFilesTest, ClosingATabByItsButtonAsksAboutWhatIsBeingTyped) {
  open();
  clickRow("crate");
  click(field<QLineEdit>("position", "z"));
  type("4");
  willAnswer("Save");
  click(find("closeTab"));
  EXPECT_THAT(folder.read("street.scene.json"), HasSubstr("[0, 0.50, 4]"));
}

TEST_F(EditorFilesTest, SaveAsAsksAgainWhenTheFileChangesDuringItsQuestion) {
  open();
  willAnswer(qt(folder.write("park.scene.json", "{}")));
  willAnswer("Replace", [&] { folder.write("park.scene.json", kLamp); });
  willAnswer("Cancel");
  press("Ctrl+Shift+S");
  EXPECT_EQ(folder.read("park.scene.json"), kLamp);
}

TEST_F(EditorFilesTest, SavingASceneOnQuitLeavesADiscardedPrefabAlone) {
  open();
  deleteCrate();
  deleteBulbInPrefab();
  willAnswer("Discard");
  willAnswer("Cancel");
  EXPECT_FALSE(window->close());
  EXPECT_FALSE(world().find("lamp1/bulb")) << "cancelling drops nothing";
  willAnswer("Discard");
  willAnswer("Save");
  EXPECT_TRUE(window->close());
  EXPECT_EQ(folder.read("lamp.scene.json"), kLamp);
  EXPECT_THAT(folder.read("street.scene.json"), Not(HasSubstr("crate")));
}

TEST_F(EditorFilesTest, AConflictInAPrefabThatTwoTabsShowIsAskedAboutOnce) {
  open();
  Stage& street = stage();
  deleteBulbInPrefab();
  must(writeFile(folder.path("lamp.scene.json"), renamed(kLamp, "2.5", "6")));
  street.refresh();
  EXPECT_TRUE(asked.empty());
  willAnswer("Reload");
  ASSERT_TRUE(eventually([&] { return static_cast<bool>(street.world().find("lamp1/bulb")); }));
  EXPECT_EQ(asked.size(), 1);
}

TEST_F(EditorFilesTest, NewSaveAsAndOpen) {
  open();
  press("Ctrl+N");
  command("Add Sphere");
  willAnswer(qt(folder.path("park")));
  press("Ctrl+S");
  EXPECT_THAT(folder.read("park.scene.json"), HasSubstr("\"sphere\""));
  EXPECT_THAT(folder.read("park.scene.json"), HasSubstr("\"diorama\": 2"));
  EXPECT_EQ(window->windowTitle(), "park.scene.json — Diorama");
  EXPECT_EQ(Tabs::recentFiles().value(0).toStdString(), folder.path("park.scene.json"));
  press("Ctrl+Z");
  EXPECT_EQ(window->windowTitle(), "park.scene.json • — Diorama");
  press("Ctrl+S");
  EXPECT_THAT(folder.read("park.scene.json"), testing::Not(HasSubstr("\"sphere\"")));

  willAnswer(qt(folder.write("bad.scene.json", "{\n  \"nodes\": oops }")));
  willAnswer("OK");
  press("Ctrl+O");
  EXPECT_THAT(asked.back(), HasSubstr("bad.scene.json:2:"));
  EXPECT_EQ(window->tabs().count(), 2);

  // A scene may not be saved over a prefab that it uses.
  press("Ctrl+Tab");
  willAnswer(qt(folder.path("lamp")));
  willAnswer("Replace");
  willAnswer("OK");
  press("Ctrl+Shift+S");
  EXPECT_THAT(asked.back(), HasSubstr("prefab-cycle"));
  EXPECT_EQ(folder.read("lamp.scene.json"), kLamp);
}

TEST_F(EditorFilesTest, WorkThatAKilledEditorLeftIsOffered) {
  open();
  deleteCrate();
  const QDir records(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/unsaved");
  ASSERT_TRUE(eventually([&] { return !records.entryList({"*.json"}).isEmpty(); }));
  EXPECT_TRUE(Recovery::abandoned().empty()) << "its editor still runs";
  // A kill leaves the record, and no live process that holds it.
  QFile::copy(records.filePath(records.entryList({"*.json"})[0]), records.filePath("left.json"));
  reopen();
  EXPECT_TRUE(world().find("crate"));
  willAnswer("Restore");
  window->tabs().offerRecovery();
  EXPECT_FALSE(world().find("crate"));
  EXPECT_EQ(folder.read("street.scene.json"), kStreet);
  press("Ctrl+S");
  EXPECT_TRUE(records.entryList({"*.json"}).isEmpty());
}

TEST_F(EditorFilesTest, PluginsLoadOnlyOnceTheUserAgrees) {
  folder.write("diorama.project.json", R"({"plugins": ["first.so"]})");
  willAnswer("Don't Load");
  open();
  EXPECT_TRUE(stage().problems().empty()) << "nothing tried to load it";
  folder.write("diorama.project.json", R"({"plugins": ["second.so"]})");
  willAnswer("Trust and Load");
  reopen();
  ASSERT_EQ(stage().problems().size(), 1);
  EXPECT_THAT(stage().problems()[0].text(), HasSubstr("second.so"));
  reopen();
  EXPECT_EQ(asked.size(), 2);
}

TEST_F(EditorFilesTest, RenamesAndMovesReachClosedFilesAsOneStep) {
  const std::string closed =
      R"({"nodes": {"a": {"prefab": "lamp.scene.json", "overrides": {"bulb": {"scale": 2}}}}})";
  folder.write("closed.scene.json", closed);
  open();
  stage().select({node("lamp1/bulb")});
  press("F2");
  type("globe");
  willAnswer("Write Files");
  press("Return");
  EXPECT_TRUE(world().find("lamp2/globe"));
  EXPECT_EQ(folder.read("closed.scene.json"), renamed(closed, "bulb", "globe"));
  press("Ctrl+Z");
  EXPECT_EQ(folder.read("closed.scene.json"), closed);
  EXPECT_EQ(folder.read("lamp.scene.json"), kLamp);

  willAnswer("light.scene.json");
  willAnswer("Write Files");
  window->assets().moveWanted(folder.path("lamp.scene.json"));
  EXPECT_EQ(written("lamp1")["prefab"].asString(), "light.scene.json");
  EXPECT_EQ(folder.read("closed.scene.json"), renamed(closed, "lamp.", "light."));
  press("Ctrl+Z");
  EXPECT_EQ(folder.read("lamp.scene.json"), kLamp);
  EXPECT_EQ(text(), kStreet);
}

TEST_F(EditorFilesTest, ApplyExtractAndUnpackAreOneStepEach) {
  open();
  stage().select({node("lamp1/bulb")});
  enter(field<QLineEdit>("position", "y"), "5");
  willAnswer("Write Files");
  command("Apply to Prefab");
  EXPECT_TRUE(near(positionOf("lamp2/bulb"), {3, 5, 0}));
  EXPECT_FALSE(written("lamp1").find("overrides"));

  clickRow("crate");
  willAnswer(qt(folder.path("chest")));
  willAnswer("Write Files");
  command("Extract as Prefab");
  EXPECT_EQ(written("crate")["prefab"].asString(), "chest.scene.json");
  clickRow("lamp2");
  command("Unpack Prefab");
  EXPECT_EQ(written("lamp2")["children"].size(), 2);
  EXPECT_EQ(steps(), 4);

  for (int i = 0; i < 4; ++i) press("Ctrl+Z");
  EXPECT_EQ(text(), kStreet);
  EXPECT_EQ(folder.read("lamp.scene.json"), kLamp);
  EXPECT_FALSE(QFileInfo::exists(qt(folder.path("chest.scene.json"))));
}

TEST_F(EditorFilesTest, LongWorkShowsProgressAndLeavesTheWindowAlive) {
  open();
  std::atomic<bool> seen = false;
  QTimer look;
  QObject::connect(&look, &QTimer::timeout,
                   [&] { seen = seen || QApplication::activeModalWidget() != nullptr; });
  look.start(5);
  runLongWork(window.get(), "Working", [&] {
    for (int waited = 0; !seen && waited < 4000; ++waited) QThread::msleep(5);
  });
  EXPECT_TRUE(seen);
  EXPECT_TRUE(window->updatesEnabled());
}

TEST_F(EditorTest, AFirstSceneThatDoesNotLoadHasItsErrorsListedAndOpensOnceItIsMended) {
  const std::string path = folder.write("street.scene.json", "{\n\"nodes\": oops}");
  window = std::make_unique<MainWindow>(launch);
  must(window->tabs().standIn(path, window->tabs().open(path).error()));
  window->show();
  window->showProblems();
  const auto listed = [&] { return find<QListWidget>("problems")->item(0)->text(); };
  EXPECT_THAT(listed().toStdString(), HasSubstr("street.scene.json:2"));
  must(writeFile(path, "{\n\n\"nodes\": 3}"));
  EXPECT_TRUE(eventually([&] { return listed().contains("street.scene.json:3"); }));
  must(writeFile(path, kStreet));
  ASSERT_TRUE(eventually([&] { return stage().path() == path; }));
  EXPECT_EQ(window->tabs().count(), 1);
  EXPECT_EQ(text(), kStreet);
}

}  // namespace
}  // namespace diorama::editor
