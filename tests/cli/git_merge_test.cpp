// Merges in real git whose branches move files, rename parts and refactor; and `settle`.
#include <filesystem>

#include "support/git_test.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

class GitMerge : public GitTest {
 protected:
  using Commands = std::vector<std::vector<std::string>>;
  static constexpr const char* kMain = "main.scene.json";
  static constexpr const char* kCart = "cart.scene.json";

  GitMerge() {
    write("wood.json", R"({"color": "#a73"})");
    write(kCart, R"({"nodes": {
  "wheel": {"mesh": {"kind": "cylinder"}, "position": [1, 0, 0]},
  "seat": {"mesh": {"kind": "box"}, "position": [0, 1, 0]}
}}
)");
    write(kMain, R"({"nodes": {
  // A remark that is long enough for git to know this file again when all its paths have been rewritten.
  "crate": {"mesh": {"kind": "box"}, "position": [5, 0, 0], "children": {"lid": {"mesh": {"kind": "box"}}}},
  "cart1": {"prefab": "cart.scene.json", "overrides": {"wheel": {"scale": 2}}}
}}
)");
  }

  void branches(const Commands& ours, const Commands& theirs) const {
    startProject();
    for (const auto& [branch, commands] : {std::pair("theirs", &theirs), std::pair("ours", &ours)}) {
      onBranch(branch, [&, commands = commands] {
        for (const std::vector<std::string>& command : *commands) mustDiorama(command);
      });
    }
  }
  Outcome merge() const { return git({"merge", "--no-edit", "theirs"}); }
  Value nodesOf(const std::string& file) const { return must(Value::parse(read(file)))["nodes"]; }
  static Value json(const std::string& text) { return must(Value::parse(text)); }

  /// Runs `check` after each way of bringing the branches together.
  void afterEachCleanMerge(const std::function<void()>& check) const {
    mustGit({"tag", "start", "ours"});
    for (const std::string way : {"merge", "rebase"}) {
      SCOPED_TRACE(way);
      mustGit({"reset", "--hard", "start"});
      mustGit(way == "merge" ? std::vector<std::string>{"merge", "--no-edit", "theirs"}
                             : std::vector<std::string>{"rebase", "theirs"});
      check();
    }
  }
};

TEST_F(GitMerge, TwoMovesMergeInAProjectThatAnOlderInitSetUp) {
  startProject();
  write(".gitattributes", "*.scene.json diff=diorama merge=diorama\n");
  write("diorama.project.json", "{\n  // Ours to keep.\n  \"plugins\": [],\n  \"guids\": {}\n}\n");
  commit();
  mustGit({"branch", "--force", "theirs"});
  onBranch("theirs", [&] { mustDiorama({"mv", "wood.json", "paint/"}); });
  onBranch("ours", [&] { mustDiorama({"mv", kCart, "props/"}); });
  ASSERT_EQ(merge().status, 0);
  const Value project = json(read("diorama.project.json"));
  EXPECT_EQ(project["moved"],
            json(R"({"cart.scene.json": "props/cart.scene.json", "wood.json": "paint/wood.json"})"));
  EXPECT_EQ(project["guids"].size(), 2);
  EXPECT_THAT(read("diorama.project.json"), HasSubstr("  // Ours to keep.\n"));
}

TEST_F(GitMerge, ANewInstanceFollowsItsMovedPrefab) {
  branches({{"add", kMain, "cart2", R"({"prefab": "cart.scene.json"})"}},
           {{"mv", kCart, "props/wagon.scene.json"}});
  afterEachCleanMerge([&] { EXPECT_EQ(nodesOf(kMain)["cart2"]["prefab"], Value("props/wagon.scene.json")); });
}

TEST_F(GitMerge, PathsWrittenIntoASceneFollowItsMove) {
  // From the new folder, the path as it was written would find this other file.
  write("levels/wood.json", R"({"color": "#000"})");
  branches({{"set", kMain, "lid", "material.base", "wood.json"}}, {{"mv", kMain, "levels/"}});
  afterEachCleanMerge([&] {
    EXPECT_EQ(nodesOf("levels/main.scene.json")["crate"]["children"]["lid"]["material"]["base"],
              Value("../wood.json"));
  });
}

TEST_F(GitMerge, ASceneAndItsPrefabMoveOnTwoBranches) {
  branches({{"mv", kCart, "props/"}}, {{"mv", kMain, "levels/"}});
  afterEachCleanMerge([&] {
    EXPECT_EQ(nodesOf("levels/main.scene.json")["cart1"]["prefab"], Value("../props/cart.scene.json"));
  });
}

TEST_F(GitMerge, OverridesFollowPartsWhoseKeysWereSwapped) {
  branches(
      {{"set", kMain, "cart1/wheel", "scale", "3"}, {"set", kMain, "cart1/seat", "visible", "false"}},
      {{"rename", kCart, "wheel", "t"}, {"rename", kCart, "seat", "wheel"}, {"rename", kCart, "t", "seat"}});
  afterEachCleanMerge([&] {
    EXPECT_EQ(nodesOf(kMain)["cart1"]["overrides"],
              json(R"({"seat": {"scale": 3}, "wheel": {"visible": false}})"));
  });
}

TEST_F(GitMerge, EditsFollowAnExtractionWhosePrefabIsNotCheckedOutYet) {
  branches({{"set", kMain, "crate", "material.color", "#f00"}, {"set", kMain, "lid", "scale", "3"}},
           {{"extract", kMain, "crate", "-o", "props/crate.scene.json"}});
  afterEachCleanMerge([&] {
    EXPECT_EQ(nodesOf(kMain)["crate"], json(R"({"prefab": "props/crate.scene.json", "position": [5, 0, 0],
        "overrides": {"source": {"material": {"color": "#f00"}}, "lid": {"scale": 3}}})"));
  });
}

TEST_F(GitMerge, SettleKeepsBothDuplicates) {
  branches({{"duplicate", kMain, "cart1"}, {"set", kMain, "cart2", "scale", "2"}},
           {{"duplicate", kMain, "cart1"}, {"set", kMain, "cart2", "scale", "3"}});
  EXPECT_THAT(merge().err, HasSubstr("`diorama settle main.scene.json` with --both"));
  EXPECT_EQ(diorama({"settle", kMain}).status, 1);
  EXPECT_THAT(mustGit({"status", "--porcelain"}), HasSubstr("UU main.scene.json"));
  const Outcome settled = diorama({"settle", kMain, "--both"});
  EXPECT_EQ(settled.status, 0) << settled;
  EXPECT_THAT(settled.err, HasSubstr(R"(warning[key-changed]: their "cart2" has the key "cart3")"));
  EXPECT_EQ(nodesOf(kMain)["cart2"]["scale"], Value(2));
  EXPECT_EQ(nodesOf(kMain)["cart3"]["scale"], Value(3));
  mustGit({"commit", "--no-edit"});
  EXPECT_THAT(diorama({"settle", kMain, "--ours"}).err, HasSubstr("git has no conflict in this file"));
}

TEST_F(GitMerge, SettleCarriesEditsToAMovedFileThatGitTookForDeleted) {
  write("row.scene.json", R"({"nodes": {"a": {"prefab": "cart.scene.json"}}})");
  branches({{"add", "row.scene.json", "b", R"({"prefab": "cart.scene.json"})"}},
           {{"mv", "row.scene.json", "rows/"}});
  EXPECT_THAT(merge().out, HasSubstr("modify/delete"));
  mustDiorama({"settle", "row.scene.json"});
  EXPECT_FALSE(std::filesystem::exists(pathOf("row.scene.json")));
  EXPECT_EQ(nodesOf("rows/row.scene.json")["b"]["prefab"], Value("../cart.scene.json"));
  mustGit({"commit", "--no-edit"});
}

TEST_F(GitMerge, EditsDoNotGoToANewFileAtAMovedOnesPath) {
  branches({{"set", kCart, "seat", "scale", "3"}}, {{"mv", kCart, "wagon.scene.json"}});
  const std::string successor =
      R"({"nodes": {"seat": {"mesh": {"kind": "box"}, "position": [0, 1, 0]}, "horse": {}}})";
  onBranch("theirs", [&] { write(kCart, successor); });
  mustGit({"checkout", "ours"});
  EXPECT_THAT(merge().err,
              HasSubstr("theirs moved this file to wagon.scene.json and put another in its place"));
  mustDiorama({"settle", kCart});
  EXPECT_EQ(read(kCart), successor);
  EXPECT_EQ(nodesOf("wagon.scene.json")["seat"]["scale"], Value(3));
}

TEST_F(GitMerge, TwoNewPrefabsAtOnePathAreJoinedOnlyOnRequest) {
  const std::string made = "made.scene.json";
  write(kMain, R"({"nodes": {
  "sign": {"mesh": {"kind": "box"}, "children": {"bolt": {}}},
  "crate": {"mesh": {"kind": "box"}, "children": {"lid": {}}}
}}
)");
  branches({{"extract", kMain, "sign", "-o", made}}, {{"extract", kMain, "crate", "-o", made}});
  const std::string source = R"({"source": {"mesh": {"kind": "box"}}, )";
  for (const auto& [option, rest] :
       {std::pair("--ours", R"("bolt": {}})"), std::pair("--theirs", R"("lid": {}})"),
        std::pair("--both", R"("bolt": {}, "lid": {}})")}) {
    mustGit({"reset", "--hard"});
    const Outcome merged = merge();
    EXPECT_EQ(merged.status, 1);
    EXPECT_THAT(merged.err, HasSubstr("the sides put different scenes at this path"));
    EXPECT_EQ(diorama({"settle", made}).status, 1);
    mustDiorama({"settle", made, option});
    EXPECT_EQ(nodesOf(made), json(source + rest)) << option;
  }
}

TEST_F(GitMerge, SettleChoosesBetweenTwoMovesOfAFileThatBothSidesEdited) {
  const std::string left = "a/cart.scene.json";
  const std::string right = "b/cart.scene.json";
  mustDiorama({"save", kMain, "--keyed", "-o", "keyed.json"});
  branches({{"mv", kCart, left}, {"set", left, "seat", "scale", "2"}},
           {{"mv", kCart, right}, {"set", right, "seat", "scale", "3"}});
  EXPECT_THAT(merge().out, HasSubstr("rename/rename"));
  EXPECT_THAT(diorama({"settle", "."}).err, HasSubstr("this is a folder"));
  mustDiorama({"settle", left, right, kCart, kMain, "diorama.project.json", "--theirs"});
  EXPECT_FALSE(std::filesystem::exists(pathOf(left)));
  EXPECT_EQ(nodesOf(right)["seat"]["scale"], Value(3));
  // The project file has a GUID for each of the two places, and the keyed asset must find the one that is
  // left.
  mustDiorama({"check", "keyed.json", "--strict"});
}

TEST_F(GitMerge, SettleAsksWhetherADeletedFileStays) {
  branches({{"set", kMain, "lid", "scale", "3"}}, {});
  onBranch("theirs", [&] { mustGit({"rm", kMain}); });
  mustGit({"checkout", "ours"});
  EXPECT_EQ(merge().status, 1);
  EXPECT_THAT(diorama({"settle", kMain}).err, HasSubstr("theirs has no such file"));
  mustDiorama({"settle", kMain, "--theirs"});
  EXPECT_EQ(mustGit({"status", "--porcelain"}), "D  main.scene.json\n");
}

}  // namespace
}  // namespace diorama::test
