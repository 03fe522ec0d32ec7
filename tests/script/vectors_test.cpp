#include "script/lua_test.hpp"

namespace diorama::test {
namespace {

class LuaVectors : public LuaTest {
 protected:
  /// The value of an expression as JSON, or the error.
  std::string valueOf(const std::string& expression) {
    game.workspace().close(scene);
    const std::string script = "test" + std::to_string(++count_) + ".lua";
    folder.write(script,
                 "return { fields = { out = { type = 'any' } }, attach = function(self)\nself.out = " +
                     expression + " end }");
    open(R"("a": {"components": {"Test": {}}})", Mode::Play, R"("scripts": {"Test": ")" + script + "\"}, ");
    return out();
  }
  Vec3 vectorOf(const std::string& expression) {
    return json(valueOf(expression)).asVec3().value_or(Vec3(-99));
  }

 private:
  int count_ = 0;
};

TEST_F(LuaVectors, HaveOperatorsAndMethods) {
  for (const auto& [expression, expected] : std::initializer_list<std::pair<const char*, const char*>>{

           {"{ 1, 1, 1 } + vec3(1, 2, 3) * 2 - vec3(1)", "[2, 4, 6]"},
           {"-(6 / vec3(1, 2, 3)) * vec3(1, 2, 3)", "[-6, -6, -6]"},
           {"{ vec3(2, 3, 6):length(), vec3(1, 2, 3):dot({ 4, 5, 6 }), vec3(1, 0, 0):distance({ 4, 4, 0 }) }",
            "[7, 32, 5]"},
           {"vec3(1, 0, 0):cross(vec3(0, 1, 0))", "[0, 0, 1]"},
           {"{ vec3(0, 0, 4):normalized(), vec3():normalized() }", "[[0, 0, 1], [0, 0, 0]]"},
           {"vec3(0):lerp({ 4, 8, 12 }, 0.25)", "[1, 2, 3]"},
           {"{ vec3(1) == vec3(1, 1, 1), vec3(1) == vec3(2), #vec3(), vec3(7, 8, 9).y, vec3(7, 8, 9)[3] }",
            "[true, false, 3, 8, 9]"},
           {"vec3(1, 2)", ".lua:2:"},
           {"vec3(1) + 'up'", ".lua:2:"}}) {
    EXPECT_THAT(valueOf(expression), testing::HasSubstr(expected)) << expression;
  }
}

TEST_F(LuaVectors, RotationsTurnAsNodesDo) {
  EXPECT_TRUE(near(vectorOf("quat({ 0, 1, 0 }, 90) * vec3(1, 0, 0)"), {0, 0, -1}));
  EXPECT_TRUE(near(vectorOf("quat(0, 90, 0) * quat(90, 0, 0) * vec3(0, 1, 0)"), {1, 0, 0}));
  EXPECT_TRUE(near(vectorOf("quat(0, 90, 0):inverse() * vec3(1, 0, 0)"), {0, 0, 1}));
  EXPECT_TRUE(
      near(vectorOf("quat(0, 170, 0):lerp(quat(0, -150, 0), 0.5):eulerAngles()"), {0, -170, 0}, 0.01F));
  EXPECT_TRUE(
      near(vectorOf("(function() self.node.rotation = quat(10, 20, 30); return self.node.eulerAngles end)()"),
           {10, 20, 30}, 0.01F));
}

TEST_F(LuaVectors, WhatANodeGivesIsOneAndStillAList) {
  EXPECT_EQ(valueOf("{ (self.node.scale * 2).z, self.node.rotation.w, table.unpack(self.node.worldPosition + "
                    "vec3(1, 2, 3)) }"),
            "[2, 1, 1, 2, 3]");
  EXPECT_THAT(valueOf("1; self.node.position.y = 1"), testing::HasSubstr("copy"));
  EXPECT_EQ(
      valueOf(
          "1; local p = self.node.position; p.y = 4; self.node.position = p; self.out = self.node.position"),
      "[0, 4, 0]");
}

}  // namespace
}  // namespace diorama::test
