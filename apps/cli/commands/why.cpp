#include <fmt/core.h>

#include "command.hpp"
#include "console.hpp"
#include "open.hpp"

namespace diorama::cli {
namespace {

std::string settingAsText(const Setting& setting) {
  const auto& [file, line, column] = setting.where;
  return fmt::format("{}: {}{}", line == 0 ? file : fmt::format("{}:{}:{}", file, line, column),
                     setting.value.text(), setting.isOverride ? "  (override)" : "");
}

std::string settingAsJson(const Setting& setting) {
  return Value(Value::Object{{"file", setting.where.file},
                             {"line", setting.where.line},
                             {"column", setting.where.column},
                             {"value", setting.value},
                             {"override", setting.isOverride}})
      .text();
}

Result<> runWhy(const Arguments& arguments) {
  const auto opened = openScene(arguments);
  if (!opened) return fail(opened.error());
  const World& world = opened->world;
  const auto node = world.require(arguments.text("ADDRESS"));
  if (!node) return fail(node.error());

  const std::string field = arguments.text("FIELD");
  std::vector<Setting> settings = world.why(*node, field);
  for (Setting& setting : settings) {
    setting.value = world.addressed(setting.value);
    printLine(arguments.has("--json") ? settingAsJson(setting) : settingAsText(setting));
  }
  if (settings.empty()) {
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
                  {"ADDRESS", "The node"},
                  {"FIELD", "Dotted, such as material.color or components.Spin.speed"}},
    .options = {{"--json",
                 "Print results (file, line, column, value, override) and diagnostics as JSON lines"}},
    .examples = {{"why town.scene.json house3/door material.color", "Which file painted this door"}},
    .run = runWhy,
});

}  // namespace
}  // namespace diorama::cli
