#include "help.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace diorama::cli {
namespace {

constexpr std::size_t kHelpWidth = 100;

/// Breaks text that starts at column `indent` into lines that all do. Its own line ends stay.
std::string wrapHelp(std::string_view text, std::size_t indent) {
  std::string result;
  std::size_t column = indent;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(" \n", start), text.size());
    if (start > 0) {
      const bool breaks = text[start - 1] == '\n' || column + 1 + end - start > kHelpWidth;
      result += breaks ? '\n' + std::string(indent, ' ') : " ";
      column = breaks ? indent : column + 1;
    }
    result += text.substr(start, end - start);
    column += end - start;
    start = end + 1;
  }
  return result;
}

std::string helpSection(std::string_view title, const std::vector<Parameter>& rows, std::size_t width) {
  if (rows.empty()) return {};
  for (const Parameter& row : rows) width = std::max(width, row.spelling.size());
  std::string text = fmt::format("\n{}:\n", title);
  for (const Parameter& row : rows) {
    text += fmt::format("  {:{}}  {}\n", row.spelling, width, wrapHelp(row.help, width + 4));
  }
  return text;
}

}  // namespace

std::string synopsis(const Command& command) {
  std::string line;
  for (const Parameter& argument : command.arguments) line += fmt::format("{} ", argument.spelling);
  for (const Parameter& option : command.options) {
    const std::string_view name = option.shortName().empty() ? option.name() : option.shortName();
    if (option.required) line += fmt::format("{} {} ", name, option.valueName());
  }
  return line + "[OPTIONS]";
}

std::vector<CommandGroup> commandGroups() {
  std::vector<CommandGroup> groups{{"Look"}, {"Change"}, {"Save and share"}, {"Run"}};
  for (const auto& [name, command] : commands()) {
    groups.at(static_cast<std::size_t>(command.group)).commands.push_back({name, command.summary});
  }
  return groups;
}

std::string programHelp() {
  std::string text = fmt::format("{}\n\nUsage: diorama COMMAND [ARGUMENTS]\n", kProgramPurpose);
  for (const CommandGroup& group : commandGroups()) text += helpSection(group.heading, group.commands, 10);
  return fmt::format(
      "{}\n`diorama COMMAND --help` explains a command, and `diorama --version` prints the version.\n{}\n",
      text, kExitStatusHelp);
}

std::string commandHelp(const Command& command) {
  constexpr std::size_t kNameWidth = 18;
  std::string text =
      fmt::format("{}.\n\nUsage: diorama {} {}\n", command.summary, command.name, synopsis(command));
  if (!command.details.empty()) text += fmt::format("\n{}\n", wrapHelp(command.details, 0));
  text += helpSection("Arguments", command.arguments, kNameWidth);
  text += helpSection("Options", command.options, kNameWidth);
  text += helpSection("Shared options", command.sharedOptions(), kNameWidth);
  if (!command.examples.empty()) text += "\nExamples:\n";
  for (const Example& example : command.examples) {
    if (!example.meaning.empty()) text += fmt::format("  # {}\n", example.meaning);
    text += fmt::format("  diorama {}\n", example.line);
  }
  return text;
}

}  // namespace diorama::cli
