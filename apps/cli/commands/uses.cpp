#include <fmt/core.h>

#include <array>
#include <diorama/game.hpp>
#include <diorama/refactor.hpp>
#include <diorama/script.hpp>

#include "budgets.hpp"
#include "command.hpp"
#include "console.hpp"

namespace diorama::cli {
namespace {

void printUse(const Use& use, bool asJson) {
  static constexpr std::array<const char*, 6> kKinds{"prefab",   "model",     "file",
                                                     "override", "reference", "script"};
  const char* kind = kKinds.at(static_cast<std::size_t>(use.kind));
  if (asJson) {
    printLine(Value(Value::Object{{"file", use.where.file},
                                  {"line", use.where.line},
                                  {"column", use.where.column},
                                  {"kind", kind},
                                  {"node", use.node.empty() ? Value() : Value(use.node)},
                                  {"written", use.written}})
                  .text());
    return;
  }
  printLine(fmt::format("{}{}: {} {}{}", use.where.file,
                        use.where.line > 0 ? fmt::format(":{}:{}", use.where.line, use.where.column) : "",
                        kind, Value(use.written).text(),
                        use.node.empty() ? "" : " in " + Value(use.node).text()));
}

Result<> runUses(const Arguments& arguments) {
  Game game({.world = worldOptions(arguments.text("--project"))});
  // An `$expr` may choose a prefab.
  enableLua(game);

  progress("Reading the project");
  const auto uses = findUses(game.workspace(), arguments.text("FILE"), arguments.text("KEY"));
  if (!uses) return fail(uses.error());
  report(uses->unread);
  for (const Use& use : uses->list) printUse(use, arguments.has("--json"));
  if (uses->list.empty()) note("Nothing in the project uses it.");
  return {};
}

const Registration kUsesCommand({
    .name = "uses",
    .group = Group::Look,
    .summary = "List the places in the project that depend on a file or a node",
    .details = "With --json each is a line with file, line, column, kind, node and written.",
    .arguments = {{"FILE", "A scene, a model, an image, a script or any other file"},
                  {"[KEY]", "A node of that scene, or the path of a part of that model"}},
    .options = {kProjectOption},
    .examples = {{"uses lamp.scene.json", "Every instance of a prefab"},
                 {"uses lamp.scene.json bulb", "The overrides and references that reach one of its nodes"}},
    .run = runUses,
});

}  // namespace
}  // namespace diorama::cli
