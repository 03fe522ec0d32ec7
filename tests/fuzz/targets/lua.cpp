// Each line is a Lua statement, which the script probe.lua runs in the project's level.scene.json. An error
// ends only that line, and the line `--` ends a frame.
#include "assets/project/lua_modules.hpp"
#include "assets/project/lua_strings.hpp"
#include "fuzz/targets/grammar.hpp"
#include "fuzz/targets/playing.hpp"
#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {
namespace {

/// Packs and refactorings read scripts without Lua.
void checkScriptScans(std::string_view source) {
  for (const Requirement& requirement : luaRequirements(source))
    require(requirement.offset <= source.size(), "a module's name is in the script", requirement.name);
  for (const std::string_view name : luaOverrideNames(source))
    require(source.find(name) != std::string_view::npos, "an override's name is in the script");
}

}  // namespace

bool runLua(std::string_view input) {
  checkScriptScans(input);
  int frames = 3;
  std::string script = "frames = { function(self)\n";
  for (const std::string_view line : linesOf(input)) {
    frames += line == "--" ? 1 : 0;
    script += line == "--" ? "end, function(self)\n" : "try(function() " + std::string(line) + " end)\n";
  }
  if (frames > 16) return false;
  script += "end }\n" + sampleProject().at("probe.lua");
  return checkPlaying(Bundle{"", {{"probe.lua", script}}}.project(), kLevel, frames);
}

Inputs luaSeeds() {
  const Grammar grammar(wordsOf("lua"));
  Inputs seeds;
  for (unsigned seed = 1; seed <= 6; ++seed) seeds.push_back(grammar.program(24, seed * 7919));
  return seeds;
}

}  // namespace diorama::fuzz
