// What mv, rename, uses and check see of a project with links, submodules and projects inside it.
#include <filesystem>

#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class WholeProject : public ProgramTest {
 protected:
  WholeProject() { folder.write("diorama.project.json", "{}"); }

  void lamp(const std::string& name) const { folder.write(name, R"({"nodes": {"bulb": {}}})"); }
  static std::string userOf(const std::string& prefab, const std::string& part = "bulb") {
    return R"({"nodes": {"l": {"prefab": ")" + prefab + R"(", "overrides": {")" + part +
           R"(": {"scale": 2}}}}})";
  }
  void link(const std::string& name, const std::string& target) const {
    std::filesystem::create_directories(std::filesystem::path(folder.path(name)).parent_path());
    std::filesystem::create_symlink(target, folder.path(name));
  }
  /// The files that git makes for a submodule.
  void submodule(const std::string& name) const {
    folder.write(".gitmodules", "[submodule \"kit\"]\n\tpath = " + name + "\n\turl = ../kit\n");
    folder.write(name + "/.git", "gitdir: ../.git/modules/kit\n");
  }
};

TEST_F(WholeProject, ARefactoringInASubmoduleReachesTheRepositoryAroundIt) {
  std::filesystem::remove(folder.path("diorama.project.json"));
  folder.write(".git/HEAD", "");
  submodule("kit");
  lamp("kit/lamp.scene.json");
  folder.write("main.scene.json", userOf("kit/lamp.scene.json"));
  EXPECT_THAT(succeed({"uses", "kit/lamp.scene.json"}).out, HasSubstr("main.scene.json:1:"));
  succeed({"rename", "kit/lamp.scene.json", "bulb", "globe"});
  const Outcome moved =
      runDiorama({"mv", "lamp.scene.json", "light.scene.json"}, {.folder = folder.path("kit")});
  EXPECT_EQ(moved.status, 0) << moved;
  EXPECT_EQ(folder.read("main.scene.json"), userOf("kit/light.scene.json", "globe"));
}

TEST_F(WholeProject, KeyedAssetsOfTheInnerAndTheOuterProjectBothKeepAMovedFile) {
  folder.write("kit/diorama.project.json", "{}");
  lamp("kit/lamp.scene.json");
  folder.write("outer.scene.json", userOf("kit/lamp.scene.json"));
  folder.write("kit/inner.scene.json", userOf("lamp.scene.json"));
  succeed({"save", "outer.scene.json", "--keyed", "-o", "outer.json"});
  succeed({"save", "kit/inner.scene.json", "--keyed", "-o", "kit/inner.json"});
  succeed({"mv", "kit/lamp.scene.json", "kit/lights/"});
  succeed({"rename", "kit/lights/lamp.scene.json", "bulb", "globe"});
  for (const char* keyed : {"outer.json", "kit/inner.json"}) {
    succeed({"check", keyed, "--strict"});
    EXPECT_THAT(folder.read(keyed), HasSubstr("globe"));
  }
  succeed({"check", ".", "--prune"});
  for (const char* project : {"diorama.project.json", "kit/diorama.project.json"})
    EXPECT_THAT(folder.read(project), Not(HasSubstr("moved")));
}

TEST_F(WholeProject, AFileMayLeaveASubmoduleAndTheMoveOfASubmoduleIsLeftToGit) {
  submodule("kit");
  lamp("kit/lamp.scene.json");
  folder.write("kit/post.scene.json", userOf("lamp.scene.json"));
  succeed({"save", "kit/post.scene.json", "--keyed", "-o", "kit/keyed.json"});
  succeed({"mv", "kit/lamp.scene.json", "props/"});
  EXPECT_EQ(folder.read("kit/post.scene.json"), userOf("../props/lamp.scene.json"));
  succeed({"check", "kit/keyed.json", "--strict"});
  EXPECT_THAT(succeed({"mv", "kit/keyed.json", "props/", "--dry-run"}).err, HasSubstr("which it has left"));
  const Outcome whole = succeed({"mv", "kit", "shelf"});
  EXPECT_THAT(whole.err, HasSubstr("`git mv`"));
  EXPECT_THAT(whole.err, Not(HasSubstr("which it has left")));
}

TEST_F(WholeProject, TheProjectFileThatAMoveMakesKeepsTheGuidsOfKeyedAssetsInFolders) {
  std::filesystem::remove(folder.path("diorama.project.json"));
  lamp("levels/lamp.scene.json");
  lamp("other.scene.json");
  folder.write("levels/one.scene.json", userOf("lamp.scene.json"));
  succeed({"save", "levels/one.scene.json", "--keyed", "-o", "levels/keyed.json"});
  succeed({"mv", "other.scene.json", "props/"});
  succeed({"check", "levels/keyed.json", "--strict"});
}

TEST_F(WholeProject, ASubmoduleThatIsNotCheckedOutIsNamed) {
  submodule("kit");
  std::filesystem::remove(folder.path("kit/.git"));
  lamp("lamp.scene.json");
  for (const std::vector<std::string>& words : std::vector<std::vector<std::string>>{
           {"check", "."}, {"uses", "lamp.scene.json"}, {"mv", "lamp.scene.json", "props/"}}) {
    EXPECT_THAT(succeed(words).err, HasSubstr("kit: warning[not-searched]")) << words[0];
  }
}

TEST_F(WholeProject, ASceneWithALinkToItIsChangedOnceAndFromItsOwnFolder) {
  lamp("lamp.scene.json");
  folder.write("levels/one.scene.json", userOf("../lamp.scene.json"));
  link("current.scene.json", "levels/one.scene.json");
  link("again", "levels");
  EXPECT_EQ(succeed({"uses", "lamp.scene.json", "--json"}).jsonLines().size(), 1);
  succeed({"rename", "lamp.scene.json", "bulb", "globe"});
  succeed({"mv", "lamp.scene.json", "props/"});
  EXPECT_EQ(folder.read("levels/one.scene.json"), userOf("../props/lamp.scene.json", "globe"));
  EXPECT_TRUE(std::filesystem::is_symlink(folder.path("current.scene.json")));
}

TEST_F(WholeProject, ScenesBehindLinksThatLeadOutOrInCirclesFollow) {
  const TempFolder outside;
  lamp("lamp.scene.json");
  outside.write("one.scene.json", userOf("../lamp.scene.json"));
  std::filesystem::create_directory_symlink(folder.root(), outside.path("back"));
  link("levels", outside.root());
  link("loop", "loop");
  link("all", "/");
  EXPECT_THAT(
      succeed({"mv", "lamp.scene.json", "props/"}).err,
      testing::AllOf(HasSubstr("loop: warning[not-searched]"), HasSubstr("all: warning[not-searched]")));
  EXPECT_EQ(outside.read("one.scene.json"), userOf("../props/lamp.scene.json"));
  outside.write("two.scene.json", "[");
  EXPECT_THAT(run({"check", "."}).err, HasSubstr("levels/two.scene.json:1:"));
}

TEST_F(WholeProject, APathThatCannotSuitBothNamesOfAFileIsReported) {
  lamp("day/lamp.scene.json");
  lamp("night/lamp.scene.json");
  folder.write("day/street.scene.json", userOf("lamp.scene.json"));
  link("night/street.scene.json", "../day/street.scene.json");
  EXPECT_THAT(succeed({"mv", "day/lamp.scene.json", "day/light.scene.json"}).err,
              HasSubstr("night/street.scene.json: warning[not-rewritten]"));
}

TEST_F(WholeProject, AMoveThatWouldBreakALinkIsRefusedWithTheWayToSetIt) {
  lamp("kit/lamp.scene.json");
  link("lamp.scene.json", "kit/lamp.scene.json");
  const Outcome target = run({"mv", "kit", "props"});
  EXPECT_EQ(target.status, 1);
  EXPECT_THAT(target.err, HasSubstr("link to \"props/lamp.scene.json\""));
  EXPECT_EQ(run({"mv", "lamp.scene.json", "levels/"}).status, 1);
  succeed({"check", "lamp.scene.json"});
}

TEST_F(WholeProject, RenamingALinkRewritesThePathsThroughItAndNoOthers) {
  lamp("kit/lamp.scene.json");
  link("lib", "kit");
  folder.write("a.scene.json", userOf("lib/lamp.scene.json"));
  folder.write("b.scene.json", userOf("kit/lamp.scene.json"));
  succeed({"mv", "lib", "shelf"});
  EXPECT_EQ(folder.read("a.scene.json"), userOf("shelf/lamp.scene.json"));
  EXPECT_EQ(folder.read("b.scene.json"), userOf("kit/lamp.scene.json"));
}

TEST_F(WholeProject, EachHardLinkFollowsAndTheirPartingIsReported) {
  lamp("lamp.scene.json");
  std::filesystem::create_hard_link(folder.write("a.scene.json", userOf("lamp.scene.json")),
                                    folder.path("b.scene.json"));
  EXPECT_THAT(succeed({"mv", "lamp.scene.json", "props/"}).err, HasSubstr("warning[hard-link]"));
  EXPECT_EQ(folder.read("a.scene.json"), userOf("props/lamp.scene.json"));
  EXPECT_EQ(folder.read("b.scene.json"), userOf("props/lamp.scene.json"));
}

TEST_F(WholeProject, ScenesUnderOtherNamesAreSeenInUtf16AndWithOnlyGroupsAtTheTop) {
  const auto utf16 = [](const std::string& ascii) {
    std::string bytes = "\xFF\xFE";
    for (const char c : ascii) bytes += std::string{c, '\0'};
    return bytes;
  };
  const auto grouped = [](const std::string& prefab) {
    return R"({"nodes": {"all": {"children": {"l": {"prefab": ")" + prefab + R"("}}}}})";
  };
  lamp("lamp.scene.json");
  folder.write("wide.json", utf16(userOf("lamp.scene.json")));
  folder.write("grouped.json", grouped("lamp.scene.json"));
  succeed({"mv", "lamp.scene.json", "props/"});
  EXPECT_EQ(folder.read("wide.json"), utf16(userOf("props/lamp.scene.json")));
  EXPECT_EQ(folder.read("grouped.json"), grouped("props/lamp.scene.json"));
  folder.write("grouped.json", grouped("gone.scene.json"));
  EXPECT_THAT(run({"check", "."}).err, HasSubstr("grouped.json:1:"));
}

TEST_F(WholeProject, AMaterialFileInAHiddenFolderFollowsWhenASceneNamesIt) {
  folder.write("glass.png", "pixels");
  folder.write(".paint/pane.mat", R"({"map": "../glass.png"})");
  folder.write("a.scene.json",
               R"({"nodes": {"a": {"mesh": {"kind": "box"}, "material": {"base": ".paint/pane.mat"}}}})");
  succeed({"mv", "glass.png", "art/"});
  EXPECT_EQ(folder.read(".paint/pane.mat"), R"({"map": "../art/glass.png"})");
}

TEST_F(WholeProject, SkipUnreadableGoesOnPastABrokenScene) {
  lamp("lamp.scene.json");
  folder.write("torn.scene.json", "<<<<<<< ours");
  EXPECT_THAT(run({"rename", "lamp.scene.json", "bulb", "globe"}).err, HasSubstr("--skip-unreadable"));
  EXPECT_THAT(folder.read("lamp.scene.json"), Not(HasSubstr("globe")));
  succeed({"rename", "lamp.scene.json", "bulb", "globe", "--skip-unreadable"});
  succeed({"mv", "lamp.scene.json", "props/", "--skip-unreadable"});
  succeed({"check", "props", "--prune", "--skip-unreadable"});
}

TEST_F(WholeProject, AGitLfsPointerIsNamedInPlaceOfEveryKindOfFile) {
  const std::vector<std::string> names{"sky.hdr",  "type.lua", "a.scene.json", "b.pack",   "c.glb",
                                       "make.lua", "song.ogg", "map.png",      "base.json"};
  for (const std::string& name : names)
    folder.write(name, "version https://git-lfs.github.com/spec/v1\noid sha256:4d\nsize 12\n");
  folder.write("s.scene.json",
               R"({"env": {"environment": "sky.hdr"}, "scripts": {"Type": "type.lua"}, "nodes": {
    "a": {"prefab": "a.scene.json"}, "b": {"prefab": "b.pack"}, "c": {"model": "c.glb"},
    "d": {"make": {"fn": "make.lua"}}, "e": {"components": {"Type": {"file": {"$asset": "song.ogg"}}}},
    "f": {"mesh": {"kind": "box"}, "material": {"map": "map.png", "base": "base.json"}}}})");
  const std::string checked = run({"check", "s.scene.json"}).err;
  const std::string packed = run({"pack", "s.scene.json", "-o", "s.pack"}).err;
  for (const std::string& name : names) {
    EXPECT_THAT(checked, HasSubstr(name + "\" is a Git LFS pointer"));
    EXPECT_THAT(packed, HasSubstr(name + "\" is a Git LFS pointer"));
  }
  EXPECT_THAT(run({"diff", "a.scene.json", "s.scene.json"}).err, HasSubstr("Git LFS"));
}

}  // namespace
}  // namespace diorama::test
