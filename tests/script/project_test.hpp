/// A project of version 2 scenes and their scripts, with a folder for saved games. JSON here has single
/// quotes.
#pragma once

#include <fmt/core.h>

#include "script/lua_test.hpp"

namespace diorama::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class LuaProject : public LuaTest {
 protected:
  LuaProject() : LuaTest(/*savesToDisk=*/true) {
    folder.write("diorama.project.json", "{}");
    listener_ = game.onEvent("log", [this](const EventInfo& event) {
      log.push_back(event.data.isString() ? event.data.asString() : world.addressed(event.data).text());
    });
  }

  /// Writes the script of a type. In it, `log(value)` adds to `log`.
  void script(const std::string& type, const std::string& source) {
    folder.write(type + ".lua", "local function log(value) game.emit('log', value) end " + source);
    if (scripts_.find("'" + type + "'") == std::string::npos)
      scripts_ += fmt::format("'{0}': '{0}.lua', ", type);
  }
  /// Writes a scene that names the scripts so far.
  std::string level(const std::string& name, const std::string& nodes,
                    const std::string& members = "") const {
    return folder.write(
        name, withDoubleQuotes(fmt::format("{{'diorama': 2, {}'scripts': {{{}}}, 'nodes': {{{}}}}}", members,
                                           scripts_, nodes)));
  }
  void play(const std::string& nodes = "'a': {'components': {'A': {}}}") {
    scene = must(game.open(level("main.scene.json", nodes)));
  }
  /// Runs frames, and takes what has been logged.
  std::vector<std::string> logAfter(int count = 1) {
    frames(count);
    return std::exchange(log, {});
  }

  std::vector<std::string> log;

 private:
  std::string scripts_;
  Subscription listener_;
};

}  // namespace diorama::test
