#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "describe.hpp"

namespace diorama::cli {
namespace {

/// What a shell can offer for a value.
enum class Offer : std::uint8_t { Nothing, Files, Folders };

Offer offerFor(std::string_view valueName) {
  constexpr std::array<std::string_view, 12> kNoPaths{
      "ADDRESS", "A:B", "FIELD", "IP", "JSON", "KEY", "N", "N|software", "TAG", "URL", "VALUE", "WxH"};
  if (valueName == "DIR") return Offer::Folders;
  const bool numbers = valueName.find(',') != std::string_view::npos;
  return numbers || std::ranges::count(kNoPaths, valueName) > 0 ? Offer::Nothing : Offer::Files;
}

std::vector<Parameter> everyOption(const Command& command) {
  std::vector<Parameter> options = command.options;
  for (const Parameter& shared : command.sharedOptions()) options.push_back(shared);
  options.push_back({"-h, --help", "Explain this command"});
  return options;
}

std::string withBackslashes(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter == '\n' ? ' ' : letter;
  }
  return result;
}

std::string fishWord(std::string_view text) { return '\'' + withBackslashes(text, "\\'") + '\''; }
std::string zshWord(std::string_view text) { return '"' + withBackslashes(text, "\\\"$`") + '"'; }

std::string_view zshAction(std::string_view valueName) {
  const Offer offer = offerFor(valueName);
  if (offer == Offer::Nothing) return " ";
  return offer == Offer::Files ? "_files" : "_files -/";
}

/// The words that `_arguments` takes for one command.
std::vector<std::string> zshSpecifications(const Command& command) {
  std::vector<std::string> result;
  for (const Parameter& option : everyOption(command)) {
    std::string rest = fmt::format("[{}]", withBackslashes(option.help, "\\[]:"));
    if (const std::string_view value = option.valueName(); !value.empty()) {
      rest += fmt::format(":{}:{}", withBackslashes(value, ":"), zshAction(value));
    }
    for (const std::string_view name : {option.name(), option.shortName()}) {
      if (!name.empty()) result.push_back(fmt::format("{}{}{}", option.repeats() ? "*" : "", name, rest));
    }
  }
  for (const Parameter& argument : command.arguments) {
    result.push_back(
        fmt::format("{}:{}:{}", argument.repeats() ? "*" : "", argument.name(), zshAction(argument.name())));
  }
  return result;
}

}  // namespace

std::string bashCompletion() {
  std::string names;
  std::string cases;
  for (const auto& [name, command] : commands()) {
    std::string options;
    std::array<std::string, 3> byOffer;
    for (const Parameter& option : everyOption(command)) {
      options += fmt::format("{} ", option.name());
      if (option.valueName().empty()) continue;
      std::string& list = byOffer.at(static_cast<std::size_t>(offerFor(option.valueName())));
      list += fmt::format("{} ", option.name());
      if (!option.shortName().empty()) list += fmt::format("{} ", option.shortName());
    }
    names += fmt::format("{} ", name);
    cases += fmt::format("    {}) options='{}' takes_text=' {}' takes_folder=' {}' ;;\n", name, options,
                         byOffer[static_cast<std::size_t>(Offer::Nothing)],
                         byOffer[static_cast<std::size_t>(Offer::Folders)]);
  }
  return fmt::format(R"sh(# Completion of diorama, for bash.
_diorama() {{
  local word=$2 previous=$3 options='' takes_text='' takes_folder=''
  case ${{COMP_WORDS[1]}} in
{}  esac
  COMPREPLY=()
  if ((COMP_CWORD == 1)) && [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W '--help --version' -- "$word")
  elif ((COMP_CWORD == 1)) || [[ ${{COMP_WORDS[1]}} == help ]]; then
    mapfile -t COMPREPLY < <(compgen -W '{}help' -- "$word")
  elif [[ $takes_text == *" $previous "* ]]; then
    return 0
  elif [[ $takes_folder == *" $previous "* ]]; then
    compopt -o dirnames
  elif [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
  else
    compopt -o default
  fi
}}
complete -F _diorama diorama
)sh",
                     cases, names);
}

std::string fishCompletion() {
  std::string text = R"(# Completion of diorama, for fish.
function __diorama_runs
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end
complete -c diorama -n '__diorama_runs ""' -l version -d 'Print the version'
complete -c diorama -n '__diorama_runs ""' -l help -d 'List the commands'
)";
  for (const auto& [name, command] : commands()) {
    text +=
        fmt::format("complete -c diorama -n '__diorama_runs \"\"; or __diorama_runs help' -f -a {} -d {}\n",
                    name, fishWord(command.summary));
    for (const Parameter& option : everyOption(command)) {
      text += fmt::format("complete -c diorama -n '__diorama_runs {}' -l {}", name, option.name().substr(2));
      if (!option.shortName().empty()) text += fmt::format(" -s {}", option.shortName().substr(1));
      if (!option.valueName().empty()) {
        const Offer offer = offerFor(option.valueName());
        text += offer == Offer::Files ? " -r" : " -x";
        if (offer == Offer::Folders) text += " -a '(__fish_complete_directories)'";
      }
      text += fmt::format(" -d {}\n", fishWord(option.help));
    }
  }
  return text;
}

std::string zshCompletion() {
  std::string names;
  std::string cases;
  for (const auto& [name, command] : commands()) {
    names += fmt::format("  {}\n", zshWord(fmt::format("{}:{}", name, command.summary)));
    cases += fmt::format("  {})\n    _arguments -S", name);
    for (const std::string& word : zshSpecifications(command)) cases += " \\\n      " + zshWord(word);
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef diorama
local -a diorama_commands=(
{})
if ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then
  compadd -- --help --version
  return
elif ((CURRENT == 2)) || [[ $words[2] == help ]]; then
  _describe command diorama_commands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     names, cases);
}

}  // namespace diorama::cli
