#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "command.hpp"
#include "console.hpp"
#include "open.hpp"

namespace diorama::cli {
namespace {

/// Text with a line end or a terminal's escape in it is shown quoted.
std::string printable(const std::string& text) {
  const bool plain = std::ranges::none_of(text, [](unsigned char c) { return c < ' '; });
  return plain ? text : Value(text).text();
}

/// "mesh box" or "prefab lamp.scene.json".
std::string describeSource(Source source, const Value& definition) {
  const Value& value = definition[sourceName(source)];
  const Value& detail = value.isObject() ? value[source == Source::Make ? "fn" : "kind"] : value;
  return fmt::format("{}{}{}", sourceName(source), detail.isString() ? " " : "",
                     printable(detail.asString()));
}

std::string describeForTree(const World& world, NodeId node) {
  const Value definition = world.definition(node);
  std::string text = printable(world.name(node));
  if (const Source source = world.source(node); source != Source::None) {
    text += "  " + describeSource(source, definition);
  }
  for (const auto& [name, value] : definition["args"].members())
    text += fmt::format("  {}={}", printable(name), world.addressed(value).text());
  for (const auto& [type, fields] : definition["components"].members()) text += "  +" + printable(type);
  for (const std::string& tag : world.tags(node)) text += "  #" + printable(tag);
  if (!definition["active"].asBool(true)) text += "  (inactive)";
  if (!definition["visible"].asBool(true)) text += "  (hidden)";
  if (world.origin(node) == Origin::Generated) text += "  (generated)";
  for (const std::string& field : world.overridden(node)) {
    if (field == "parent") text += "  *parent";
    if (field == "parent" || field.starts_with("args.")) continue;

    text += fmt::format("  *{} = {}", printable(field), world.addressed(world.get(node, field)).text());
  }
  return text;
}

/// Without recursion: prefabs in prefabs can be thousands of levels deep.
void printTree(const World& world, std::vector<NodeId> tops, std::size_t depth) {
  struct Level {
    std::vector<NodeId> nodes;
    std::size_t next = 0;
    /// How much of `rails` stands before its nodes.
    std::size_t indent = 0;
  };
  std::vector<Level> levels{{std::move(tops)}};
  std::string rails;
  while (!levels.empty()) {
    Level& level = levels.back();
    if (level.next == level.nodes.size()) {
      levels.pop_back();
      continue;
    }
    const NodeId node = level.nodes[level.next++];
    const bool last = level.next == level.nodes.size();
    rails.resize(level.indent);
    print(rails);
    if (levels.size() > 1) {
      print(last ? "└─ " : "├─ ");
      rails += last ? "   " : "│  ";
    }
    print(describeForTree(world, node));
    std::vector<NodeId> children = world.children(node);
    if (levels.size() < depth) {
      levels.push_back({std::move(children), 0, rails.size()});
    } else if (!children.empty()) {
      print(fmt::format("  ({} {})", children.size(), children.size() == 1 ? "child" : "children"));
    }
    printLine("");
  }
}

Result<> runTree(const Arguments& arguments) {
  const auto opened = openScene(arguments);
  if (!opened) return fail(opened.error());
  std::vector<NodeId> tops = opened->world.roots();
  if (arguments.has("ADDRESS")) {
    const auto top = opened->world.require(arguments.text("ADDRESS"));
    if (!top) return fail(top.error());
    tops = {*top};
  }
  printTree(opened->world, std::move(tops),
            arguments.number("--depth").value_or(std::numeric_limits<int>::max()));
  return {};
}

const Registration kTreeCommand({
    .name = "tree",
    .group = Group::Look,
    .summary = "Show the hierarchy, with overridden values marked",
    .details = "A line gives the node's name and source, then the arguments that it is given, +Component, "
               "#tag, and *field = value for each "
               "value that an override sets. For scripts, use `diorama query`.",
    .opens = Opens::ForPlay,
    .arguments = {kSceneArgument, {"[ADDRESS]", "Show only this node and what is below it"}},
    .options = {{"--depth N", "Show N levels; 1 is the top level alone"}},
    .examples = {{"tree town.scene.json --depth 2", "An overview"},
                 {"tree town.scene.json lamp1", "One instance and its overrides"}},
    .run = runTree,
});

}  // namespace
}  // namespace diorama::cli
