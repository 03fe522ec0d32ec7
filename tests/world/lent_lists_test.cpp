// What the world hands out stays valid through its const calls.
#include "world/fixture.hpp"

namespace diorama::test {
namespace {

using LentLists = WorldTest;

TEST_F(LentLists, TheListOfChangesOutlastsAConstCallThatRecordsMoves) {
  open("");
  ChangeCursor cursor;
  world.changes(cursor);
  // Enough that their moves outgrow any spare room in the record.
  for (int i = 0; i < 200; ++i) world.setPosition(must(world.spawn(json("{}"))), {1, 0, 0});
  const Changes changes = world.changes(cursor);
  const std::vector<Change> copy(changes.list.begin(), changes.list.end());
  ASSERT_GE(copy.size(), 200U);
  world.bounds();
  // Had the list been freed, this would be likely to take its memory.
  const std::vector<Change> other(copy.size());
  EXPECT_TRUE(std::ranges::equal(changes.list, copy, {}, &Change::node, &Change::node));
}

struct Squad {
  std::vector<NodeId> members;
  Value orders;
};

TEST_F(LentLists, AComponentsListsStayInPlaceWhenAReadClearsARemovedNode) {
  world.components().add<Squad>("Squad").field("members", &Squad::members).field("orders", &Squad::orders);
  open(
      R"("a": {"components": {"Squad": {"members": [{"$ref": "b"}], "orders": {"hit": [{"$ref": "b"}]}}}}, "b": {})");
  const Squad& squad = *world.get<Squad>(at("a"));
  const NodeId* member = squad.members.data();
  const Value* order = squad.orders["hit"].items().data();
  world.remove(at("b"));
  world.get<Squad>(at("a"));
  ASSERT_EQ(squad.members.data(), member);
  ASSERT_EQ(squad.orders["hit"].items().data(), order);
  EXPECT_TRUE(!*member && order->isNull());
}

}  // namespace
}  // namespace diorama::test
