#include "command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace diorama::cli {
namespace {

std::map<std::string_view, Command>& commandTable() {
  static std::map<std::string_view, Command> table;
  return table;
}

/// Empty unless the whole text is numbers with one separator between each two.
template <class T>
std::vector<T> splitNumbers(std::string_view text, char separator) {
  std::vector<T> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    while (start < end && text[start] == ' ') ++start;
    T number{};
    const auto [stop, error] = std::from_chars(text.data() + start, text.data() + end, number);
    if (error != std::errc() || stop != text.data() + end || !std::isfinite(number)) return {};
    numbers.push_back(number);
    start = end + 1;
  }
  return numbers;
}

std::optional<int> readWholeNumber(std::string_view text) {
  const auto numbers = splitNumbers<int>(text, ',');
  if (numbers.size() != 1 || numbers[0] < 0) return std::nullopt;
  return numbers[0];
}

std::optional<Size> readPictureSize(std::string_view text) {
  const auto numbers = splitNumbers<int>(text, 'x');
  if (numbers.size() != 2 || numbers[0] <= 0 || numbers[1] <= 0) return std::nullopt;
  return Size{numbers[0], numbers[1]};
}

/// What a value should have been; empty when it fits its name.
std::string expectationMissed(std::string_view valueName, std::string_view value) {
  if (valueName == "N" && !readWholeNumber(value)) return "a whole number from 0 to 2147483647";
  if (valueName == "N|software" && value != "software" && !readWholeNumber(value))
    return "a GPU's number or `software`, as `diorama devices` lists them";
  if (valueName == "WxH" && !readPictureSize(value)) return "a width and a height, such as 1280x720";
  const std::size_t count = std::ranges::count(valueName, ',') + 1;
  if (count > 1 && splitNumbers<float>(value, ',').size() != count) {
    return fmt::format("{} numbers, {}", count, valueName);
  }
  return {};
}

/// An option's spelling from its long name on.
std::string_view longSpelling(std::string_view spelling) {
  const std::size_t start = spelling.find("--");
  return start == std::string_view::npos ? spelling : spelling.substr(start);
}

}  // namespace

std::string_view Parameter::name() const {
  const std::string_view rest = longSpelling(spelling.substr(spelling.starts_with('[') ? 1 : 0));
  return rest.substr(0, rest.find_first_of(" .]"));
}

std::string_view Parameter::shortName() const {
  return longSpelling(spelling) == spelling ? std::string_view() : spelling.substr(0, 2);
}

std::string_view Parameter::valueName() const {
  const std::string_view rest = longSpelling(spelling);
  const std::size_t space = rest.find(' ');
  if (space == std::string_view::npos) return {};
  return rest.substr(space + 1, rest.find("...") - space - 1);
}

std::vector<Parameter> Command::sharedOptions() const {
  std::vector<Parameter> shared;
  if (opens != Opens::Nothing) {
    shared = {{"--frames N", "First run N frames of 1/60 s, in play mode"},
              {"--arg NAME=VALUE...", "Give one of the scene's parameters or variant sets a value"},
              {"--input FILE", "Play keys from JSON lines; without --frames, up to the last line"},
              {"--seed N", "Give math.random other numbers (default: 0)"},
              {"--saves DIR", "The folder for game.save and game.load"},
              {"--edit", "Open in edit mode, where no aspect runs"},
              kProjectOption,
              {"--plugin LIB...", "Load C++ components, aspects and factories from a shared library"},
              {"--trust", "Load the plugins that diorama.project.json lists"}};
    if (loads != Loads::AroundTheView)
      shared.insert(shared.begin() + 1,
                    {"--around X,Y,Z", "Load only the cells that a viewer at this point would"});
  }
  shared.push_back({"--json", "Print diagnostics as JSON lines"});
  // A command may describe a shared option in its own words.
  std::erase_if(shared, [&](const Parameter& option) {
    return std::ranges::find(options, option.name(), &Parameter::name) != options.end();
  });
  return shared;
}

Registration::Registration(Command command) {
  const std::string_view name = command.name;
  commandTable().emplace(name, std::move(command));
}

const std::map<std::string_view, Command>& commands() { return commandTable(); }

Failure wrongUsage(std::string message) { return fail(kUsageCode, std::move(message)); }

std::string Arguments::text(std::string_view name) const { return has(name) ? list(name).back() : ""; }

const std::vector<std::string>& Arguments::list(std::string_view name) const {
  static const std::vector<std::string> kNone;
  const auto found = values_.find(name);
  return found == values_.end() ? kNone : found->second;
}

std::optional<int> Arguments::number(std::string_view name) const { return readWholeNumber(text(name)); }

std::optional<Size> Arguments::size(std::string_view name) const { return readPictureSize(text(name)); }

std::vector<double> Arguments::numbers(std::string_view name) const {
  return splitNumbers<double>(text(name), ',');
}

void Arguments::passOn(std::vector<std::string>& words, std::initializer_list<const char*> flags,
                       std::initializer_list<const char*> options) const {
  for (const char* flag : flags) {
    if (has(flag)) words.emplace_back(flag);
  }
  for (const char* option : options) {
    for (const std::string& value : list(option)) words.push_back(fmt::format("{}={}", option, value));
  }
}

Result<> Arguments::add(const Parameter& parameter, std::string value) {
  const std::string_view name = parameter.name();
  if (!parameter.valueName().empty() && !parameter.repeats() && has(name)) {
    return wrongUsage(fmt::format("{} may be given only once", name));
  }
  if (const std::string expected = expectationMissed(parameter.valueName(), value); !expected.empty()) {
    return wrongUsage(fmt::format("{} takes {}, not \"{}\"", name, expected, value));
  }
  values_[std::string(name)].push_back(std::move(value));
  return {};
}

}  // namespace diorama::cli
