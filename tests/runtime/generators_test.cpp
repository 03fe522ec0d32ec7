#include <fmt/core.h>

#include <random>

#include "runtime/generators/dependency_order.hpp"
#include "support/game_test.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Makes `count` boxes, or whatever `output` lists.
struct Posts {
  inline static std::vector<std::string> runs;

  int count = 2;
  NodeId to;
  Value output;

  Value rebuild(const ReadContext& at) const {
    runs.push_back(at.world.address(at.node));
    if (count < 0) throw std::runtime_error("too few posts");
    if (!output.isNull()) return output;
    Value posts = Value::Array{};
    for (int i = 0; i < count; ++i) {
      posts.push(Value::Object{{"name", fmt::format("post{}", i)},
                               {"mesh", Value::Object{{"kind", "box"}}},
                               {"position", at.world.worldMatrix(to).position()}});
    }
    return posts;
  }
};

class Generator : public GameTest {
 protected:
  Generator() {
    Posts::runs.clear();
    game.addAspect<Posts>("Posts")
        .field("count", &Posts::count)
        .field("to", &Posts::to)
        .field("output", &Posts::output);
  }

  void openYard(Mode mode = Mode::Edit) {
    folder.write("gate.scene.json", R"({"nodes": {"hinge": {"children": {"pin": {}}}, "latch": {}}})");
    open(R"("yard": {"children": {"fence": {"components": {"Posts": {"count": 3, "to": {"$ref": "end"}}},
                                             "children": {"sign": {}}}}},
            "field": {"children": {"end": {"children": {"cap": {"mesh": {"kind": "box"}}}}, "beside": {}}},
            "gate": {"prefab": "gate.scene.json"}, "far": {"mesh": {"kind": "box"}})",
         mode);
    ASSERT_THAT(ran(), ElementsAre("fence"));
  }

  static std::vector<std::string> ran() { return std::exchange(Posts::runs, {}); }
  std::size_t runsAfter(const Edit& change) {
    edit(change);
    frames(2);
    return ran().size();
  }
  std::size_t runsAfterUndo() {
    undo();
    return ran().size();
  }
  std::size_t childrenOf(std::string_view address) const { return world.children(at(address)).size(); }
  static std::string postsTo(std::string_view key, std::string_view target) {
    return fmt::format(R"("{}": {{"components": {{"Posts": {{"to": {{"$ref": "{}"}}}}}}}})", key, target);
  }
};

TEST_F(Generator, RunsInBothModesAndReplacesItsOutput) {
  openYard(Mode::Play);
  EXPECT_EQ(childrenOf("fence"), 4U);
  EXPECT_EQ(world.origin(at("fence/__generated/Posts/post2")), Origin::Generated);
  world.modify<Posts>(at("fence"))->count = 1;
  game.step();
  EXPECT_EQ(ran().size(), 1U);
  EXPECT_EQ(childrenOf("fence"), 2U);
}

TEST_F(Generator, RunsOnceForAFieldEditedUnsetOrUndone) {
  openYard();
  EXPECT_EQ(runsAfter(Edit::set("fence", "components.Posts.count", 5)), 1U);
  EXPECT_EQ(childrenOf("fence"), 6U);
  EXPECT_EQ(runsAfter(Edit::unset("fence", "components.Posts.count")), 1U);
  EXPECT_EQ(childrenOf("fence"), 3U);
  EXPECT_EQ(runsAfterUndo(), 1U);
  EXPECT_EQ(childrenOf("fence"), 6U);
}

TEST_F(Generator, RunsOnceForEachCause) {
  openYard();
  for (const Edit& cause :
       {Edit::set("fence", "position", Vec3(1, 0, 0)), Edit::set("yard", "eulerAngles", Vec3(0, 30, 0)),
        Edit::set("end", "position", Vec3(4, 0, 0)), Edit::set("field", "position", Vec3(0, 0, 2)),
        Edit::set("end", "tags", json(R"(["stone"])")), Edit::set("field", "visible", false),
        Edit::replace("end", json(R"({"mesh": {"kind": "sphere"}})")),
        Edit::set("cap", "position", Vec3(0, 1, 0)), Edit::set("cap", "material.color", "#f00"),
        Edit::set("cap", "components.Spin", json("{}")), Edit::add("flag", json("{}"), "cap"),
        Edit::move("far", "end"), Edit::move("cap", ""), Edit::remove("cap"), Edit::remove("end"),
        Edit::set("fence", "components.Posts.to", json(R"({"$ref": "far"})"))}) {
    EXPECT_EQ(runsAfter(cause), 1U) << cause.label();
    EXPECT_EQ(runsAfterUndo(), 1U) << "undo " << cause.label();
  }
}

TEST_F(Generator, DoesNotRunForAnythingElse) {
  openYard();
  for (const Edit& other :
       {Edit::set("far", "position", Vec3(1, 0, 0)), Edit::set("beside", "position", Vec3(1, 0, 0)),
        Edit::set("sign", "position", Vec3(1, 0, 0)), Edit::set("fence", "tags", json(R"(["wood"])")),
        Edit::set("fence", "components.Spin", json("{}")), Edit::set("fence", "position", Vec3(0)),
        Edit::set("end", "position", Vec3(0)), Edit::set("field", "tags", json(R"(["grass"])")),
        Edit::add("new", json("{}"), "field"), Edit::remove("far"), Edit::rename("fence", "railing"),
        Edit::move("fence", ""), Edit::set("/", "env.exposure", 2)}) {
    EXPECT_EQ(runsAfter(other), 0U) << other.label();
    EXPECT_EQ(runsAfterUndo(), 0U) << "undo " << other.label();
  }
  game.setMode(Mode::Play);
  frames(2);
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(Generator, ManyChangesInAFrameCauseOneRunAndOnesThatCancelNone) {
  openYard();
  must(scene.edit(Edit::set("fence", "components.Posts.count", 9)));
  must(scene.edit(Edit::set("end", "position", Vec3(1))));
  world.setPosition(at("fence"), Vec3(2));
  game.step();
  EXPECT_EQ(ran().size(), 1U);
  world.setPosition(at("end"), Vec3(5));
  world.update();
  world.setPosition(at("end"), Vec3(1));
  game.step();
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(Generator, TellsThePartThatItWatchesFromTheRestOfTheInstance) {
  openYard();
  EXPECT_EQ(runsAfter(Edit::set("fence", "components.Posts.to", json(R"({"$ref": "gate/hinge"})"))), 1U);
  EXPECT_EQ(runsAfter(Edit::set("gate/latch", "position", Vec3(1))), 0U);
  EXPECT_EQ(runsAfter(Edit::set("latch", "scale", 2).in("gate.scene.json")), 0U);
  EXPECT_EQ(runsAfter(Edit::set("gate/pin", "position", Vec3(1))), 1U);
  EXPECT_EQ(runsAfter(Edit::set("pin", "scale", 2).in("gate.scene.json")), 1U);
  EXPECT_EQ(runsAfter(Edit::set("gate", "position", Vec3(1))), 1U);
}

TEST_F(Generator, SeesWhatAspectsDoInTheSameFrame) {
  open(postsTo("fence", "ball") +
       R"(, "arm": {"components": {"Spin": {}}, "children": {"ball": {"position": [1, 0, 0]}}})");
  game.step(1);
  EXPECT_TRUE(near(placeOf("fence/__generated/Posts/post0"), {0, 0, -1}));
}

TEST_F(Generator, RunsInsideEachInstanceOfAPrefab) {
  folder.write("pen.scene.json", R"({"nodes": {)" + postsTo("rail", "end") + R"(, "end": {}}})");
  open(R"("a": {"prefab": "pen.scene.json"}, "b": {"prefab": "pen.scene.json"})", Mode::Edit);
  EXPECT_THAT(ran(), ElementsAre("a/rail", "b/rail"));
  edit(Edit::set("b/end", "position", Vec3(2, 0, 0)));
  EXPECT_THAT(ran(), ElementsAre("b/rail"));
  EXPECT_TRUE(near(placeOf("b/rail/__generated/Posts/post1"), {2, 0, 0}));
}

TEST_F(Generator, ItsOutputGoesWithItAndIsNeverSaved) {
  openYard();
  const std::string text = folder.read("main.scene.json");
  must(scene.save());
  EXPECT_EQ(folder.read("main.scene.json"), text);
  edit(Edit::unset("fence", "components.Posts"));
  EXPECT_EQ(childrenOf("fence"), 1U);
  undo();
  EXPECT_EQ(childrenOf("fence"), 4U);
}

TEST_F(Generator, ItsOutputMayHoldLinesPrefabsAndOtherGenerators) {
  folder.write("gate.scene.json", R"({"nodes": {"hinge": {"components": {"Posts": {"count": 1}}}}})");
  open(R"("top": {"components": {"Posts": {"output": [{"name": "gate", "prefab": "gate.scene.json"},
          {"lines": {"points": [[0, 0, 0], [0, 9, 0]]}}]}}}, )" +
       postsTo("watcher", "top"));
  EXPECT_THAT(ran(), ElementsAre("top", "top/__generated/Posts/gate/hinge", "watcher"));
  EXPECT_EQ(world.bounds().max.y, 9);
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Generator, ThoseThatDependOnOthersRunAfterThemOnce) {
  open(postsTo("c", "b") + "," + postsTo("b", "a") + "," + postsTo("a", "end") + R"(, "end": {})",
       Mode::Edit);
  EXPECT_THAT(ran(), ElementsAre("a", "b", "c"));
  must(scene.edit(Edit::set("c", "position", Vec3(1))));
  edit(Edit::set("end", "position", Vec3(1)));
  EXPECT_THAT(ran(), ElementsAre("a", "b", "c"));
  frames(2);
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(Generator, AChangePassesDownALongChainOnceAndClosingItIsACycle) {
  constexpr std::size_t kLength = 300;
  std::string nodes = R"("g0": {})";
  for (std::size_t i = 1; i <= kLength; ++i)
    nodes += "," + postsTo(fmt::format("g{}", i), fmt::format("g{}", i - 1));
  open(nodes, Mode::Edit);
  ran();
  EXPECT_EQ(runsAfter(Edit::set("g0", "position", Vec3(1))), kLength);
  EXPECT_EQ(runsAfter(Edit::set("g1", "components.Posts.to", json(R"({"$ref": "g3"})"))), kLength - 3);
  EXPECT_EQ(problems().size(), 3U);
  EXPECT_EQ(runsAfterUndo(), kLength);
}

TEST_F(Generator, MayReferToWhatHoldsItsOwnOutput) {
  open(R"("yard": {"children": {)" + postsTo("fence", "yard") + "}}");
  frames(3);
  EXPECT_THAT(ran(), ElementsAre("fence"));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Generator, ACycleIsReportedUntilItIsBroken) {
  open(postsTo("a", "b") + "," + postsTo("b", "a") + "," + postsTo("c", "a"), Mode::Edit);
  frames(2);
  EXPECT_THAT(ran(), ElementsAre("c"));
  EXPECT_THAT(problems(),
              testing::AllOf(testing::SizeIs(2),
                             testing::Each(testing::HasSubstr(R"(in a cycle: Posts on "a", Posts on "b")"))));
  edit(Edit::unset("a", "components.Posts.to"));
  EXPECT_THAT(ran(), testing::UnorderedElementsAre("a", "b", "c"));
  EXPECT_THAT(problems(), IsEmpty());
  undo();
  EXPECT_EQ(problems().size(), 2U);
  EXPECT_EQ(childrenOf("a"), 0U);
}

TEST_F(Generator, AFailureLeavesTheNodeEmptyUntilAnInputChanges) {
  openYard();
  EXPECT_EQ(runsAfter(Edit::set("fence", "components.Posts.count", -1)), 1U);
  EXPECT_EQ(childrenOf("fence"), 1U);
  EXPECT_THAT(problems(), isOneProblemWith("error[script]", R"(Posts on "fence" failed: too few posts)"));
  undo();
  EXPECT_THAT(problems(), IsEmpty());
  edit(Edit::set("fence", "components.Posts.output", json(R"([{"position": "up"}])")));
  EXPECT_THAT(problems(), isOneProblemWith("bad definition", "position"));
}

TEST_F(Generator, LeavingPlayModeUndoesWhatWasDoneToItsOutput) {
  openYard(Mode::Play);
  world.remove(at("fence/__generated/Posts/post0"));
  game.setMode(Mode::Edit);
  EXPECT_EQ(childrenOf("fence"), 4U);
}

TEST(DependencyOrder, AgreesWithReachabilityOnRandomGraphs) {
  constexpr int kSize = 8;
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    std::vector<std::vector<int>> needs(kSize);
    std::array<std::array<bool, kSize>, kSize> reaches{};
    for (int edge = 0; edge < 10; ++edge) {
      const int from = static_cast<int>(random() % kSize);
      needs[from].push_back(static_cast<int>(random() % kSize));
      reaches[from][needs[from].back()] = true;
    }
    for (int i = 0; i < kSize * kSize * kSize; ++i) {
      const int via = i / (kSize * kSize);
      reaches[i / kSize % kSize][i % kSize] |= reaches[i / kSize % kSize][via] && reaches[via][i % kSize];
    }
    std::map<int, std::size_t> groupOf;
    const auto groups = dependencyOrder<int>({0, 1, 2, 3, 4, 5, 6, 7}, [&](int item) { return needs[item]; });
    for (std::size_t group = 0; group < groups.size(); ++group) {
      for (const int item : groups[group]) ASSERT_TRUE(groupOf.emplace(item, group).second);
    }
    for (int i = 0; i < kSize * kSize; ++i) {
      const int a = i / kSize;
      const int b = i % kSize;
      ASSERT_EQ(groupOf.at(a) == groupOf.at(b), a == b || (reaches[a][b] && reaches[b][a]));
      ASSERT_TRUE(!reaches[a][b] || groupOf.at(b) <= groupOf.at(a));
    }
  }
}

}  // namespace
}  // namespace diorama::test
