#include <filesystem>

#include "script/project_test.hpp"

namespace diorama::test {
namespace {

using Modules = LuaProject;

TEST_F(Modules, LoadOnceForAllScriptsWhichKeepTheirOwnGlobals) {
  folder.write("lib/count.lua", "inModule = true; local n = 0; return function() n = n + 1; return n end");
  script("A", "local count = require('lib.count'); mine = 1; return { start = function() log(count()) end }");
  script("B",
         "return { start = function() log({ require 'lib.count'(), mine == nil, inModule == nil }) end }");
  play("'a': {'components': {'A': {}}}, 'b': {'components': {'B': {}}}");
  EXPECT_THAT(logAfter(), ElementsAre("1", "[2, true, true]"));
  game.setMode(Mode::Edit);
  game.setMode(Mode::Play);
  EXPECT_THAT(logAfter(), ElementsAre("1", "[2, true, true]"));
}

TEST_F(Modules, StartFromTheProjectsRootWhereverTheScriptIs) {
  folder.write("util.lua", "return 'root'");
  folder.write("deep/util.lua", "return 'beside'");
  folder.write("deep/make.lua", "return function() return { { name = require('util') } } end");
  scene = must(
      game.open(folder.write("deep/main.scene.json", R"({"nodes": {"m": {"make": {"fn": "make.lua"}}}})")));
  EXPECT_TRUE(world.find("m/__generated/make/root"));
}

TEST_F(Modules, ThatRequireEachOtherAreAnErrorThatNamesThem) {
  folder.write("x.lua", "local y = require('y')\nreturn {}");
  folder.write("y.lua", "\nlocal x = require('x')\nreturn {}");
  script("A", "require('x') return {}");
  script("B", "return { update = function() log('runs') end }");
  play("'a': {'components': {'A': {}}}, 'b': {'components': {'B': {}}}");
  EXPECT_THAT(problems(), testing::Contains(testing::AllOf(HasSubstr("y.lua:2:"), HasSubstr("x -> y -> x"))));
  EXPECT_THAT(logAfter(), ElementsAre("runs"));
}

TEST_F(Modules, ReachNothingButTheProjectsLuaFiles) {
  const TempFolder outside;
  outside.write("secret.lua", "return 1");
  std::filesystem::create_directory_symlink(outside.root(), folder.path("link"));
  folder.write("compiled.lua", "\x1bLuaT");
  script("A", "return { on = { try = function(self, event) log((pcall(require, event.name))) end } }");
  play();
  const std::string sibling = std::filesystem::path(outside.root()).filename();
  for (const std::string& name : std::initializer_list<std::string>{
           outside.path("secret"), "../" + sibling + "/secret", "..." + sibling + ".secret", "link.secret",
           "compiled", "os", "io", "", "main.scene.json", std::string("A\0", 2)}) {
    game.emit("try", Value::Object{{"name", name}});
    EXPECT_THAT(logAfter(), ElementsAre("false")) << name;
  }
}

TEST_F(Modules, AChangeOnDiskLoadsTheirUsersAgain) {
  script("A", "local word = require('word'); return { update = function() log(word) end }");
  play();
  EXPECT_THAT(problems(), testing::Contains(testing::AllOf(HasSubstr("A.lua:1:"), HasSubstr("word.lua"))));
  const auto logWith = [&](const std::string& module) {
    folder.write("word.lua", module);
    game.refresh();
    return logAfter();
  };
  EXPECT_THAT(logWith("return 'one'"), ElementsAre("one"));
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_THAT(logWith("return 'second'"), ElementsAre("second"));
  EXPECT_THAT(logWith("return return"), ElementsAre("second"));
  EXPECT_THAT(problems(), isOneProblemWith("word.lua:1:"));
  EXPECT_THAT(logWith("return 'the third'"), ElementsAre("the third"));
  EXPECT_THAT(problems(), IsEmpty());
}

}  // namespace
}  // namespace diorama::test
