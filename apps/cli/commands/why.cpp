#include <fmt/core.h>

#include "command.hpp"
#include "console.hpp"
#include "open.hpp"

namespace diorama::cli {
namespace {

std::string assignmentAsText(const Assignment& assignment) {
  const auto& [file, line, column] = assignment.where;
  return fmt::format("{}: {}{}", line == 0 ? file : fmt::format("{}:{}:{}", file, line, column),
                     assignment.value.text(),
                     !assignment.choice.empty() ? "  (variant " + assignment.choice + ")"
                     : assignment.isOverride    ? "  (override)"
                                                : "");
}

/// An argument that a value depends on.
struct UsedArgument {
  NodeId instance;
  std::string name;
};

Value assignmentAsJson(const Assignment& assignment) {
  Value line = Value::Object{{"file", assignment.where.file},
                             {"line", assignment.where.line},
                             {"column", assignment.where.column},
                             {"value", assignment.value},
                             {"override", assignment.isOverride}};
  if (!assignment.choice.empty()) line.set("variant", assignment.choice);
  return line;
}

/// Prints the assignments, and below the winner those of each argument that it takes, at any depth.
void printAssignments(const Arguments& arguments, const World& world, std::vector<Assignment> assignments,
                      const UsedArgument* of = nullptr, std::size_t depth = 0) {
  // Defaults may name each other in a circle.
  constexpr std::size_t kDeepest = 16;
  const std::string indent(4 * depth, ' ');
  for (Assignment& assignment : assignments) {
    assignment.value = world.addressed(assignment.value);
    Value json = assignmentAsJson(assignment);
    if (of != nullptr) json.set("argument", of->name);
    if (of != nullptr) json.set("instance", of->instance ? Value(world.address(of->instance)) : Value());
    printLine(arguments.has("--json") ? json.text() : indent + assignmentAsText(assignment));
    if (&assignment != &assignments.front() || depth == kDeepest) continue;
    for (const std::string& name : assignment.parameters) {
      const UsedArgument used{assignment.instance, name};
      const Value value = (used.instance ? world.arguments(used.instance) : world.sceneArguments())[name];
      if (!arguments.has("--json")) {
        printLine(fmt::format("{}  {} of {} is {}", indent, name,
                              used.instance ? world.address(used.instance) : "the scene",
                              world.addressed(value).text()));
      }
      printAssignments(arguments, world,
                       used.instance ? world.why(used.instance, "args." + name) : world.why("args." + name),
                       &used, depth + 1);
    }
  }
}

Result<> runWhy(const Arguments& arguments) {
  const auto opened = openScene(arguments);
  if (!opened) return fail(opened.error());
  const World& world = opened->world;
  const bool ofFile = arguments.text("ADDRESS") == "/";
  const Result<NodeId> node = ofFile ? NodeId{} : world.require(arguments.text("ADDRESS"));
  if (!node) return fail(node.error());

  const std::string field = arguments.text("FIELD");
  const std::vector<Assignment> assignments = ofFile ? world.why(field) : world.why(*node, field);
  printAssignments(arguments, world, assignments);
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
    .details = "Below a winner that takes an argument, it lists the places that set that argument.",
    .opens = Opens::ForPlay,
    .arguments = {kSceneArgument,
                  {"ADDRESS", "The node, or / for the file's env, camera and scripts"},
                  {"FIELD", "Dotted, such as material.color, args.paint or components.Spin.speed"}},
    .options = {{"--json",
                 "Print results (file, line, column, value, override) and diagnostics as JSON lines"}},
    .examples = {{"why town.scene.json house3/door/leaf material.color", "Which file painted this door"}},
    .run = runWhy,
});

}  // namespace
}  // namespace diorama::cli
