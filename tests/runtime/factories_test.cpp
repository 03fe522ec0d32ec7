#include <thread>

#include "support/game_test.hpp"

namespace diorama::test {
namespace {

using testing::IsEmpty;

class MakeNode : public GameTest {
 protected:
  MakeNode() {
    game.addFactory("stack", [this](const ReadContext&, const Value& args) {
      calls.push_back(args);
      return boxes(args["floors"].asNumber(1));
    });
    game.addAsyncFactory("slow", [this](const ReadContext&, const Value&, const FactoryReply& reply) {
      replies.push_back(reply);
    });
  }

  static Value boxes(double count) {
    return Value::Array(static_cast<std::size_t>(count), json(R"({"mesh": {"kind": "box"}})"));
  }
  std::size_t callsAfter(const Edit& change) {
    calls.clear();
    edit(change);
    return calls.size();
  }
  std::size_t floors() const { return world.children(at("tower")).size(); }

  std::vector<Value> calls;
  std::vector<FactoryReply> replies;
};

TEST_F(MakeNode, RunsForArgumentsAndTargetsButNotForItsHost) {
  open(
      R"("tower": {"make": {"fn": "stack", "args": {"floors": 2, "toward": [{"$ref": "hill"}, {"$ref": "door"}]}},
                    "children": {"door": {}}},
          "hill": {"children": {"tree": {}}})",
      Mode::Edit);
  ASSERT_EQ(calls.size(), 1U);
  EXPECT_EQ(calls[0]["toward"].items()[0].asNode(), at("hill"));
  EXPECT_EQ(callsAfter(Edit::set("tower", "position", Vec3(5, 0, 0))), 0U);
  EXPECT_EQ(callsAfter(Edit::set("tower", "tags", json(R"(["tall"])"))), 0U);
  EXPECT_EQ(callsAfter(Edit::set("tower", "make.args.floors", 4)), 1U);
  EXPECT_EQ(floors(), 5U);
  EXPECT_EQ(callsAfter(Edit::set("tree", "position", Vec3(1))), 1U);
  EXPECT_EQ(callsAfter(Edit::set("door", "position", Vec3(1))), 1U);
  EXPECT_EQ(callsAfter(Edit::remove("hill")), 1U);
  EXPECT_EQ(callsAfter(Edit::undo()), 1U);
  EXPECT_EQ(calls[0]["toward"].items()[0].asNode(), at("hill"));
}

TEST_F(MakeNode, ComesAndGoesWithEditsSpawnsAndPrefabs) {
  folder.write("p.scene.json", R"({"nodes": {"keep": {"make": {"fn": "stack"}}}})");
  open(R"("tower": {})", Mode::Edit);
  edit(Edit::replace("tower", json(R"({"make": {"fn": "stack", "args": {"floors": 3}}})")));
  EXPECT_EQ(floors(), 3U);
  undo();
  EXPECT_EQ(floors(), 0U);
  must(world.spawn(
      json(R"({"prefab": "p.scene.json", "overrides": {"keep": {"make": {"args": {"floors": 2}}}}})"), {},
      "fort"));
  game.step();
  EXPECT_EQ(world.children(at("fort/keep")).size(), 2U);
  edit(Edit::add("wing", json(R"({"make": {"fn": "stack"}})")));
  EXPECT_EQ(world.children(at("wing")).size(), 1U);
}

TEST_F(MakeNode, AnUnknownNameIsReportedUntilItIsRegistered) {
  open(R"("tower": {"make": {"fn": "stak"}})");
  EXPECT_THAT(problems(), isOneProblemWith("main.scene.json:1:", "error[script]", R"(did you mean "stack")"));
  game.addFactory("stak", [](const ReadContext&, const Value&) { return boxes(2); });
  game.step();
  EXPECT_EQ(floors(), 2U);
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(MakeNode, ALuaFileWithoutLuaSaysHowToEnableIt) {
  open(R"("tower": {"make": {"fn": "tower.lua"}})");
  EXPECT_THAT(problems(), isOneProblemWith("enableLua"));
}

TEST_F(MakeNode, OneThatMakesItselfIsStopped) {
  game.addFactory("hydra", [](const ReadContext&, const Value&) {
    return Value(Value::Array(3, json(R"({"make": {"fn": "hydra"}})")));
  });
  open(R"("tower": {"make": {"fn": "hydra"}}, "other": {"make": {"fn": "stack"}})");
  frames(2);
  EXPECT_THAT(problems(), isOneProblemWith(R"(on "tower")", "makes itself without end"));
  EXPECT_EQ(world.stats().nodes, 3U);
}

TEST_F(MakeNode, EditModeDoesNotWaitAndAnOvertakenResultIsDropped) {
  open(R"("tower": {"make": {"fn": "slow"}})", Mode::Edit);
  EXPECT_TRUE(game.busy());
  edit(Edit::set("tower", "make.args.floors", 2));
  ASSERT_EQ(replies.size(), 2U);
  EXPECT_TRUE(replies[0].overtaken());
  EXPECT_FALSE(replies[1].overtaken());
  replies[1].finish(boxes(2));
  replies[0].finish(boxes(7));
  game.step();
  EXPECT_EQ(floors(), 2U);
  EXPECT_FALSE(game.busy());
}

TEST_F(MakeNode, ALoadInPlayModeWaitsAndSoDoThoseThatWatchIt) {
  std::jthread worker;
  game.addAsyncFactory("threaded", [&](const ReadContext&, const Value&, const FactoryReply& reply) {
    worker = std::jthread([reply] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      reply.finish(boxes(3));
    });
  });
  open(
      R"("flag": {"make": {"fn": "stack", "args": {"on": {"$ref": "tower"}}}}, "tower": {"make": {"fn": "threaded"}})");
  EXPECT_EQ(floors(), 3U);
  EXPECT_EQ(calls.size(), 1U);
}

TEST_F(MakeNode, AReplyThatFailsOrIsDroppedIsAnErrorAndNoHang) {
  game.addAsyncFactory("forgetful", [](const ReadContext&, const Value&, const FactoryReply&) {});
  open(R"("tower": {"make": {"fn": "forgetful"}})");
  EXPECT_THAT(problems(), isOneProblemWith("dropped its reply"));
  edit(Edit::set("tower", "make.fn", "slow"));
  replies.at(0).fail("no bricks");
  game.step();
  EXPECT_THAT(problems(), isOneProblemWith("no bricks"));
}

TEST_F(MakeNode, AReplyMayOutliveItsNode) {
  open(R"("tower": {"make": {"fn": "slow"}})", Mode::Edit);
  edit(Edit::remove("tower"));
  EXPECT_TRUE(replies.at(0).overtaken());
  replies[0].finish(boxes(1));
  game.settle();
  EXPECT_EQ(world.stats().nodes, 0U);
}

}  // namespace
}  // namespace diorama::test
