/// Saves, changes on disk, and undo steps, as clients see them.
#include <filesystem>

#include "bridge/bridge_test.hpp"
#include "bridge/commands/gesture.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string sceneWithScales(int a, int b) {
  return fmt::format("{{\"nodes\": {{\n  \"a\": {{\"scale\": {}}},\n  \"b\": {{\"scale\": {}}}\n}}}}\n", a,
                     b);
}

class BridgeSaving : public Bridge {
 protected:
  void SetUp() override {
    Bridge::SetUp();
    writeOnDisk(sceneWithScales(1, 1));
    must(game.workspace().reload(scene.path()));
  }

  void writeOnDisk(const std::string& text) { folder.write("main.scene.json", text); }
  std::string onDisk() { return folder.read("main.scene.json"); }
  void setScale(const char* address, int scale, const std::string& merge = "") {
    ASSERT_EQ(
        errorOf(fmt::format(
            R"("type": "edit", "merge": "{}", "edit": {{"op": "set", "address": "{}", "field": "scale", "value": {}}})",
            merge, address, scale)),
        "");
  }
  void undoAsClient() { ASSERT_EQ(errorOf(R"("type": "edit", "edit": {"op": "undo"})"), ""); }
  /// These two give the reply's error, which is null after a success.
  Value save() { return ask(R"("type": "save")")["error"]; }
  Value saveKeeping(const char* side, const Value& refusal) {
    return ask(fmt::format(R"("type": "save", "keep": "{}", "conflict": {})", side,
                           refusal["conflict"]["id"].text()))["error"];
  }

  Value files() {
    subscribe(99, "files");
    return json(changes.back())[std::size_t{0}]["value"];
  }
  /// Runs frames until one list of the `files` subscription has this length.
  Value awaitFiles(const char* list, std::size_t length) {
    for (int tries = 0; tries < 5000; ++tries) {
      if (Value state = files(); state[list].size() == length) return state[list];
    }
    throw std::runtime_error(files().text());
  }
};

TEST_F(BridgeSaving, FileIsListedAsUnsavedUntilItIsSaved) {
  EXPECT_EQ(files().text(), R"({"unsaved": [], "changedOnDisk": [], "problems": []})");
  setScale("a", 2);
  EXPECT_THAT(changes, ElementsAre(HasSubstr("main.scene.json")));
  EXPECT_EQ(save(), Value());
  EXPECT_EQ(onDisk(), sceneWithScales(2, 1));
  EXPECT_THAT(files()["unsaved"].items(), IsEmpty());
}

TEST_F(BridgeSaving, SaveMergesAChangeOnDiskAndUndoThenLeavesThatChange) {
  setScale("a", 2);
  writeOnDisk(sceneWithScales(1, 3));
  awaitFiles("changedOnDisk", 1);
  EXPECT_EQ(save(), Value());
  EXPECT_EQ(onDisk(), sceneWithScales(2, 3));
  EXPECT_THAT(files()["changedOnDisk"].items(), IsEmpty());
  undoAsClient();
  EXPECT_EQ(scene.text(), sceneWithScales(1, 3));
}

TEST_F(BridgeSaving, EachMergeStartsFromTheLastSave) {
  for (int scale = 2; scale < 5; ++scale) {
    setScale("a", scale);
    writeOnDisk(sceneWithScales(scale - 1, 10 * scale));
    EXPECT_EQ(save(), Value());
    EXPECT_EQ(onDisk(), sceneWithScales(scale, 10 * scale));
  }
}

TEST_F(BridgeSaving, EditsOfTheHostAreMergedToo) {
  edit(Edit::set("a", "scale", 2));
  writeOnDisk(sceneWithScales(1, 3));
  EXPECT_EQ(save(), Value());
  EXPECT_EQ(onDisk(), sceneWithScales(2, 3));
}

TEST_F(BridgeSaving, ConflictChangesNothingAndEitherChoiceKeepsTheRestOfBothSides) {
  setScale("a", 2);
  writeOnDisk(sceneWithScales(5, 3));
  Value refusal = save();
  EXPECT_EQ(refusal["code"], Value("changed-on-disk"));
  EXPECT_THAT(refusal["conflict"]["places"].text(), HasSubstr(R"("base": 1, "ours": 2, "theirs": 5)"));
  EXPECT_EQ(onDisk(), sceneWithScales(5, 3));
  EXPECT_EQ(scene.text(), sceneWithScales(2, 1));
  EXPECT_EQ(saveKeeping("ours", refusal), Value());
  EXPECT_EQ(onDisk(), sceneWithScales(2, 3));

  setScale("a", 7);
  setScale("b", 8);
  writeOnDisk(sceneWithScales(6, 3));
  refusal = save();
  EXPECT_EQ(saveKeeping("both", refusal)["code"], Value("bad-message"));
  EXPECT_EQ(saveKeeping("theirs", refusal), Value());
  EXPECT_EQ(onDisk(), sceneWithScales(6, 8));
}

TEST_F(BridgeSaving, ChoiceIsRefusedOnceEitherSideHasChangedAgain) {
  setScale("a", 2);
  writeOnDisk(sceneWithScales(5, 1));
  const Value first = save();
  writeOnDisk(sceneWithScales(6, 1));
  const Value second = saveKeeping("ours", first);
  EXPECT_THAT(second["conflict"]["places"].text(), HasSubstr(R"("theirs": 6)"));
  EXPECT_EQ(onDisk(), sceneWithScales(6, 1));
  setScale("a", 3);
  EXPECT_THAT(saveKeeping("theirs", second)["conflict"]["places"].text(), HasSubstr(R"("ours": 3)"));
  EXPECT_EQ(scene.text(), sceneWithScales(3, 1));
}

TEST_F(BridgeSaving, ChangeOnDiskDuringTheMergeIsMergedAsWell) {
  setScale("a", 2);
  writeOnDisk(sceneWithScales(1, 3));
  bool written = false;
  const Subscription meanwhile = game.workspace().onChange([&] {
    if (!std::exchange(written, true)) writeOnDisk(sceneWithScales(1, 4));
  });
  EXPECT_EQ(save(), Value());
  EXPECT_EQ(onDisk(), sceneWithScales(2, 4));
}

TEST_F(BridgeSaving, PrefabThatOnlyTheEditsUseKeepsItsOwnEditsThroughAMerge) {
  folder.write("p.scene.json", sceneWithScales(1, 1));
  ask(R"("type": "edit", "edit": {"op": "add", "key": "c", "node": {"prefab": "p.scene.json"}})");
  ask(R"("type": "edit", "edit": {"op": "set", "file": "p.scene.json", "address": "a", "field": "scale", "value": 2})");
  writeOnDisk(sceneWithScales(3, 1));
  folder.write("p.scene.json", sceneWithScales(1, 4));
  EXPECT_EQ(save(), Value());
  EXPECT_EQ(folder.read("p.scene.json"), sceneWithScales(2, 4));
  EXPECT_THAT(onDisk(), testing::AllOf(HasSubstr(R"("scale": 3)"), HasSubstr("p.scene.json")));
}

TEST_F(BridgeSaving, BrokenFileIsReplacedOnlyByChoice) {
  setScale("a", 2);
  writeOnDisk("{\n<<<<<<< HEAD\n");
  awaitFiles("changedOnDisk", 1);
  EXPECT_THAT(files()["problems"].items(), testing::Not(IsEmpty()));
  const Value refusal = save();
  EXPECT_THAT(refusal["conflict"]["places"].text(), HasSubstr(R"("conflict": "file")"));
  EXPECT_NE(saveKeeping("theirs", refusal), Value());
  EXPECT_EQ(onDisk(), "{\n<<<<<<< HEAD\n");
  EXPECT_EQ(saveKeeping("ours", refusal), Value());
  EXPECT_EQ(onDisk(), sceneWithScales(2, 1));
  EXPECT_THAT(files()["problems"].items(), IsEmpty());
}

TEST_F(BridgeSaving, EditsMadeWhileTheFileWasBrokenMergeOnceItIsMended) {
  writeOnDisk("{");
  setScale("a", 2);
  writeOnDisk(sceneWithScales(1, 3));
  EXPECT_EQ(save(), Value());
  EXPECT_EQ(onDisk(), sceneWithScales(2, 3));
}

TEST_F(BridgeSaving, DiskIsFollowedAndABrokenFileIsListedUntilItIsMended) {
  writeOnDisk("{\n\"nodes\": 4}");
  EXPECT_EQ(awaitFiles("problems", 1)[std::size_t{0}]["line"], Value(2));
  EXPECT_THAT(logged, ElementsAre(HasSubstr("main.scene.json:2")));
  writeOnDisk(sceneWithScales(1, 1));
  awaitFiles("problems", 0);
}

TEST_F(BridgeSaving, ChangeOnDiskArrivesOnceTheEditsThatHeldItUpAreUndone) {
  setScale("a", 2);
  writeOnDisk(sceneWithScales(1, 3));
  awaitFiles("changedOnDisk", 1);
  undoAsClient();
  awaitFiles("changedOnDisk", 0);
  EXPECT_EQ(scene.text(), sceneWithScales(1, 3));
}

TEST_F(BridgeSaving, UnsavedCopyHoldsBothSidesAndReplacesNoFile) {
  EXPECT_THAT(server->writeUnsavedCopies(), IsEmpty());
  setScale("a", 2);
  writeOnDisk(sceneWithScales(1, 3));
  folder.write("main.scene.json.unsaved", "an earlier run's");
  EXPECT_THAT(server->writeUnsavedCopies().at(0).message, HasSubstr("main.scene.json.unsaved2"));
  EXPECT_EQ(folder.read("main.scene.json.unsaved2"), sceneWithScales(2, 3));
  EXPECT_EQ(folder.read("main.scene.json.unsaved"), "an earlier run's");
  EXPECT_EQ(onDisk(), sceneWithScales(1, 3));
}

TEST_F(BridgeSaving, UnsavedCopyOfAConflictHoldsTheEditsAndSaysWhatItLacks) {
  setScale("a", 2);
  writeOnDisk(sceneWithScales(5, 1));
  EXPECT_THAT(server->writeUnsavedCopies().at(0).message, HasSubstr("conflicts (a scale"));
  EXPECT_EQ(folder.read("main.scene.json.unsaved"), sceneWithScales(2, 1));
  EXPECT_EQ(onDisk(), sceneWithScales(5, 1));
}

TEST_F(BridgeSaving, MovedSceneIsListedAndItsEditsAreSavedOnceItIsBack) {
  setScale("a", 2);
  folder.write("diorama.project.json", R"({"moved": {"main.scene.json": "city.scene.json"}})");
  std::filesystem::rename(folder.path("main.scene.json"), folder.path("city.scene.json"));
  EXPECT_THAT(awaitFiles("problems", 1)[std::size_t{0}]["message"].asString(), HasSubstr("city.scene.json"));
  EXPECT_THAT(save()["message"].asString(), HasSubstr("move it back"));
  EXPECT_THAT(server->writeUnsavedCopies().at(0).message, HasSubstr("city.scene.json"));
  std::filesystem::rename(folder.path("city.scene.json"), folder.path("main.scene.json"));
  EXPECT_EQ(save(), Value());
  EXPECT_EQ(onDisk(), sceneWithScales(2, 1));
  awaitFiles("problems", 0);
}

TEST_F(BridgeSaving, EditsJoinInOneUndoStepOnlyWithinOneClient) {
  setScale("a", 2, "drag");
  const auto first = std::exchange(client, join());
  setScale("a", 3, "drag");
  setScale("a", 4, "drag");
  undoAsClient();
  EXPECT_EQ(scene.text(), sceneWithScales(2, 1));
}

TEST(BridgeGesture, EndsAtALongPauseOrAnotherText) {
  bridge::Gesture gesture;
  const auto keyAt = [&](const char* text, int second) {
    return gesture.keyFor(text, bridge::Gesture::Clock::time_point(std::chrono::seconds(second)));
  };
  const std::string drag = keyAt("drag", 0);
  EXPECT_EQ(keyAt("drag", 8), drag);
  EXPECT_EQ(keyAt("drag", 16), drag);
  const std::string later = keyAt("drag", 27);
  EXPECT_NE(later, drag);
  EXPECT_EQ(keyAt("", 27), "");
  EXPECT_NE(keyAt("drag", 27), later);
}

}  // namespace
}  // namespace diorama::test
