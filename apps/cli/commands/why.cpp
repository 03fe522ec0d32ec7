#include <fmt/core.h>

#include "command.hpp"
#include "console.hpp"
#include "open.hpp"

namespace diorama::cli {
namespace {

std::string assignmentAsText(const Assignment& assignment) {
  const auto& [file, line, column] = assignment.where;
  return fmt::format("{}: {}{}", line == 0 ? file : fmt::format("{}:{}:{}", file, line, column),
                     assignment.value.text(), assignment.isOverride ? "  (override)" : "");
}

std::string assignmentAsJson(const Assignment& assignment) {
  return Value(Value::Object{{"file", assignment.where.file},
                             {"line", assignment.where.line},
                             {"column", assignment.where.column},
                             {"value", assignment.value},
                             {"override", assignment.isOverride}})
      .text();
}

Result<> runWhy(const Arguments& arguments) {
  const auto opened = openScene(arguments);
  if (!opened) return fail(opened.error());
  const World& world = opened->world;
  const bool ofFile = arguments.text("ADDRESS") == "/";
  const Result<NodeId> node = ofFile ? NodeId{} : world.require(arguments.text("ADDRESS"));
  if (!node) return fail(node.error());

  const std::string field = arguments.text("FIELD");
  std::vector<Assignment> assignments = ofFile ? world.why(field) : world.why(*node, field);
  for (Assignment& assignment : assignments) {
    assignment.value = world.addressed(assignment.value);
    printLine(arguments.has("--json") ? assignmentAsJson(assignment) : assignmentAsText(assignment));
  }
  if (assignments.empty() && ofFile) {
    note(fmt::format("The scene does not set {}.", field));
  } else if (assignments.empty()) {
    const Value value = world.addressed(world.get(*node, field));
    note(fmt::format("No file sets {} on {}{}.", field, world.address(*node),
                     value.isNull() ? ", and it has no default" : "; it is " + value.text()));
  }
  return {};
}

const Registration kWhyCommand({
    .name = "why",
    .group = Group::Look,
    .summary = "List the files and lines that set a field, the winner first",
    .opens = Opens::ForPlay,
    .arguments = {kSceneArgument,
                  {"ADDRESS", "The node, or / for the file's env, camera and scripts"},
                  {"FIELD", "Dotted, such as material.color or components.Spin.speed"}},
    .options = {{"--json",
                 "Print results (file, line, column, value, override) and diagnostics as JSON lines"}},
    .examples = {{"why town.scene.json house3/door material.color", "Which file painted this door"}},
    .run = runWhy,
});

}  // namespace
}  // namespace diorama::cli
