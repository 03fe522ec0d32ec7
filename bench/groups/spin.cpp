// A whole frame, matrices included, in which every node has an aspect that turns it.
#include <fmt/core.h>

#include <cmath>
#include <diorama/game.hpp>
#include <diorama/script.hpp>

#include "bench.hpp"
#include "script/sandbox/lua_api.hpp"

namespace diorama::bench {
namespace {

/// One second, in which the last node turns a quarter.
constexpr int kSpinFrames = 60;

constexpr const char* kLuaSpin = R"(
return {
  fields = { speed = 90, angle = 0 },
  update = function(self, dt)
    self.angle = (self.angle + self.speed * dt) % 360
    self.node.eulerAngles = { 0, self.angle, 0 }
  end,
})";

/// The same statements in one loop, where a node is a plain table.
constexpr const char* kBareSpin = R"(
local all = {}
for i = 1, 10000 do all[i] = { speed = 81 + (i - 1) % 10, angle = 0, node = {} } end
return function(dt)
  for i = 1, #all do
    local self = all[i]
    self.angle = (self.angle + self.speed * dt) % 360
    self.node.eulerAngles = { 0, self.angle, 0 }
  end
  return all[#all].angle
end)";

double timeSpinFrames(const Context& context, int count, std::string_view type, std::string_view scripts) {
  std::string text = fmt::format(R"({{"scripts": {{{}}}, "nodes": {{)", scripts);
  for (int i = 0; i < count; ++i) {
    text += fmt::format(R"("n{0}": {{"position": [{0}, 0, 0], "components": {{"{1}": {{"speed": {2}}}}}}},)",
                        i, type, 81 + i % 10);
  }
  Game game;
  enableLua(game);
  const Scene scene = must(game.open(context.write("spin.scene.json", text + "}}")));
  const double ms = Report{fmt::format("spin{}", count)}.time("frame", kSpinFrames, [&] { game.step(); });
  const Affine last = game.world().worldMatrix(scene.find(fmt::format("n{}", count - 1)));
  require(std::abs(last.axis(2).x - 1) < 1e-3F && game.diagnostics().empty(), "a quarter turn");
  return ms;
}

double timeBareLua(const Report& report) {
  const std::unique_ptr<lua_State, void (*)(lua_State*)> state(luaL_newstate(), lua_close);
  lua_State* L = state.get();
  require(!luaL_dostring(L, kBareSpin), "the bare loop loads");
  const double ms = report.time("bare_lua", kSpinFrames, [&] {
    lua_settop(L, 1);
    lua_pushvalue(L, 1);
    lua_pushnumber(L, 1.0 / 60);
    lua_call(L, 1, 1);
  });
  require(std::abs(lua_tonumber(L, -1) - 90) < 1e-6, "a quarter turn in bare Lua");
  return ms;
}

void measureSpin(const Context& context) {
  timeSpinFrames(context, 100'000, "Spin", "");
  context.write("spin.lua", kLuaSpin);
  const double scripted = timeSpinFrames(context, 10'000, "LuaSpin", R"("LuaSpin": "spin.lua")");
  const Report report{"spin10000"};
  report.value("lua_over_bare", scripted / timeBareLua(report), "ratio", {.atMost = 3});
}

const Group kSpinGroup("spin", "100,000 aspects in C++, and 10,000 in Lua", measureSpin);

}  // namespace
}  // namespace diorama::bench
