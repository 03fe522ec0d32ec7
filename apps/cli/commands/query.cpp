#include "command.hpp"
#include "console.hpp"
#include "open.hpp"
#include "query_lines.hpp"

namespace diorama::cli {
namespace {

Result<> runQuery(const Arguments& arguments) {
  const auto opened = openScene(arguments);
  if (!opened) return fail(opened.error());
  if (!arguments.has("ADDRESS")) printQueryLines(opened->world);
  for (const std::string& address : arguments.list("ADDRESS")) {
    if (const auto node = opened->world.require(address)) {
      printQueryLine(opened->world, *node);
    } else {
      report(node.error().diagnostics);
    }
  }
  return {};
}

const Registration kQueryCommand({
    .name = "query",
    .group = Group::Look,
    .summary = "Print nodes as JSON lines",
    .details = "Each line has address, parent, worldPosition, worldMatrix (by columns), visible, source, "
               "material and components. The last two hold what is set on the node, with overrides applied "
               "and no defaults.",
    .opens = Opens::ForPlay,
    .arguments = {kSceneArgument, {"[ADDRESS...]", "The nodes to print (default: all, depth first)"}},
    .examples = {{"query town.scene.json lamp1/arm", "Where a part of a prefab ended up"},
                 {"query town.scene.json car --frames 120", "Where a node is after two seconds of play"}},
    .run = runQuery,
});

}  // namespace
}  // namespace diorama::cli
