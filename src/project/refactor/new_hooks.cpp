#include "project/refactor/new_hooks.hpp"

#include <fmt/core.h>

#include "assets/project/lua_strings.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"

namespace diorama {
namespace {

/// Whether the tokens from `at` on are `start = function`, `start(` after `function T.`, `on = { NAME =
/// function` or `on.NAME` that is being defined.
bool definesHook(const std::vector<LuaToken>& tokens, std::size_t at) {
  const auto is = [&](std::ptrdiff_t ahead, std::string_view code) {
    const auto place = static_cast<std::size_t>(static_cast<std::ptrdiff_t>(at) + ahead);
    return place < tokens.size() && tokens[place].is(code);
  };
  const bool followsFunction = is(-3, "function") && (is(-1, ".") || is(-1, ":"));
  if (is(-1, "local") || is(-2, "self")) return false;
  if (is(0, "start")) return (is(1, "=") && is(2, "function")) || (followsFunction && is(1, "("));
  if (!is(0, "on")) return false;
  return (is(1, "=") && is(2, "{") && is(4, "=") && is(5, "function")) ||
         (is(1, ".") && (followsFunction || (is(3, "=") && is(4, "function"))));
}

}  // namespace

Result<> checkNoNewHooks(const Document& document, const FileSource& files) {
  Error error;
  for (const auto& [type, written] : document.file().scripts) {
    const std::string path = pathBeside(document.path(), written);
    const std::string source = files.read(path).value_or("");
    const std::vector<LuaToken> tokens = luaTokens(source);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (!definesHook(tokens, at)) continue;
      error.diagnostics.push_back(
          {Severity::Error, "changes-meaning", locationIn(path, source, tokens[at].offset),
           fmt::format(
               R"({} is a plain member while a version 1 file names this script, and would be a hook in )"
               R"(version 2; rename it, or if that meaning is intended, write "diorama": 2 in {})",
               quote(tokens[at].text), fileNameOf(document.path()))});
    }
  }
  return error.diagnostics.empty() ? Result<>{} : fail(std::move(error));
}

}  // namespace diorama
