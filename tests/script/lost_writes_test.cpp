// A write into a copy that nobody keeps is an error, and a copy that the script goes on to use is its own.
#include "script/lua_test.hpp"

namespace diorama::test {
namespace {

using LuaWrites = LuaTest;

/// The problems after one frame of `code`, in which `node` is a box and `box` is its component.
std::string problemsOfUpdate(const std::string& code) {
  const TempFolder folder;
  folder.write(
      "box.lua",
      R"(return { fields = { inbox = { type = "number", array = true }, items = { type = "any" } } })");
  folder.write("test.lua",
               "return { update = function(self) local node = game.find('b')\n"
               "local box = node:component('Box')\n" +
                   code + "\nend }");
  Game game;
  enableLua(game);
  must(game.create(folder.path("main.scene.json"),
                   R"({"scripts": {"Box": "box.lua", "Test": "test.lua"}, "nodes": {
    "a": {"components": {"Test": {}}},
    "b": {"mesh": {"kind": "box"}, "children": {"c": {}},
          "components": {"Box": {"inbox": [2, 1], "items": [{"hp": 3}]}}}}})"));
  game.step();
  return Error{game.diagnostics()}.text();
}

TEST_F(LuaWrites, OneThatWouldBeDroppedIsAnError) {
  for (const char* code : {
           "table.insert(box.inbox, 7)",
           "table.insert(\nnode:component('Box')\n.inbox,\n7)",
           "self.got = table.remove(box.inbox)",
           "table.sort(box.inbox)",
           "table.move({ 5 }, 1, 1, 1, box.inbox)",
           "rawset(box.inbox, 1, 5)",
           "local push = table.insert; push(node.tags, 'x')",
           "table.remove(node.children)",
           "box.items[1].hp = 0",
           "box['items'][1]['hp'] = 0",
           "node:get('position')[2] = 1",
           "node.position[1], self.x = 1, 2",
           "node.material\n.color\n= '#f00'",
           "local inbox = box.inbox\ntable.insert(inbox, 7)",
           "local p = node.position\np[2] = p[2] + 1",
           "local p = node.position\nif p[2] < 1 then p[2] = 1 end",
           "for _, item in ipairs(box.items) do if item.hp > 0 then item.hp = item.hp - 1 end end",
           "local items = box.items\nlocal first = items[1]\nfirst.hp = 0",
           "for i = 1, 100 do node.position[2] = i // 100 end",
       }) {
    EXPECT_THAT(problemsOfUpdate(code), testing::HasSubstr("gives a copy")) << code;
  }
}

TEST_F(LuaWrites, ACopyThatIsUsedOrAssignedBackIsTheScriptsOwn) {
  for (const char* code : {
           "local inbox = box.inbox; table.insert(inbox, 7); box.inbox = inbox; assert(#box.inbox == 3)",
           "local inbox = box.inbox; table.sort(inbox); assert(inbox[1] == 1 and box.inbox[1] == 2)",
           "local inbox = box.inbox; while #inbox > 0 do self.last = table.remove(inbox) end",
           "local inbox = box.inbox; self.last = table.remove(inbox)",
           "local p = node.position; p[2] = 5; game.spawn({ position = p })",
           "local p = node.position; self.kept = p; p[2] = 5",
           "local p = node.position; while p[2] < 5 do p[2] = p[2] + 1 end",
           "local p = node.position; local function height() return p[2] end; p[2] = 5; height()",
           "repeat local p = node.position; p[2] = 5 until p[2] == 5",
           "local items = box.items; for _, item in ipairs(items) do item.hp = 0 end; box.items = items",
           "local items = box.items; for _, item in ipairs(items) do item.hp = 0; self.n = items[1].hp end",
           "local items = box.items; local first = items[1]; items[1].hp = 0; self.n = first.hp",
           "local t = { node.position[1], y = 1 }; self.same = node.position[1] == 0",
           "game.remove(table.remove(node.children))",
           "node.children[1].position = { 1, 2, 3 }",
       }) {
    EXPECT_EQ(problemsOfUpdate(code), "") << code;
  }
}

TEST_F(LuaWrites, AWorldPositionThatCannotBeKeptIsAnError) {
  openUpdating("game.find('c').worldPosition = { 1, 0, 0 }", R"("b": {"scale": 0, "children": {"c": {}}})");
  EXPECT_THAT(problems(), isOneProblemWith("zero scale"));
}

}  // namespace
}  // namespace diorama::test
