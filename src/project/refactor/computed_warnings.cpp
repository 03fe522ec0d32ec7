#include "project/refactor/computed_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "assets/project/lua_strings.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/links.hpp"

namespace diorama {
namespace {

bool drawsWithoutSeed(const std::string& source) {
  const std::vector<LuaToken> tokens = luaTokens(source);
  const auto has = [&](std::string_view word) {
    return std::ranges::any_of(tokens, [&](const LuaToken& token) { return token.is(word); });
  };
  return has("math") && has("random") && !has("randomseed");
}

std::set<std::string> unseededExpressionsIn(const Value& value) {
  std::set<std::string> sources;
  walkForms(value, nullptr, [&](const Value& form) {
    if (drawsWithoutSeed(form["$expr"].asString())) sources.insert(form["$expr"].asString());
  });
  return sources;
}

}  // namespace

void warnOfReseeding(ProjectDraft& draft, const Value& before, const Value& after,
                     const std::function<Location()>& where) {
  const std::set<std::string> drawing = unseededExpressionsIn(after);
  if (drawing.empty() || std::ranges::includes(unseededExpressionsIn(before), drawing)) return;
  draft.warn("play-changed",
             "this `$expr` will draw other random numbers, since math.random is seeded from its text, which "
             "changes; to keep a value, write it out first",
             where());
}

Diagnostics unfollowedPaths(FileReadings& readings, SourceFile& file,
                            const std::function<std::string(const std::string&)>& respell) {
  Diagnostics warnings;
  for (const ComputedName& name : readings.computedNames(file)) {
    const std::string wanted = name.field->file ? respell(name.text) : name.text;
    if (wanted == name.text) continue;
    warnings.push_back(
        {Severity::Warning, "not-rewritten", file.document->locate(name.def, name.at),
         fmt::format("this is computed as the string {}, which must become {}; change that by hand, "
                     "or use a parameter of type asset, whose paths follow",
                     quote(name.text), quote(wanted))});
  }
  return warnings;
}

Diagnostics pathsBrokenInCopy(Scene scene, const std::string& copy) {
  if (!scene) return {};
  WorkspaceState& state = scene.workspace().state();
  SourceFile& file = *state.fileOf(scene.id());
  const std::string& original = file.document->path();
  if (folderOf(absolutePath(copy)) == folderOf(absolutePath(original))) return {};
  FileReadings readings(state.library());
  Diagnostics warnings =
      unfollowedPaths(readings, file, [&](const std::string& text) { return rebased(text, original, copy); });
  for (Diagnostic& warning : warnings)
    warning.message.insert(0, fmt::format("in the copy {}, ", quote(copy)));
  return warnings;
}

}  // namespace diorama
