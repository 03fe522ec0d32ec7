// A command or a second editor writes a file that the editor has open.

#include <QApplication>
#include <QDir>
#include <QFile>
#include <QStandardPaths>
#include <QString>
#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "editor_test.hpp"
#include "support/program.hpp"

namespace diorama::editor {
namespace {

class TwoWritersTest : public EditorTest {
 protected:
  void moveHere(const std::string& address, float z) const {
    ASSERT_TRUE(stage().edit("Move", {Edit::set(address, "position.2", z)}));
  }
  void moveByCommand(const std::string& address, const std::string& z) const {
    const test::Outcome outcome =
        test::runDiorama({"set", folder.path("street.scene.json"), address, "position.2", z});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }
  /// The Z of lamp1, lamp2 and the crate in the file.
  Vec3 onDisk() const {
    const Value nodes = must(Value::parse(folder.read("street.scene.json")))["nodes"];
    const auto z = [&](const char* key) { return nodes[key]["position"].items().at(2).asFloat(); };
    return {z("lamp1"), z("lamp2"), z("crate")};
  }
  bool isAsked(std::size_t times) const {
    return eventually([&] { return asked.size() == times && QApplication::activeModalWidget() == nullptr; });
  }
  /// Ends the editor as a kill would: its recovery file stays, under this name, and no process holds it.
  void killLeaving(const QString& name) {
    const QDir records(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/unsaved");
    const auto own = [&] { return records.entryList({QString(32, '?') + ".json"}); };
    ASSERT_TRUE(eventually([&] { return !own().isEmpty(); }));
    QFile::copy(records.filePath(own()[0]), records.filePath(name + ".json"));
    window.reset();
  }
};

TEST_F(TwoWritersTest, ACommandsChangeIsTakenOnAndOutlastsUndo) {
  open();
  moveHere("crate", 1);
  press("Ctrl+S");
  moveByCommand("lamp1", "2");
  ASSERT_TRUE(eventually([&] { return positionOf("lamp1").z == 2; }));
  press("Ctrl+Z");
  press("Ctrl+S");
  EXPECT_EQ(onDisk(), Vec3(2, 0, 0));
}

TEST_F(TwoWritersTest, UnsavedEditsAreMergedWithACommandsChange) {
  open();
  moveHere("crate", 1);
  moveByCommand("lamp1", "2");
  ASSERT_TRUE(eventually([&] { return positionOf("lamp1").z == 2; }));
  EXPECT_THAT(notice(), HasSubstr("merged with your unsaved edits"));
  EXPECT_EQ(window->tabs().title(), "street.scene.json •");
  press("Ctrl+S");
  EXPECT_EQ(onDisk(), Vec3(2, 0, 1));
  press("Ctrl+Z");
  EXPECT_EQ(text(), qt(kStreet).replace("[-3, 0, 0]", "[-3, 0, 2]").toStdString());
}

TEST_F(TwoWritersTest, WhereBothSetOneFieldTheUserChooses) {
  open();
  moveHere("crate", 1);
  moveHere("lamp2", 5);
  willAnswer("Use Theirs");
  moveByCommand("crate", "2");
  ASSERT_TRUE(isAsked(1));
  EXPECT_THAT(asked[0], HasSubstr("crate, position"));
  press("Ctrl+S");
  EXPECT_EQ(onDisk(), Vec3(0, 5, 2));
}

TEST_F(TwoWritersTest, AnAnswerDoesNotCoverAChangeThatCameWhileTheDialogWasOpen) {
  open();
  moveHere("crate", 1);
  willAnswer("Later");
  moveByCommand("crate", "2");
  ASSERT_TRUE(isAsked(1));
  willAnswer("Use Mine", [&] { moveByCommand("crate", "3"); });
  willAnswer("Later");
  press("Ctrl+S");
  EXPECT_THAT(asked.back(), HasSubstr("changed on disk again"));
  EXPECT_EQ(onDisk(), Vec3(0, 0, 3));
  willAnswer("Use Mine");
  press("Ctrl+S");
  EXPECT_EQ(onDisk(), Vec3(0, 0, 1));
}

TEST_F(TwoWritersTest, SavingOnQuitMergesAChangeThatCameDuringTheQuestion) {
  open();
  moveHere("crate", 1);
  willAnswer("Save", [&] { moveByCommand("lamp1", "2"); });
  EXPECT_TRUE(window->close());
  EXPECT_EQ(onDisk(), Vec3(2, 0, 1));
}

TEST_F(TwoWritersTest, ARefactoringKeepsAChangeThatCameDuringItsQuestion) {
  open();
  clickRow("crate");
  willAnswer(qt(folder.path("chest")));
  willAnswer("Write Files", [&] { moveByCommand("lamp1", "2"); });
  command("Extract as Prefab");
  EXPECT_EQ(onDisk(), Vec3(2, 0, 0));
  EXPECT_THAT(folder.read("street.scene.json"), HasSubstr("chest.scene.json"));
}

TEST_F(TwoWritersTest, TwoEditorsBothKeepTheirEdits) {
  open();
  MainWindow second(launch);
  must(second.tabs().open(folder.path("street.scene.json")));
  second.stage().edit("Move", {Edit::set("lamp2", "position.2", 3)});
  moveHere("crate", 1);
  ASSERT_TRUE(second.tabs().save(0));
  ASSERT_TRUE(window->tabs().save(0));
  EXPECT_EQ(onDisk(), Vec3(0, 3, 1));
  const World& other = second.stage().world();
  EXPECT_TRUE(eventually([&] { return other.transform(other.find("crate")).position.z == 1; }));
}

TEST_F(TwoWritersTest, TheWorkOfTwoKilledEditorsIsMergedWithWhatCameLater) {
  open();
  moveHere("crate", 1);
  killLeaving("first");
  reopen();
  moveHere("lamp2", 3);
  killLeaving("second");
  moveByCommand("lamp1", "2");
  reopen();
  willAnswer("Restore");
  willAnswer("Restore");
  window->tabs().offerRecovery();
  press("Ctrl+S");
  EXPECT_EQ(onDisk(), Vec3(2, 3, 1));
  EXPECT_TRUE(Recovery::abandoned().empty());
}

TEST_F(TwoWritersTest, RecoveredWorkThatConflictsIsKeptUntilASideIsChosen) {
  open();
  moveHere("crate", 1);
  killLeaving("first");
  moveByCommand("crate", "2");
  reopen();
  willAnswer("Restore");
  willAnswer("Cancel");
  window->tabs().offerRecovery();
  EXPECT_EQ(positionOf("crate").z, 2);
  willAnswer("Restore");
  willAnswer("Use Mine");
  window->tabs().offerRecovery();
  EXPECT_EQ(positionOf("crate").z, 1);
}

TEST_F(TwoWritersTest, WorkOnASceneWithConflictMarkersIsRecovered) {
  open(qt(kStreet)
           .replace("[3, 0, 0]", "\n<<<<<<< ours\n[3, 0, 1]\n=======\n[3, 0, 2]\n>>>>>>> theirs\n")
           .toStdString());
  click(find("showTheirs"));
  moveHere("crate", 1);
  killLeaving("first");
  reopen();
  willAnswer("Restore");
  window->tabs().offerRecovery();
  click(find("settle"));
  press("Ctrl+S");
  EXPECT_EQ(onDisk(), Vec3(0, 2, 1));
}

TEST_F(TwoWritersTest, WorkThatOneEditorIsOfferingIsNotOfferedByAnother) {
  open();
  moveHere("crate", 1);
  killLeaving("first");
  reopen();
  willAnswer("Later", [] { EXPECT_TRUE(Recovery::abandoned().empty()); });
  window->tabs().offerRecovery();
  willAnswer("Discard");
  window->tabs().offerRecovery();
  EXPECT_EQ(asked.size(), 2U);
}

/// The street with its crate at Z = 1 in the first tab, and the lamp with its bulb at Y = 7 in the current
/// one.
class TwoEditedTabsTest : public TwoWritersTest {
 protected:
  void editBoth() {
    folder.write("diorama.project.json", "{}");
    open();
    street_ = &stage();
    moveHere("crate", 1);
    must(window->tabs().open(folder.path("lamp.scene.json")));
    ASSERT_TRUE(stage().edit("Raise", {Edit::set("bulb", "position.1", 7)}));
  }
  void run(const std::vector<std::string>& words) const {
    const test::Outcome outcome = test::runDiorama(words);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }
  void moveFileTo(const std::string& from, const std::string& to) const {
    run({"mv", folder.path(from), folder.path(to)});
  }
  /// Moves the lamp to parts/light.scene.json, and merges what that does to the street.
  void moveLamp() {
    moveFileTo("lamp.scene.json", "parts/light.scene.json");
    ASSERT_TRUE(eventually([&] { return street_->scene().text().find("parts/light") != std::string::npos; }));
  }
  Value nodesIn(const std::string& file) const { return must(Value::parse(folder.read(file)))["nodes"]; }
  float bulbHeightIn(const std::string& file) const {
    return nodesIn(file)["bulb"]["position"].items().at(1).asFloat();
  }
  bool exists(const std::string& file) const { return QFile::exists(qt(folder.path(file))); }
  /// As killLeaving, but only the street's recovery file stays, once that holds the lamp's edit too.
  void killLeavingStreet() {
    const QDir records(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/unsaved");
    ASSERT_TRUE(eventually([&] {
      return std::ranges::any_of(records.entryInfoList({"*.json"}), [&](const QFileInfo& file) {
        const std::string record = diskFiles()->read(file.filePath().toStdString()).value_or("");
        return record.find("crate") != std::string::npos && record.find("[0, 7, 0]") != std::string::npos &&
               writeFile(records.filePath("street.json").toStdString(), record).has_value();
      });
    }));
    window.reset();
  }

 private:
  Stage* street_ = nullptr;
};

TEST_F(TwoEditedTabsTest, SavingAPrefabUnderAnotherNameLeavesTheOriginalAsItWas) {
  editBoth();
  willAnswer(qt(folder.path("tall")));
  press("Ctrl+Shift+S");
  EXPECT_EQ(window->tabs().title(), "tall.scene.json");
  ASSERT_TRUE(window->tabs().save(0));
  EXPECT_EQ(bulbHeightIn("tall.scene.json"), 7);
  EXPECT_EQ(folder.read("lamp.scene.json"), kLamp);
  EXPECT_EQ(onDisk(), Vec3(0, 0, 1));
}

TEST_F(TwoEditedTabsTest, SavingFollowsAMovedFileAndKeepsWhatChangedThere) {
  editBoth();
  moveLamp();
  EXPECT_TRUE(
      eventually([&] { return notice().find("was moved to parts/light.scene.json") != std::string::npos; }));
  run({"set", folder.path("parts/light.scene.json"), "pole", "scale", "2"});
  willAnswer("Cancel");
  EXPECT_FALSE(window->tabs().save(1));
  willAnswer("Save There");
  press("Ctrl+S");
  EXPECT_EQ(window->tabs().count(), 2);
  EXPECT_EQ(window->tabs().title(), "light.scene.json");
  EXPECT_EQ(bulbHeightIn("parts/light.scene.json"), 7);
  EXPECT_EQ(nodesIn("parts/light.scene.json")["pole"]["scale"], Value(2));
  ASSERT_TRUE(window->tabs().save(0));
  EXPECT_EQ(onDisk(), Vec3(0, 0, 1));
  EXPECT_FALSE(exists("lamp.scene.json"));
}

TEST_F(TwoEditedTabsTest, SavingASceneTakesTheEditsOfItsMovedPrefabAlong) {
  editBoth();
  moveLamp();
  window->tabs().setCurrentIndex(0);
  willAnswer("Save There");
  press("Ctrl+S");
  EXPECT_EQ(window->tabs().title(), "street.scene.json");
  EXPECT_EQ(positionOf("lamp1/bulb").y, 7);
  EXPECT_EQ(bulbHeightIn("parts/light.scene.json"), 7);
  EXPECT_EQ(onDisk(), Vec3(0, 0, 1));
}

TEST_F(TwoEditedTabsTest, DiscardedEditsOfAMovedPrefabDoNotHoldUpTheScene) {
  editBoth();
  moveLamp();
  willAnswer("Discard");
  willAnswer("Save");
  EXPECT_TRUE(window->close());
  EXPECT_EQ(bulbHeightIn("parts/light.scene.json"), 2.5);
  EXPECT_EQ(onDisk(), Vec3(0, 0, 1));
}

TEST_F(TwoEditedTabsTest, DiscardedEditsOfADeletedPrefabDoNotComeBackWithTheScenesSave) {
  editBoth();
  ASSERT_TRUE(QFile::remove(qt(folder.path("lamp.scene.json"))));
  willAnswer("Discard");
  willAnswer("Save");
  EXPECT_TRUE(window->close());
  EXPECT_EQ(bulbHeightIn("lamp.scene.json"), 2.5);
}

TEST_F(TwoEditedTabsTest, ClosingAMovedSceneSavesItWithPathsFromItsNewFolder) {
  editBoth();
  window->tabs().setCurrentIndex(0);
  ASSERT_TRUE(stage().edit("Copy", {Edit::duplicate("lamp2")}));
  moveFileTo("street.scene.json", "levels/road.scene.json");
  willAnswer("Save");
  willAnswer("Save There");
  EXPECT_TRUE(window->tabs().closeTab(0));
  EXPECT_EQ(window->tabs().count(), 1);
  EXPECT_EQ(window->tabs().title(), "lamp.scene.json");
  EXPECT_EQ(nodesIn("levels/road.scene.json")["lamp3"]["prefab"].asString(), "../lamp.scene.json");
  EXPECT_FALSE(exists("street.scene.json"));
}

TEST_F(TwoEditedTabsTest, RecoveredWorkFollowsTheFilesThatWereMoved) {
  editBoth();
  killLeavingStreet();
  moveFileTo("lamp.scene.json", "parts/light.scene.json");
  reopen();
  moveFileTo("street.scene.json", "road.scene.json");
  willAnswer("Restore");
  window->tabs().offerRecovery();
  press("Ctrl+S");
  EXPECT_EQ(window->tabs().title(), "road.scene.json");
  EXPECT_EQ(nodesIn("road.scene.json")["crate"]["position"].items().at(2), Value(1));
  EXPECT_EQ(bulbHeightIn("parts/light.scene.json"), 7);
  EXPECT_FALSE(exists("street.scene.json") || exists("lamp.scene.json"));
}

TEST_F(TwoEditedTabsTest, RecoveredWorkOnAPrefabThatTheSceneNoLongerUsesGetsATab) {
  editBoth();
  killLeavingStreet();
  for (const char* lamp : {"lamp1", "lamp2"}) run({"remove", folder.path("street.scene.json"), lamp});
  reopen();
  willAnswer("Restore");
  window->tabs().offerRecovery();
  EXPECT_EQ(window->tabs().title(), "lamp.scene.json •");
  EXPECT_EQ(positionOf("bulb").y, 7);
  window->tabs().setCurrentIndex(0);
  EXPECT_EQ(positionOf("crate").z, 1);
}

TEST_F(TwoWritersTest, OpenPrefabFollowsAPathThatAMoveMadeOutOfDate) {
  folder.write("diorama.project.json", "{}");
  folder.write("lamp.scene.json", kLamp);
  ASSERT_EQ(test::runDiorama({"mv", folder.path("lamp.scene.json"), folder.path("light.scene.json")}).status,
            0);
  folder.write("street.scene.json", kStreet);
  reopen();
  clickRow("lamp1");
  press("Ctrl+E");
  EXPECT_EQ(window->tabs().title(), "light.scene.json");
}

TEST_F(TwoWritersTest, TwoRecoveredNewScenesOfOneNameGetATabEach) {
  for (const char* shape : {"Box", "Sphere"}) {
    open();
    press("Ctrl+N");
    command(QString("Add ") + shape);
    killLeaving(shape);
  }
  reopen();
  willAnswer("Restore");
  willAnswer("Restore");
  window->tabs().offerRecovery();
  ASSERT_EQ(window->tabs().count(), 3);
  const bool boxIsLast = static_cast<bool>(world().find("box"));
  EXPECT_NE(static_cast<bool>(world().find("sphere")), boxIsLast);
  window->tabs().setCurrentIndex(1);
  EXPECT_TRUE(world().find(boxIsLast ? "sphere" : "box"));
}

}  // namespace
}  // namespace diorama::editor
