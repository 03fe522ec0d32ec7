/// Undo and redo keep what another tab, another program or a save did later.
#include <diorama/merge.hpp>
#include <diorama/refactor.hpp>
#include <filesystem>
#include <random>
#include <set>

#include "edit/edit_fixture.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// A second tab of an editor, or with no link another program.
struct Tab {
  Tab(const std::string& path, Workspace* link) {
    if (link != nullptr) workspace.link(*link);
    scene = must(workspace.open(path));
  }

  World world;
  Workspace workspace{world};
  Scene scene;
};

class Undo : public StreetTest {
 protected:
  std::unique_ptr<Tab> openTab(const std::string& name) {
    return std::make_unique<Tab>(folder.path(name), &workspace);
  }
  /// As a command would, and then the workspace looks at the disk.
  void editOnDisk(const std::string& name, const Edit& edit) {
    const Tab other(folder.path(name), nullptr);
    must(other.scene.edit(edit));
    must(other.scene.save());
    workspace.refresh();
  }
  Value onDisk(const std::string& name) const { return json(folder.read(name))["nodes"]; }
  bool exists(const std::string& name) const { return std::filesystem::exists(folder.path(name)); }
  void extractRoute() { must(extractPrefab(scene, "route", folder.path("route.scene.json"))); }
  void writeTown() {
    folder.write(
        "town.scene.json",
        R"({"nodes": {"s": {"prefab": "street.scene.json", "overrides": {"corner": {"scale": 2}}}}})");
  }
};

TEST_F(Undo, KeepsWhatTheDiskChangedOnTheSameLine) {
  apply(Edit::set("lamp1", "scale", 2));
  must(scene.save());
  editOnDisk("street.scene.json", Edit::set("lamp1", "visible", false));
  editOnDisk("street.scene.json", Edit::add("bench", json("{}")));
  const NodeId bench = scene.find("bench");
  EXPECT_THAT(workspace.history(), ElementsAre("Set scale of lamp1"));
  must(workspace.undo());
  EXPECT_EQ(written("lamp1"),
            json(R"({"prefab": "lamp.scene.json", "position": [2.5, 0, 0], "visible": false})"));
  EXPECT_EQ(world.address(bench), "bench");
  EXPECT_THAT(workspace.unsaved(), ElementsAre(scene.path()));
  must(workspace.redo());
  EXPECT_EQ(written("lamp1"), onDisk("street.scene.json")["lamp1"]);
}

TEST_F(Undo, LeavesAFieldThatWasSetAgainAndRefusesToDeleteANodeThatWasEdited) {
  const auto tab = openTab("street.scene.json");
  apply(Edit::add("bench", json("{}")));
  apply(Edit::set("lamp1", "scale", 2));
  must(tab->scene.edit(Edit::set("lamp1", "scale", 3)));
  must(tab->scene.edit(Edit::set("bench", "scale", 4)));
  must(workspace.undo());
  EXPECT_EQ(written("lamp1")["scale"], Value(3));
  const std::string text = scene.text();
  EXPECT_EQ(codeOf(workspace.undo()), "later-work");
  EXPECT_EQ(scene.text(), text);
  must(tab->workspace.undo());
  must(workspace.undo());
  EXPECT_FALSE(tab->scene.find("bench"));
}

TEST_F(Undo, CancellingADragKeepsWhatAnotherTabDidDuringIt) {
  const auto tab = openTab("street.scene.json");
  workspace.begin("Drag");
  apply(Edit::set("lamp1", "scale", 2));
  must(tab->scene.edit(Edit::set("lamp2", "scale", 7)));
  apply(Edit::set("lamp1", "scale", 3));
  workspace.cancel();
  EXPECT_TRUE(written("lamp1")["scale"].isNull());
  EXPECT_EQ(written("lamp2")["scale"], Value(7));
}

TEST_F(Undo, OfAReloadBringsTheEditsBackButNotTheRightToOverwrite) {
  apply(Edit::remove("lamp1"));
  editOnDisk("street.scene.json", Edit::set("lamp2", "scale", 7));
  must(workspace.reload(scene.path()));
  must(workspace.undo());
  EXPECT_EQ(codeOf(scene.save()), "changed-on-disk");
  EXPECT_EQ(must(workspace.savedText(scene.path())), kStreetText);
  must(workspace.redo());
  EXPECT_THAT(workspace.unsaved(), IsEmpty());
  apply(Edit::remove("route"));
  must(scene.save());
}

TEST_F(Undo, KeepsWhatWasMergedInFromTheDisk) {
  apply(Edit::set("lamp1", "scale", 2));
  apply(Edit::set("route", "scale", 2));
  const auto tab = openTab("street.scene.json");
  editOnDisk("street.scene.json", Edit::set("lamp2", "scale", 7));
  editOnDisk("street.scene.json", Edit::set("lamp1", "scale", 8));
  const std::string ours = scene.text();
  EXPECT_EQ(must(mergeWithDisk(tab->workspace, scene.path())).at(0).address, "lamp1");
  EXPECT_EQ(scene.text(), ours);
  must(mergeWithDisk(tab->workspace, scene.path(), OnConflict::TakeOurs));
  must(workspace.undo());
  must(scene.save());
  const Value nodes = onDisk("street.scene.json");
  EXPECT_EQ(nodes["lamp1"]["scale"], Value(2));
  EXPECT_EQ(nodes["lamp2"]["scale"], Value(7));
  EXPECT_TRUE(nodes["route"]["scale"].isNull());
}

TEST_F(Undo, OfExtractDeletesAPrefabThatNobodyTouched) {
  extractRoute();
  const std::string prefab = folder.read("route.scene.json");
  must(workspace.undo());
  EXPECT_FALSE(exists("route.scene.json"));
  EXPECT_EQ(folder.read("street.scene.json"), kStreetText);
  must(workspace.redo());
  EXPECT_EQ(folder.read("route.scene.json"), prefab);
  EXPECT_EQ(where("route/corner"), Vec3(5, 0, 10));
}

TEST_F(Undo, OfExtractKeepsAPrefabThatWasEditedAndRedoUsesIt) {
  extractRoute();
  {
    const auto tab = openTab("route.scene.json");
    must(tab->scene.edit(Edit::set("corner", "position", Vec3(9, 0, 0))));
    must(tab->scene.save());
  }
  must(workspace.undo());
  EXPECT_EQ(scene.text(), kStreetText);
  EXPECT_EQ(onDisk("route.scene.json")["corner"]["position"], json("[9, 0, 0]"));
  must(workspace.redo());
  EXPECT_EQ(where("route/corner"), Vec3(9, 0, 10));
}

TEST_F(Undo, OfExtractKeepsAPrefabThatAnotherSceneHasBegunToUse) {
  extractRoute();
  folder.write("park.scene.json", R"({"nodes": {"path": {"prefab": "route.scene.json"}}})");
  must(workspace.undo());
  EXPECT_TRUE(exists("route.scene.json"));
  EXPECT_EQ(folder.read("street.scene.json"), kStreetText);
}

TEST_F(Undo, OfApplyKeepsTheEditsOfThePrefabsTab) {
  must(applyOverride(scene, "lamp2/arm", "position"));
  const auto tab = openTab("lamp.scene.json");
  must(tab->scene.edit(Edit::set("arm", "scale", 3)));
  must(workspace.undo());
  EXPECT_EQ(scene.text(), kStreetText);
  const Transform arm = tab->world.transform(tab->scene.find("arm"));
  EXPECT_EQ(arm.position, Vec3(0, 2, 0));
  EXPECT_EQ(arm.scale, Vec3(3));
  EXPECT_EQ(folder.read("lamp.scene.json"), kLampText);
  EXPECT_THAT(tab->workspace.unsaved(), ElementsAre(tab->scene.path()));
  must(tab->scene.save());
}

TEST_F(Undo, PastASaveLeavesTheDiskAloneAndTheSceneUnsaved) {
  extractRoute();
  apply(Edit::set("lamp1", "scale", 2));
  apply(Edit::set("route/corner", "scale", 2));
  must(scene.save());
  const std::string saved = scene.text();
  must(workspace.goTo(0));
  EXPECT_EQ(scene.text(), kStreetText);
  EXPECT_EQ(folder.read("street.scene.json"), saved);
  EXPECT_TRUE(exists("route.scene.json"));
  EXPECT_THAT(workspace.unsaved(), ElementsAre(scene.path()));
  must(workspace.goTo(3));
  EXPECT_THAT(workspace.unsaved(), IsEmpty());
}

TEST_F(Undo, OfARenameThatReachedClosedFilesTakesOnlyTheRenameOffTheDisk) {
  writeTown();
  must(renameNode(scene, "corner", "bend"));
  apply(Edit::set("lamp1", "scale", 2));
  must(scene.save());
  editOnDisk("town.scene.json", Edit::set("s", "scale", 5));
  must(workspace.goTo(0));
  EXPECT_EQ(scene.text(), kStreetText);
  EXPECT_THAT(workspace.unsaved(), ElementsAre(scene.path()));
  EXPECT_EQ(onDisk("street.scene.json")["lamp1"]["scale"], Value(2));
  EXPECT_THAT(folder.read("street.scene.json"), Not(HasSubstr("bend")));
  EXPECT_EQ(onDisk("town.scene.json")["s"],
            json(R"({"prefab": "street.scene.json", "overrides": {"corner": {"scale": 2}}, "scale": 5})"));
}

TEST_F(Undo, ARefactoringReachesATabWithUnsavedEditsAndSoDoesItsUndo) {
  writeTown();
  const auto tab = openTab("town.scene.json");
  must(tab->scene.edit(Edit::set("s/corner", "visible", false)));
  must(renameNode(scene, "corner", "bend"));
  EXPECT_THAT(tab->scene.text(), Not(HasSubstr("corner")));
  EXPECT_THAT(tab->workspace.unsaved(), IsEmpty());
  must(tab->scene.edit(Edit::set("s", "scale", 5)));
  must(workspace.undo());
  must(tab->scene.save());
  EXPECT_EQ(onDisk("town.scene.json")["s"], json(R"({"prefab": "street.scene.json",
      "overrides": {"corner": {"scale": 2, "visible": false}}, "scale": 5})"));
}

TEST_F(Undo, OfARenameOrAMoveIsRefusedWhileLaterWorkReliesOnIt) {
  must(moveFile(workspace, folder.path("lamp.scene.json"), folder.path("props/")));
  must(renameNode(scene, "corner", "bend"));
  const auto expectRefusedWhile = [&](const std::string& node) {
    const std::string later = folder.write("later.scene.json", "{\"nodes\": {\n\"a\": " + node + "}}");
    const Result<> refused = workspace.undo();
    ASSERT_EQ(codeOf(refused), "later-work");
    EXPECT_EQ(refused.error().first().where.file, later);
    EXPECT_EQ(refused.error().first().where.line, 2);
    std::filesystem::remove(later);
    must(workspace.undo());
  };
  expectRefusedWhile(R"({"prefab": "street.scene.json", "overrides": {"bend": {"scale": 2}}})");
  expectRefusedWhile(R"({"prefab": "props/lamp.scene.json"})");
  EXPECT_EQ(folder.read("street.scene.json"), kStreetText);
}

TEST_F(Undo, ASaveDoesNotBringBackAFileThatAnotherProgramMoved) {
  apply(Edit::remove("lamp1"));
  World otherWorld;
  Workspace other(otherWorld);
  must(moveFile(other, scene.path(), folder.path("levels/")));
  const Result<> refused = scene.save();
  ASSERT_EQ(codeOf(refused), "changed-on-disk");
  EXPECT_THAT(refused.error().text(), HasSubstr("levels/street.scene.json"));
  EXPECT_FALSE(exists("street.scene.json"));
}

/// Two tabs and another program leave numbered marks on random nodes, between refactorings and saves.
class UndoProperty {
 public:
  explicit UndoProperty(unsigned seed) : random_(seed) {
    folder_.write("diorama.project.json", "{}");
    folder_.write(
        "town.scene.json",
        R"({"nodes": {"s": {"prefab": "street.scene.json", "overrides": {"lamp1/arm": {"scale": 2}}}}})");
    tabs_[0] = std::make_unique<Tab>(folder_.write("lamp.scene.json", kLampText), nullptr);
    tabs_[1] = std::make_unique<Tab>(folder_.write("street.scene.json", kStreetText), &tabs_[0]->workspace);
  }

  int travelled = 0;
  int refused = 0;

  void act() {
    const std::size_t side = pick(2);
    Tab& tab = *tabs_[side];
    const std::size_t steps = tab.workspace.historyPosition();
    const std::size_t what = pick(14);
    if (what >= 8) return travel(side, what >= 12);
    const std::string name = "mark" + std::to_string(++marks_) + "_";
    if (what < 3) must(tab.scene.edit(mark(tab, name)));
    if (what == 3) must(tab.scene.save({.sync = false}));
    if (what == 4) markOnDisk(name);
    if (what == 5) (void)renameNode(tab.scene, anyNode(tab), "key" + std::to_string(marks_));
    if (what == 6) (void)applyOverride(tab.scene, anyNode(tab));
    if (what == 7)
      (void)extractPrefab(tab.scene, anyNode(tab), folder_.path(std::to_string(marks_) + ".scene.json"));
    if (tab.workspace.historyPosition() == steps) return;
    markOfStep_[side].resize(steps);
    markOfStep_[side].push_back(what < 3 ? name : "");
  }

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }

  std::string anyNode(Tab& tab) {
    std::vector<std::string> all;
    for (const NodeId root : tab.world.roots())
      tab.world.forEach([&](NodeId node) { all.push_back(tab.world.address(node)); }, root);
    return all[pick(all.size())];
  }
  Edit mark(Tab& tab, const std::string& name) {
    return Edit::set(anyNode(tab), "components.Marks." + name, 1);
  }

  void markOnDisk(const std::string& name) {
    const std::array files{"lamp.scene.json", "street.scene.json", "town.scene.json"};
    Tab other(folder_.path(files[pick(3)]), nullptr);
    must(other.scene.edit(mark(other, name)));
    must(other.scene.save({.sync = false}));
    for (const auto& tab : tabs_) {
      for (const std::string& path : tab->workspace.refresh().conflicts)
        must(mergeWithDisk(tab->workspace, path, OnConflict::TakeTheirs));
    }
  }

  /// The text of every scene, as the disk has it or as the tabs show it.
  std::string allText(bool onDisk) const {
    std::string text;
    for (const auto& entry : std::filesystem::directory_iterator(folder_.root())) {
      const Result<std::string> open = tabs_[1]->workspace.text(entry.path());
      text += open && !onDisk ? *open : readText(entry.path());
    }
    return text;
  }
  static std::set<std::string> marksIn(const std::string& text) {
    std::set<std::string> marks;
    for (std::size_t at = text.find("mark"); at != std::string::npos; at = text.find("mark", at + 1))
      marks.insert(text.substr(at, text.find('_', at) + 1 - at));
    return marks;
  }

  void travel(std::size_t side, bool forward) {
    Workspace& workspace = tabs_[side]->workspace;
    if (!(forward ? workspace.canRedo() : workspace.canUndo())) return;
    const std::string own = markOfStep_[side].at(workspace.historyPosition() - (forward ? 0 : 1));
    const std::string disk = allText(true);
    const std::string shown = allText(false);
    const Result<> done = forward ? workspace.redo() : workspace.undo();
    ++(done ? travelled : refused);
    if (!done) {
      EXPECT_THAT(codeOf(done), testing::AnyOf("later-work", "changed-on-disk"));
      EXPECT_EQ(allText(true), disk);
      EXPECT_EQ(allText(false), shown);
      return;
    }
    std::set<std::string> others = marksIn(shown);
    others.erase(own);
    EXPECT_THAT(marksIn(allText(false)), testing::IsSupersetOf(others));
    EXPECT_THAT(marksIn(allText(true)), testing::IsSupersetOf(marksIn(disk)));
    if (forward && !own.empty()) {
      EXPECT_THAT(allText(false), HasSubstr(own));
    }
    for (const auto& tab : tabs_) {
      const std::string path = tab->scene.path();
      EXPECT_EQ(tab->scene.text(), must(tabs_[1]->workspace.text(path)));
      if (std::ranges::count(tab->workspace.unsaved(), path) == 0) {
        EXPECT_EQ(tab->scene.text(), readText(path));
      }
    }
  }

  std::mt19937 random_;
  TempFolder folder_;
  std::array<std::unique_ptr<Tab>, 2> tabs_;
  /// For each tab and each step of its history, the mark that the step made; "" for a refactoring.
  std::array<std::vector<std::string>, 2> markOfStep_;
  int marks_ = 0;
};

TEST(UndoAcrossTabs, NeverTakesAnotherStepsWorkFromATabOrFromTheDisk) {
  const char* asked = std::getenv("DIORAMA_UNDO_TRIALS");
  const unsigned trials = asked != nullptr ? std::stoul(asked) : 10;
  int travelled = 0;
  int refused = 0;
  for (unsigned seed = 0; seed < trials && !HasFailure(); ++seed) {
    UndoProperty run(seed);
    for (int step = 0; step < 50 && !HasFailure(); ++step) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", step " + std::to_string(step));
      run.act();
    }
    travelled += run.travelled;
    refused += run.refused;
  }
  EXPECT_GT(travelled, 3 * refused) << "refusing must stay the exception";
}

}  // namespace
}  // namespace diorama::test
