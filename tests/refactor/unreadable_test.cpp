// A refactoring stops at what it cannot read, unless it is told to pass over it.
#include <unistd.h>

#include <diorama/refactor.hpp>
#include <filesystem>

#include "edit/edit_fixture.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* kUserText = R"({"nodes": {"l": {"prefab": "../lamp.scene.json"}}})";
constexpr const char* kPointerText = "version https://git-lfs.github.com/spec/v1\noid sha256:4d\nsize 12\n";

class Unreadable : public testing::Test {
 protected:
  Unreadable() {
    folder.write("diorama.project.json", "{}");
    folder.write("lamp.scene.json", R"({"nodes": {"bulb": {}}})");
    folder.write("glass.png", "pixels");
  }

  Result<Refactored> move(const std::string& name, const RefactorOptions& options = {.dryRun = true}) {
    return moveFile(workspace, folder.path(name), folder.path("props/" + name), options);
  }
  /// The files that a refusal names, from the root.
  std::vector<std::string> blamed(const Result<Refactored>& result) const {
    std::vector<std::string> names;
    if (result) return names;
    EXPECT_EQ(result.error().diagnostics.back().code, "not-searched");
    for (const Diagnostic& problem : result.error().diagnostics) {
      if (!problem.where.file.empty()) names.push_back(problem.where.file.substr(folder.root().size() + 1));
    }
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
  }

  TempFolder folder;
  World world;
  Workspace workspace{world};
};

TEST_F(Unreadable, AFileOrAFolderWithoutPermissionStopsIt) {
  namespace fs = std::filesystem;
  for (const char* name : {"levels/a.scene.json", "levels/b.json", "levels/c.lua"}) folder.write(name, "{}");
  fs::permissions(folder.root(), fs::perms::all);
  // Permissions do not hold the superuser back.
  const uid_t user = geteuid();
  for (const char* name :
       {"levels/a.scene.json", "levels/b.json", "levels/c.lua", "levels", "diorama.project.json"}) {
    fs::permissions(folder.path(name), fs::perms::none);
    if (user == 0 && seteuid(65534) != 0) GTEST_SKIP() << "skipped: cannot give up root";
    const Result<Refactored> result = move("lamp.scene.json");
    ASSERT_EQ(seteuid(user), 0);
    fs::permissions(folder.path(name), fs::perms::all);
    ASSERT_FALSE(result) << name;
    EXPECT_THAT(result.error().text(), testing::HasSubstr(name));
  }
}

TEST_F(Unreadable, APointerOrConflictMarkersInASceneOfAnyNameStopIt) {
  folder.write("levels/big.scene.json", kPointerText);
  folder.write("levels/torn.json", std::string("<<<<<<< ours\n") + kUserText);
  folder.write("levels/notes.json", "not JSON, and no scene");
  EXPECT_THAT(blamed(move("lamp.scene.json")), ElementsAre("levels/big.scene.json", "levels/torn.json"));
  EXPECT_TRUE(hasErrors(must(findUses(workspace, folder.path("lamp.scene.json"))).unread));
}

TEST_F(Unreadable, AModelStopsOnlyAMoveThatMayConcernIt) {
  folder.write("hut.glb", kPointerText);
  EXPECT_TRUE(move("lamp.scene.json"));
  EXPECT_THAT(blamed(move("glass.png")), ElementsAre("hut.glb"));
  EXPECT_THAT(blamed(move("hut.glb")), ElementsAre("hut.glb"));
  EXPECT_THAT(must(findUses(workspace, folder.path("lamp.scene.json"))).unread, IsEmpty());
  EXPECT_TRUE(hasErrors(must(findUses(workspace, folder.path("glass.png"))).unread));
}

TEST_F(Unreadable, AMaterialFileThatDoesNotParseStopsTheMoveOfAnImage) {
  folder.write("pane.json", R"({"map": "glass.png" oops})");
  folder.write("window.scene.json",
               R"({"nodes": {"a": {"mesh": {"kind": "box"}, "material": {"base": "pane.json"}}}})");
  EXPECT_THAT(blamed(move("glass.png")), ElementsAre("pane.json"));
}

TEST_F(Unreadable, CanBePassedOverWithAWarningForEachFile) {
  folder.write("levels/good.scene.json", kUserText);
  folder.write("levels/torn.scene.json", "<<<<<<< ours");
  const Refactored moved = must(move("lamp.scene.json", {.skipUnreadable = true}));
  ASSERT_EQ(moved.warnings.size(), 1);
  EXPECT_EQ(moved.warnings[0].code, "not-searched");
  EXPECT_EQ(moved.warnings[0].severity, Severity::Warning);
  EXPECT_EQ(moved.warnings[0].where.file, folder.path("levels/torn.scene.json"));
  EXPECT_EQ(folder.read("levels/good.scene.json"), replaced(kUserText, "../", "../props/"));
  EXPECT_EQ(folder.read("levels/torn.scene.json"), "<<<<<<< ours");
}

}  // namespace
}  // namespace diorama::test
