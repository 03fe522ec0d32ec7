#pragma once

#include <diorama/script.hpp>

#include "support/game_test.hpp"

namespace diorama::test {

/// A game with Lua, on budgets that are quick to spend.
class LuaTest : public GameTest {
 protected:
  explicit LuaTest(bool savesToDisk = false) : GameTest(savesToDisk) {
    enableLua(game, {.instructions = 2'000'000, .memory = std::size_t{8} << 20U});
  }

  /// Opens a scene in which the type `Test` is this script.
  void openWith(const std::string& script, const std::string& nodes = R"("a": {"components": {"Test": {}}})",
                Mode mode = Mode::Play) {
    folder.write("test.lua", script);
    open(nodes, mode, R"("scripts": {"Test": "test.lua"}, )");
  }
  /// The same for a type whose `update` is `body`, from line 2 on, and which has the field `out`.
  void openUpdating(const std::string& body, const std::string& otherNodes = "") {
    openWith("return { fields = { out = { type = 'any' } }, update = function(self, dt)\n" + body + "\nend }",
             R"("a": {"components": {"Test": {}}},)" + otherNodes);
    game.step();
  }
  Value field(std::string_view address, const std::string& name) const {
    return world.get(at(address), "components.Test." + name);
  }
  /// What the script left in `self.out`, as JSON; or the problems, if there are any.
  std::string out() const {
    return problems().empty() ? world.addressed(field("a", "out")).text() : problems().front();
  }
};

}  // namespace diorama::test
