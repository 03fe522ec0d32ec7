// Conflicts, from markers in the file and from a change on disk.

#include <QDir>
#include <QFile>
#include <QLabel>
#include <QStandardPaths>
#include <QTreeWidget>
#include <string>

#include "editor_test.hpp"
#include "stage/open_conflicts.hpp"

namespace diorama::editor {
namespace {

/// The street, where the sides disagree about the place of lamp1 and about whether the crate stays.
std::string disputedStreet(const std::string& lamp, const std::string& crate) {
  return R"({
  "diorama": 1,
  "nodes": {
    "view": { "camera": {}, "position": [0, 1, 10] },
    "lamp1": { "prefab": "lamp.scene.json",
)" + lamp +
         R"(    },
    "lamp2": { "prefab": "lamp.scene.json", "position": [3, 0, 0] },
)" + crate +
         "  }\n}\n";
}

constexpr const char* kOurLampPlace = "      \"position\": [-3, 0, 0]\n";
constexpr const char* kTheirLampPlace = "      \"position\": [-1.50, 0, 0] // Nearer.\n";
constexpr const char* kOurCrate =
    "    \"crate\": { \"mesh\": { \"kind\": \"box\" }, \"position\": [0, 0.5, 0] }\n";

std::string markedStreet() {
  const auto marked = [](const std::string& ours, const std::string& theirs) {
    return "<<<<<<< ours\n" + ours + "=======\n" + theirs + ">>>>>>> theirs\n";
  };
  return disputedStreet(marked(kOurLampPlace, kTheirLampPlace), marked(kOurCrate, ""));
}

class ConflictsTest : public EditorTest {
 protected:
  QTreeWidget& list() const { return *find<QTreeWidget>("conflicts"); }
  void clickCell(int row, int column) const {
    click(list().viewport(), list().visualRect(list().model()->index(row, column)).center());
  }
  std::string cell(int row, int column) const { return list().topLevelItem(row)->text(column).toStdString(); }
  bool stripShows() const { return window->findChild<QWidget*>("conflictsStrip")->isVisible(); }
  /// Leaves what a killed editor would, once its recovery file holds this text, and restores that.
  void crashAndRestore(const std::string& awaited) {
    const QDir records(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/unsaved");
    const auto record = [&] { return records.filePath(records.entryList({"*.json"}).value(0)); };
    ASSERT_TRUE(eventually([&] {
      return diskFiles()->read(record().toStdString()).value_or("").find(awaited) != std::string::npos;
    }));
    QFile::copy(record(), records.filePath("left.json"));
    reopen();
    willAnswer("Restore");
    window->tabs().offerRecovery();
  }
  /// Our lamp1 is at -9, and the one on disk at -1.5, which is the side on show.
  void seeTheirSideOfAChangeOnDisk() {
    open(disputedStreet(kOurLampPlace, kOurCrate));
    ASSERT_TRUE(stage().edit("Move", {Edit::set("lamp1", "position.0", -9)}));
    willAnswer("See Both");
    writeStreet(disputedStreet(kTheirLampPlace, kOurCrate));
    ASSERT_TRUE(eventually([&] { return stripShows(); }));
    click(find("showTheirs"));
    ASSERT_EQ(positionOf("lamp1").x, -1.5);
  }
  void writeStreet(const std::string& bytes) const {
    must(writeFile(folder.path("street.scene.json"), bytes));
  }
};

TEST_F(ConflictsTest, AMarkedSceneOpensAndEachConflictIsSeenBothWaysAndSettled) {
  open(markedStreet());
  EXPECT_EQ(text(), disputedStreet(kOurLampPlace, kOurCrate));
  ASSERT_EQ(list().topLevelItemCount(), 2);
  EXPECT_EQ(cell(0, 0), "lamp1 position");
  EXPECT_EQ(cell(1, 2), "○ no crate");
  EXPECT_EQ(stage().display.marks.at(node("crate")), Mark::Conflict);
  EXPECT_TRUE(hasErrors(stage().problems()));

  click(find("showTheirs"));
  EXPECT_EQ(positionOf("lamp1").x, -1.5);
  EXPECT_THAT(selection(), ElementsAre("lamp1"));
  click(find("settle"));
  EXPECT_THAT(selection(), ElementsAre("crate"));
  clickCell(1, 2);
  EXPECT_FALSE(world().find("crate"));
  click(find("showOurs"));
  click(find("settle"));
  EXPECT_TRUE(stage().display.marks.empty());
  EXPECT_FALSE(hasErrors(stage().problems()));
  EXPECT_EQ(folder.read("street.scene.json"), markedStreet());

  press("Ctrl+S");
  EXPECT_EQ(folder.read("street.scene.json"), disputedStreet(kTheirLampPlace, kOurCrate));
  EXPECT_FALSE(stripShows());
}

TEST_F(ConflictsTest, WhatWasSettledBeforeACrashStaysSettled) {
  open(markedStreet());
  click(find("showTheirs"));
  click(find("settle"));
  crashAndRestore(R"(["theirs", null])");
  EXPECT_EQ(positionOf("lamp1").x, -1.5);
  EXPECT_TRUE(eventually([&] { return cell(0, 3) == "settled"; }));
  EXPECT_EQ(cell(1, 3), "open");
}

TEST_F(ConflictsTest, OurUnsavedSideOutlivesACrashWhileTheirsIsShown) {
  seeTheirSideOfAChangeOnDisk();
  crashAndRestore("\"conflicts\"");
  EXPECT_EQ(positionOf("lamp1").x, -9);
  EXPECT_EQ(cell(0, 3), "open");
  click(find("showTheirs"));
  EXPECT_EQ(positionOf("lamp1").x, -1.5);
}

TEST_F(ConflictsTest, OurUnsavedSideOutlivesMarkersThatArriveWhileTheirsIsShown) {
  seeTheirSideOfAChangeOnDisk();
  writeStreet(disputedStreet(kTheirLampPlace,
                             std::string("<<<<<<< ours\n") + kOurCrate + "=======\n>>>>>>> theirs\n"));
  ASSERT_TRUE(eventually([&] { return stage().conflicts()->source() == OpenConflicts::Source::Markers; }));
  EXPECT_EQ(positionOf("lamp1").x, -9);
}

TEST_F(ConflictsTest, UndoRestoresEveryByteAndOpensTheConflictsAgain) {
  open(markedStreet());
  click(find("restTheirs"));
  EXPECT_EQ(text(), disputedStreet(kTheirLampPlace, ""));
  EXPECT_EQ(steps(), 1U);
  EXPECT_EQ(cell(1, 3), "settled");
  press("Ctrl+Z");
  EXPECT_EQ(text(), disputedStreet(kOurLampPlace, kOurCrate));
  EXPECT_TRUE(eventually([&] { return cell(1, 3) == "open"; }));
}

TEST_F(ConflictsTest, OtherEditsStayWhileSidesAreTried) {
  open(markedStreet());
  ASSERT_TRUE(
      stage().edit("Move", {Edit::set("lamp2", "position.2", 4), Edit::set("lamp1", "position.0", -9)}));
  EXPECT_TRUE(eventually([&] { return cell(0, 3) == "edited"; }));
  clickCell(1, 2);
  EXPECT_FALSE(world().find("crate"));
  EXPECT_EQ(positionOf("lamp1").x, -9);
  clickCell(0, 2);
  EXPECT_EQ(positionOf("lamp1").x, -1.5);
  EXPECT_EQ(positionOf("lamp2").z, 4);
}

TEST_F(ConflictsTest, ASaveAsksWhileAConflictIsOpenAndClosingAnUntouchedSceneDoesNot) {
  open(markedStreet());
  willAnswer("Cancel");
  press("Ctrl+S");
  EXPECT_THAT(asked.at(0), HasSubstr("not settled"));
  press("Ctrl+W");
  EXPECT_EQ(asked.size(), 1U);
  EXPECT_FALSE(stripShows());
  EXPECT_EQ(folder.read("street.scene.json"), markedStreet());
}

TEST_F(ConflictsTest, ARefactoringDoesNotWriteOverAnOpenConflict) {
  open(markedStreet());
  clickRow("lamp2");
  willAnswer(qt(folder.path("post")));
  willAnswer("Close");
  command("Extract as Prefab");
  EXPECT_THAT(asked.back(), HasSubstr("settle them first"));
  EXPECT_EQ(folder.read("street.scene.json"), markedStreet());
}

TEST_F(ConflictsTest, MarkersThatArriveInAnOpenSceneKeepItsUnsavedEdits) {
  open(disputedStreet(kOurLampPlace, kOurCrate));
  ASSERT_TRUE(stage().edit("Move", {Edit::set("lamp2", "position.2", 4)}));
  writeStreet(markedStreet());
  ASSERT_TRUE(eventually([&] { return stripShows(); }));
  click(find("restTheirs"));
  press("Ctrl+S");
  reopen();
  EXPECT_EQ(positionOf("lamp1").x, -1.5);
  EXPECT_EQ(positionOf("lamp2").z, 4);
}

TEST_F(ConflictsTest, AMergeThatStartsAndIsAbortedIsFollowedWithoutAQuestion) {
  open();
  writeStreet(markedStreet());
  ASSERT_TRUE(eventually([&] { return stripShows(); }));
  EXPECT_EQ(stage().problems().size(), 2U);
  writeStreet(kStreet);
  ASSERT_TRUE(eventually([&] { return !stripShows(); }));
  EXPECT_EQ(text(), kStreet);
  EXPECT_EQ(window->tabs().title(), "street.scene.json");
}

TEST_F(ConflictsTest, SavingASceneDoesNotSettleItsPrefabInSilence) {
  open();
  const std::string marked =
      "{\"nodes\": {\n<<<<<<< HEAD\n\"bulb\": {}\n=======\n\"globe\": {}\n>>>>>>> topic\n}}\n";
  must(writeFile(folder.path("lamp.scene.json"), marked));
  must(window->tabs().open(folder.path("lamp.scene.json")));
  click(find("showTheirs"));
  window->tabs().setCurrentIndex(0);
  EXPECT_TRUE(world().find("lamp1/globe"));
  willAnswer("Cancel");
  press("Ctrl+S");
  willAnswer("Discard");
  ASSERT_TRUE(window->tabs().closeTab(1));
  willAnswer("Cancel");
  press("Ctrl+S");
  EXPECT_EQ(folder.read("lamp.scene.json"), marked);
}

TEST_F(ConflictsTest, AConflictWithTheDiskCanBeSeenBothWays) {
  open();
  ASSERT_TRUE(
      stage().edit("Move", {Edit::set("lamp1", "position.0", -5), Edit::set("lamp2", "position.0", 5)}));
  willAnswer("See Both");
  writeStreet(qt(kStreet).replace("[-3,", "[-6,").replace("[3,", "[6,").replace("0.50", "2").toStdString());
  ASSERT_TRUE(eventually([&] { return stripShows(); }));
  EXPECT_EQ(positionOf("crate").y, 2);
  clickCell(1, 2);
  click(find("settle"));
  click(find("restOurs"));
  press("Ctrl+S");
  reopen();
  EXPECT_EQ(positionOf("lamp1").x, -5);
  EXPECT_EQ(positionOf("lamp2").x, 6);
}

TEST_F(ConflictsTest, ASideThatRemovesAnEditedNodeIsRefused) {
  open(markedStreet());
  ASSERT_TRUE(stage().edit("Scale", {Edit::set("crate", "scale", 2)}));
  const std::string edited = text();
  clickCell(1, 2);
  EXPECT_THAT(notice(), HasSubstr("your edits to crate"));
  EXPECT_EQ(text(), edited);
  click(find("restTheirs"));
  EXPECT_EQ(text(), edited);
  EXPECT_EQ(stage().conflicts()->unsettled(), 2U);
}

TEST_F(ConflictsTest, ASideIsRefusedForANodeThatWasRenamedOrGrouped) {
  open(markedStreet());
  const auto expectRefusal = [&] {
    const std::string edited = text();
    ASSERT_NE(edited, disputedStreet(kOurLampPlace, kOurCrate));
    clickCell(0, 2);
    EXPECT_THAT(notice(), HasSubstr("lamp1 has been renamed, removed or given another parent"));
    click(find("restTheirs"));
    EXPECT_EQ(text(), edited);
    EXPECT_EQ(stage().conflicts()->unsettled(), 2U);
  };
  ASSERT_TRUE(stage().edit("Rename", {Edit::rename("lamp1", "post")}));
  expectRefusal();
  press("Ctrl+Z");
  clickRow("lamp1");
  press("Ctrl+G");
  expectRefusal();
}

TEST_F(ConflictsTest, ARenamedNodeThatOneSideRemovesIsOnNeitherSide) {
  open(markedStreet());
  ASSERT_TRUE(stage().edit("Rename", {Edit::rename("crate", "chest")}));
  const std::string edited = text();
  EXPECT_FALSE(stage().conflicts()->shown(1));
  clickCell(1, 1);
  click(find("restTheirs"));
  EXPECT_EQ(text(), edited);
}

TEST_F(ConflictsTest, AChangeOnDiskLeavesSettledConflictsSettled) {
  open(markedStreet());
  click(find("showTheirs"));
  click(find("settle"));
  writeStreet(qt(markedStreet()).replace("[3,", "[6,").toStdString());
  ASSERT_TRUE(eventually([&] { return positionOf("lamp2").x == 6; }));
  EXPECT_EQ(stage().conflicts()->unsettled(), 1U);
  click(find("restOurs"));
  EXPECT_EQ(positionOf("lamp1").x, -1.5);
}

TEST_F(ConflictsTest, AnOpenConflictWithTheDiskIsUnsavedWhicheverSideShows) {
  open();
  ASSERT_TRUE(stage().edit("Move", {Edit::set("lamp1", "position.0", 7)}));
  willAnswer("See Both");
  writeStreet(qt(kStreet).replace("[-3,", "[-4,").toStdString());
  ASSERT_TRUE(eventually([&] { return stripShows(); }));
  click(find("showTheirs"));
  writeStreet(qt(kStreet).replace("[-3,", "[-4,").replace("0.50", "2").toStdString());
  ASSERT_TRUE(eventually([&] { return positionOf("crate").y == 2; }));
  EXPECT_EQ(window->tabs().title(), "street.scene.json •");
  willAnswer("Cancel");
  press("Ctrl+W");
  ASSERT_EQ(asked.size(), 2U);

  // A third value from the disk is not one that the user typed.
  writeStreet(qt(kStreet).replace("[-3,", "[-5,").replace("0.50", "2").toStdString());
  ASSERT_TRUE(eventually([&] { return positionOf("lamp1").x == -5; }));
  click(find("restOurs"));
  EXPECT_EQ(stage().conflicts()->unsettled(), 1U);
  click(find("showOurs"));
  EXPECT_EQ(positionOf("lamp1").x, 7);
  EXPECT_EQ(positionOf("crate").y, 2);
}

TEST_F(ConflictsTest, SettlingTheRestKeepsATypedValue) {
  open(markedStreet());
  ASSERT_TRUE(stage().edit("Move", {Edit::set("lamp1", "position.0", -9)}));
  click(find("restTheirs"));
  EXPECT_EQ(positionOf("lamp1").x, -9);
  EXPECT_FALSE(world().find("crate"));
  EXPECT_EQ(stage().conflicts()->unsettled(), 0U);
}

TEST_F(ConflictsTest, AnAbortedMergeLeavesJustTheUsersOwnEdits) {
  open(qt(markedStreet()).replace("[3,", "[6,").toStdString());
  click(find("showTheirs"));
  ASSERT_TRUE(stage().edit("Duplicate", {Edit::duplicate("lamp2", "lamp3")}));
  writeStreet(disputedStreet(kOurLampPlace, kOurCrate));
  ASSERT_TRUE(eventually([&] { return !stripShows(); }));
  EXPECT_EQ(window->tabs().title(), "street.scene.json •");
  press("Ctrl+S");
  reopen();
  EXPECT_EQ(positionOf("lamp1").x, -3);
  EXPECT_EQ(positionOf("lamp2").x, 3);
  EXPECT_EQ(positionOf("lamp3").x, 6);
}

TEST_F(ConflictsTest, AHalfWrittenFileIsWaitedOutAndThenMerged) {
  open();
  ASSERT_TRUE(stage().edit("Move", {Edit::set("lamp2", "position.2", 4)}));
  writeStreet("{ half written");
  ASSERT_TRUE(eventually([&] { return notice().find("does not load") != std::string::npos; }));
  willAnswer("Later");
  press("Ctrl+S");
  EXPECT_EQ(folder.read("street.scene.json"), "{ half written");
  writeStreet(qt(kStreet).replace("0.50", "2").toStdString());
  ASSERT_TRUE(eventually([&] { return positionOf("crate").y == 2; }));
  EXPECT_EQ(positionOf("lamp2").z, 4);
}

}  // namespace
}  // namespace diorama::editor
