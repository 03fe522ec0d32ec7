// Merges in real git where one branch has partitioned the scene that the other changed.
#include <diorama/world.hpp>
#include <functional>
#include <string>
#include <vector>

#include "support/git_test.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// With cells of 100 m, `well` and `cart` go to cell_0_0 at [50, 0, 50], and `barn` to cell_2_0.
class GitPartition : public GitTest {
 protected:
  using Command = std::vector<std::string>;
  using Commands = std::vector<Command>;
  static constexpr const char* kTown = "town.scene.json";
  static constexpr const char* kNight = "night.scene.json";
  static constexpr const char* kCell = "town.cells/0_0.scene.json";

  GitPartition() {
    write("cart.scene.json", R"({"diorama": 2, "nodes": {"wheel": {"mesh": {"kind": "cylinder"}}}})");
    write(kTown, R"({"diorama": 2, "nodes": {
  "view": {"camera": {}, "position": [0, 9, 0]},
  "well": {"mesh": {"kind": "box"}, "position": [10, 0, 10], "tags": ["wet"], "children": {
    "bucket": {"mesh": {"kind": "box"}, "position": [0, 1, 0]},
    "rope": {"mesh": {"kind": "box"}, "position": [0, 2, 0]}
  }},
  "cart": {"prefab": "cart.scene.json", "position": [20, 0, 10]},
  "barn": {"mesh": {"kind": "box"}, "position": [210, 0, 10]}
}}
)");
    write(kNight,
          R"({"diorama": 2, "root": {"prefab": "town.scene.json", "overrides": {"barn": {"scale": 3}}}})");
    startProject();
  }

  static Command partition() { return {"partition", kTown, "--cell", "100"}; }
  void change(const std::string& branch, const Commands& commands) const {
    onBranch(branch, [&] {
      for (const Command& command : commands) mustDiorama(command);
    });
  }

  /// Merges theirs into ours, and then ours into theirs. `check` gets git's outcome, and the option of
  /// `settle` that favours the branch theirs.
  void inBothDirections(const std::function<void(const Outcome&, const std::string&)>& check) const {
    for (const std::string into : {"ours", "theirs"}) {
      SCOPED_TRACE("into " + into);
      mustGit({"checkout", "--force", "--detach", into});
      check(git({"merge", "--no-edit", into == "ours" ? "theirs" : "ours"}),
            into == "ours" ? "--theirs" : "--ours");
      mustGit({"reset", "--hard"});
    }
  }

  struct Loaded {
    World world{{.streams = false}};
    explicit Loaded(const std::string& path) { must(world.load(path)); }

    NodeId operator[](const std::string& address) const { return must(world.require(address)); }
    Vec3 place(const std::string& address) const { return Vec3(world.exactWorldPosition((*this)[address])); }
    std::string text(const std::string& address, const std::string& field) const {
      return world.addressed(world.get((*this)[address], field)).text();
    }
    float size(const std::string& address) const { return world.transform((*this)[address]).scale.x; }
    std::string stale() const {
      std::string codes;
      for (const Diagnostic& problem : world.diagnostics())
        codes += problem.code.starts_with("unresolved") ? problem.text() : "";
      return codes;
    }
  };
};

TEST_F(GitPartition, EditsChildrenRemovalsMovesAndReferencesReachTheCells) {
  change("theirs", {{"set", kTown, "well", "position", "[12, 1, 10]"},
                    {"set", kTown, "cart/wheel", "scale", "2"},
                    {"add", kTown, "fish", R"({"position": [0, 0, 1]})", "--parent", "bucket"},
                    {"remove", kTown, "rope"},
                    {"move", kTown, "barn", "--parent", "view"},
                    {"set", kTown, "view", "components.Link.to", R"({"$ref": "well/bucket"})"}});
  change("ours", {partition(), {"set", kCell, "well", "scale", "4"}});
  inBothDirections([&](const Outcome& merge, const std::string& /*option*/) {
    ASSERT_EQ(merge.status, 0) << merge;
    const Loaded town(pathOf(kTown));
    EXPECT_EQ(town.place("cell_0_0/well"), Vec3(12, 1, 10));
    EXPECT_EQ(town.size("cell_0_0/cart/wheel"), 2);
    EXPECT_EQ(town.place("fish"), Vec3(12, 5, 14));
    EXPECT_FALSE(town.world.find("cell_0_0/rope") || town.world.find("well"));
    EXPECT_EQ(town.place("cell_2_0/barn"), Vec3(210, 9, 10));
    EXPECT_EQ(town.text("view", "components.Link.to"), R"({"$ref": "cell_0_0/bucket"})");
    EXPECT_EQ(town.stale(), "");
  });
}

TEST_F(GitPartition, ARebaseCarriesSeveralEditsOfOneField) {
  change("ours", {partition()});
  for (const char* place : {"[11, 0, 10]", "[12, 0, 10]"})
    change("theirs", {{"set", kTown, "well", "position", place}});
  change("theirs", {{"set", kTown, "cart", "scale", "2"}, {"add", kTown, "hay", "{}", "--parent", "cart"}});
  change("theirs", {{"remove", kTown, "cart"}});
  mustGit({"rebase", "ours"});
  const Loaded town(pathOf(kTown));
  EXPECT_EQ(town.place("cell_0_0/well"), Vec3(12, 0, 10));
  EXPECT_FALSE(town.world.find("cell_0_0/cart") || town.world.find("hay"));
}

TEST_F(GitPartition, WhatBothSidesChangedConflictsAndEitherCanWin) {
  change("theirs", {{"set", kTown, "cart", "scale", "2"}, {"remove", kTown, "well"}});
  change("ours", {partition(), {"set", kCell, "cart", "scale", "3"}, {"set", kCell, "rope", "scale", "5"}});
  for (const bool editorWins : {true, false}) {
    inBothDirections([&](const Outcome& merge, const std::string& option) {
      EXPECT_THAT(merge.out, HasSubstr("cell_0_0/cart scale: set two ways"));
      EXPECT_THAT(merge.out, HasSubstr(R"(moved it into a cell and changed "rope")"));
      EXPECT_THAT(read(kTown), HasSubstr("<<<<<<<"));
      mustDiorama({"settle", kTown, editorWins == (option == "--ours") ? "--ours" : "--theirs"});
      const Loaded town(pathOf(kTown));
      EXPECT_EQ(town.size("cell_0_0/cart"), editorWins ? 2 : 3);
      EXPECT_EQ(!town.world.find("cell_0_0/rope"), editorWins);
      EXPECT_FALSE(town.world.find("cart"));
    });
  }
}

TEST_F(GitPartition, SettleWritesIntoTheCellWhatNoOverrideCanSay) {
  onBranch("theirs", [&] {
    mustDiorama({"rename", kTown, "well", "fountain"});
    mustDiorama({"unset", kTown, "fountain", "tags"});
    mustDiorama({"move", kTown, "rope", "--parent", "fountain", "--index", "0"});
    std::string text = read(kTown);
    write(kTown, text.insert(text.find(R"("cart":)"), "// Sold.\n  "));
  });
  change("ours", {partition()});
  inBothDirections([&](const Outcome& merge, const std::string& /*option*/) {
    EXPECT_THAT(merge.err, HasSubstr(R"(renamed "well", which)"));
    mustDiorama({"settle", kTown});
    EXPECT_EQ(mustGit({"diff", "--name-only"}), "");
    const Value nodes = must(Value::parse(read(kCell)))["nodes"];
    EXPECT_EQ(nodes["fountain"]["was"].text(), R"(["well"])");
    EXPECT_EQ(nodes["fountain"].find("tags"), nullptr);
    EXPECT_EQ(nodes["fountain"]["children"].members().at(0).first, "rope");
    EXPECT_THAT(read(kCell), testing::ContainsRegex("// Sold.\n *\"cart\""));
    EXPECT_THAT(read(kTown), Not(HasSubstr("fountain")));
  });
}

TEST_F(GitPartition, LayersFollowInTheMergeOrByCheckFix) {
  change("theirs", {{"set", kNight, "barn", "position", "[215, 0, 10]"},
                    {"variant", kTown, "-o", "fair.scene.json"},
                    {"set", "fair.scene.json", "well", "position", "[15, 0, 10]"}});
  change("ours", {partition()});
  inBothDirections([&](const Outcome& merge, const std::string& /*option*/) {
    ASSERT_EQ(merge.status, 0) << merge;
    const Loaded night(pathOf(kNight));
    EXPECT_EQ(night.place("cell_2_0/barn"), Vec3(215, 0, 10));
    EXPECT_EQ(night.size("cell_2_0/barn"), 3);
    mustDiorama({"check", "--fix", "."});
    EXPECT_EQ(Loaded(pathOf("fair.scene.json")).place("cell_0_0/well"), Vec3(15, 0, 10));
  });
}

TEST_F(GitPartition, EditsFollowASecondPartitionThoughItChangesAKey) {
  change("ours",
         {partition(), {"add", kTown, "well", R"({"mesh": {"kind": "box"}, "position": [90, 0, 90]})"}});
  mustGit({"branch", "--force", "theirs"});
  change("theirs", {{"set", kTown, "well", "scale", "2"}, {"set", kCell, "well", "scale", "3"}});
  change("ours", {partition(), {"partition", kCell, "--cell", "10"}});
  inBothDirections([&](const Outcome& merge, const std::string& /*option*/) {
    ASSERT_EQ(merge.status, 0) << merge;
    const Loaded town(pathOf(kTown));
    EXPECT_EQ(town.size("cell_0_0/cell_4_4/well2"), 2);
    EXPECT_EQ(town.size("cell_0_0/cell_-4_-4/well"), 3);
  });
}

TEST_F(GitPartition, ASceneThatBothSidesMovedKeepsItsBaseThoughGitLosesIt) {
  const Command move{"mv", kTown, "levels/"};
  change("theirs", {{"set", kTown, "well", "scale", "2"}, move});
  change("ours", {partition(), move});
  inBothDirections([&](const Outcome& /*merge*/, const std::string& /*option*/) {
    const Loaded town(pathOf("levels/town.scene.json"));
    EXPECT_EQ(town.size("cell_0_0/well"), 2);
    EXPECT_FALSE(town.world.find("well"));
  });
}

TEST_F(GitPartition, TwoPartitionsLeaveEachNodeInOneCell) {
  change("theirs", {{"set", kTown, "cart", "position", "[220, 0, 10]"}, partition()});
  change("ours", {partition()});
  inBothDirections([&](const Outcome& merge, const std::string& option) {
    EXPECT_THAT(merge.out, HasSubstr("cart: moved into two different cells"));
    mustDiorama({"settle", kTown, option});
    const Loaded town(pathOf(kTown));
    EXPECT_EQ(town.place("cell_2_0/cart"), Vec3(220, 0, 10));
    EXPECT_FALSE(town.world.find("cell_0_0/cart"));
  });
}

TEST_F(GitPartition, ApplyKeepsANodeWhoseChildHasLeftTheCell) {
  change("theirs", {{"move", kTown, "bucket", "--keep-world"}, {"remove", kTown, "well"}});
  change("ours", {partition()});
  mustGit({"merge", "--no-edit", "theirs"});
  mustDiorama({"set", kTown, "cell_0_0/cart", "scale", "2"});
  const Outcome applied = diorama({"apply", kTown, "cell_0_0"});
  EXPECT_THAT(applied.err, HasSubstr(R"(would also delete "cell_0_0/bucket")"));
  const Loaded town(pathOf(kTown));
  EXPECT_EQ(town.place("cell_0_0/bucket"), Vec3(10, 1, 10));
  EXPECT_FALSE(town.world.find("cell_0_0/well"));
  EXPECT_EQ(Loaded(pathOf(kCell)).size("cart"), 2);
}

TEST_F(GitPartition, ApplyMovesAChildWithinTheCellBeforeItRemovesTheParent) {
  change("theirs", {{"move", kTown, "bucket", "--parent", "cart"}, {"remove", kTown, "well"}});
  change("ours", {partition()});
  mustGit({"merge", "--no-edit", "theirs"});
  EXPECT_NE(diorama({"apply", kTown, "cell_0_0", "removed"}).status, 0);
  mustDiorama({"apply", kTown, "cell_0_0"});
  EXPECT_THAT(read(kCell), Not(HasSubstr("well")));
  EXPECT_EQ(Loaded(pathOf(kTown)).place("cell_0_0/bucket"), Vec3(20, 1, 10));
}

TEST_F(GitPartition, ALayersPositionUnderAnotherParentIsNotMeasuredFromTheCell) {
  change("theirs", {{"move", kTown, "cart", "--parent", "barn"},
                    {"set", kNight, "cart", "position", "[1, 1, 1]"},
                    {"variant", kTown, "-o", "fair.scene.json"},
                    {"set", "fair.scene.json", "cart", "position", "[2, 1, 1]"},
                    {"move", "fair.scene.json", "well", "--parent", "view"},
                    {"variant", "fair.scene.json", "-o", "late.scene.json"},
                    {"set", "late.scene.json", "well", "position", "[3, 1, 1]"}});
  change("ours", {partition()});
  inBothDirections([&](const Outcome& merge, const std::string& /*option*/) {
    ASSERT_EQ(merge.status, 0) << merge;
    EXPECT_EQ(Loaded(pathOf(kNight)).place("cell_0_0/cart"), Vec3(213, 3, 13));
    mustDiorama({"check", "--fix", "."});
    const Loaded late(pathOf("late.scene.json"));
    EXPECT_EQ(late.place("cell_0_0/cart"), Vec3(212, 1, 11));
    EXPECT_EQ(late.place("cell_0_0/well"), Vec3(3, 10, 1));
  });
}

TEST_F(GitPartition, ALayerFollowsTheWinnerOfTwoCells) {
  change("theirs", {{"set", kTown, "barn", "position", "[30, 0, 10]"}, partition()});
  change("ours", {partition(), {"set", kNight, "cell_2_0/barn", "position", "[-35, 0, -40]"}});
  for (const bool theirsWins : {true, false}) {
    inBothDirections([&](const Outcome& merge, const std::string& option) {
      EXPECT_THAT(merge.out, HasSubstr("barn: moved into two different cells of a scene that this one uses"));
      const Outcome settled =
          diorama({"settle", kTown, kNight, theirsWins == (option == "--ours") ? "--ours" : "--theirs"});
      EXPECT_THAT(settled.err, HasSubstr("in scenes that only one side changed"));
      const Loaded night(pathOf(kNight));
      const std::string barn = theirsWins ? "cell_0_0/barn" : "cell_2_0/barn";
      EXPECT_EQ(night.size(barn), 3);
      EXPECT_EQ(night.place(barn), Vec3(215, 0, 10));
    });
  }
}

TEST_F(GitPartition, ANewNodeWithAMovedKeyGetsNoneOfTheOtherSidesChanges) {
  change("theirs", {{"set", kTown, "cart", "scale", "2"}, {"set", kNight, "cart", "position", "[1, 1, 1]"}});
  change("ours", {partition(), {"add", kTown, "cart", R"({"light": {}})"}});
  inBothDirections([&](const Outcome& merge, const std::string& /*option*/) {
    ASSERT_EQ(merge.status, 0) << merge;
    EXPECT_THAT(merge.err, HasSubstr("gave its key to a new node"));
    const Loaded night(pathOf(kNight));
    EXPECT_EQ(night.place("cell_0_0/cart"), Vec3(1, 1, 1));
    EXPECT_EQ(night.size("cell_0_0/cart"), 2);
    EXPECT_EQ(night.place("cart"), Vec3(0));
    EXPECT_EQ(night.size("cart"), 1);
  });
}

TEST_F(GitPartition, AnOverrideOfARenamedPartReachesTheCell) {
  change("ours", {{"set", kTown, "cart/wheel", "scale", "2"}});
  mustGit({"branch", "--force", "theirs"});
  change("theirs",
         {{"rename", "cart.scene.json", "wheel", "tyre"}, {"set", kTown, "cart/tyre", "scale", "5"}});
  change("ours", {partition()});
  inBothDirections([&](const Outcome& merge, const std::string& /*option*/) {
    ASSERT_EQ(merge.status, 0) << merge;
    EXPECT_EQ(Loaded(pathOf(kTown)).size("cell_0_0/cart/tyre"), 5);
  });
}

}  // namespace
}  // namespace diorama::test
