#include "parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cctype>

namespace diorama::cli {
namespace {

/// CLI11 gives a meaning to words such as `[1,2]`, `-.5` and `++`. Behind this mark they pass untouched.
constexpr char kShield = '\x01';

bool looksLikeOption(const std::string& word) {
  return word.size() > 1 && word[0] == '-' &&
         (word[1] == '-' || std::isalpha(static_cast<unsigned char>(word[1])) != 0);
}

/// In reverse order, as CLI11 takes them.
std::vector<std::string> shielded(std::span<const std::string> words) {
  std::vector<std::string> result;
  bool optionsEnded = false;
  for (const std::string& word : words) {
    if (optionsEnded || !looksLikeOption(word)) {
      result.push_back(kShield + word);
    } else if (word == "--") {
      optionsEnded = true;
    } else {
      result.push_back(word);
    }
  }
  std::ranges::reverse(result);
  return result;
}

std::string unshielded(const std::string& word) { return word.substr(word.starts_with(kShield) ? 1 : 0); }

CLI::Option* declare(CLI::App& app, const Parameter& parameter) {
  std::string names(parameter.name());
  if (!names.starts_with('-')) {
    CLI::Option* argument = app.add_option(names)->required(!parameter.spelling.starts_with('['));
    return parameter.repeats() ? argument->expected(1, -1)->allow_extra_args() : argument;
  }
  if (!parameter.shortName().empty()) names.append(",").append(parameter.shortName());
  if (parameter.valueName().empty()) return app.add_flag(names)->disable_flag_override();
  return app.add_option(names)->type_name("value")->required(parameter.required)->take_all();
}

}  // namespace

Result<Arguments> parseArguments(const Command& command, std::span<const std::string> words) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<std::pair<Parameter, const CLI::Option*>> declared;
  for (const auto& parameters : {command.arguments, command.options, command.sharedOptions()}) {
    for (const Parameter& parameter : parameters) declared.emplace_back(parameter, declare(app, parameter));
  }

  std::string problem;
  try {
    app.parse(shielded(words));
  } catch (const CLI::ParseError& error) {
    problem = error.what();
  }
  // A misspelt option explains a missing one, so it is reported first.
  if (const auto extras = app.remaining(); !extras.empty()) {
    const std::string& word = extras.front();
    problem = word.starts_with(kShield) ? "one argument too many: \"" + unshielded(word) + '"'
                                        : "there is no option " + word;
  }
  if (!problem.empty()) return wrongUsage(problem);

  Arguments arguments(command);
  for (const auto& [parameter, option] : declared) {
    for (const std::string& value : option->results()) {
      if (!parameter.valueName().empty() && value.starts_with("--")) {
        return wrongUsage(std::string(parameter.name()) + " needs a value before " + value);
      }
      if (auto added = arguments.add(parameter, unshielded(value)); !added) return fail(added.error());
    }
  }
  return arguments;
}

}  // namespace diorama::cli
