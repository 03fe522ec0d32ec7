#include "support/far.hpp"

#include "script/lua_test.hpp"

namespace diorama::test {
namespace {

using LuaFarAway = LuaTest;

TEST_F(LuaFarAway, ScriptsReadAndWriteAllDigits) {
  openUpdating(R"(local peg = game.find('peg')
    for i = 1, 100 do peg.position = peg.position + vec3(0.001, 0, 0) end
    self.node.worldPosition = peg:toWorld({ 0, 0, 0.3 })
    self.node:lookAt(peg)
    local hit = game.pick(self.node.worldPosition, { 0, 0, -1 })
    self.out = { hit.point, peg:toLocal(hit.point) })",
               R"("peg": {"mesh": {"kind": "box", "size": 0.1}, "position": [10000000.37, 0, -5400000.2]})");
  ASSERT_THAT(problems(), testing::IsEmpty());
  EXPECT_TRUE(isAt(world.exactPosition(at("a")), {10000000.47, 0, -5399999.9}));
  EXPECT_TRUE(near(world.worldMatrix(at("a")).axis(2), {0, 0, 1}));
  EXPECT_TRUE(isAt(field("a", "out")[0].asDVec3().value(), {10000000.47, 0, -5400000.15}));
  EXPECT_TRUE(isAt(field("a", "out")[1].asDVec3().value(), {0, 0, 0.05}));
}

TEST_F(LuaFarAway, AFollowerKeepsToItsPath) {
  open(withDoubleQuotes(
      R"('path': {'position': [10000000.37, 0, 0], 'children': {'from': {}, 'to': {'position': [3, 0, 0]}}},
    'car': {'components': {'FollowPath': {'path': {'$ref': 'path'}, 'speed': 0.6}}})"));
  frames(10);
  EXPECT_TRUE(isAt(world.exactPosition(at("car")), {10000000.47, 0, 0}));
}

}  // namespace
}  // namespace diorama::test
