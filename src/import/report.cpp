#include <fmt/format.h>

#include <algorithm>
#include <diorama/import.hpp>
#include <span>

namespace diorama {
namespace {

/// A list for people names this many, and counts the rest.
constexpr std::size_t kNamedInAList = 3;

/// Names come from the source, and must not reach a terminal as commands.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
  return text;
}

std::string firstFew(std::span<const std::string> names) {
  const std::size_t shown = std::min(names.size(), kNamedInAList);
  std::string text = fmt::format("{}", fmt::join(names.first(shown), ", "));
  if (names.size() > shown) text += fmt::format(" and {} more", names.size() - shown);
  return printable(text);
}

Value listOf(const std::vector<std::string>& names) { return Value::Array(names.begin(), names.end()); }

}  // namespace

std::string ImportReport::text() const {
  std::string out = mainScene + "\n\nBrought over:\n";
  for (const auto& [kind, count] : brought) out += fmt::format("  {}: {}\n", kind, count);
  if (!leftOut.empty()) out += "\nNot brought over:\n";
  for (const auto& [kind, places] : leftOut)
    out += fmt::format("  {} ({}): {}\n", printable(kind), places.size(), firstFew(places));

  if (written.empty() && merged.empty()) out += "\nNo file has changed.";
  if (!written.empty())
    out += fmt::format("\nWrote {} file{}.", written.size(), written.size() == 1 ? "" : "s");
  if (!replaced.empty())
    out += fmt::format("\nReplaced, since only the source had changed: {}.", firstFew(replaced));
  if (!merged.empty()) out += fmt::format("\nMerged with your edits: {}.", firstFew(merged));
  if (!obsolete.empty())
    out += fmt::format("\nNot in this import, and left as they are: {}.", firstFew(obsolete));
  return out;
}

Value ImportReport::toJson() const {
  Value::Object places;
  for (const auto& [kind, names] : leftOut) places.emplace_back(kind, listOf(names));
  return Value::Object{
      {"scene", mainScene},           {"brought", Value::Object(brought.begin(), brought.end())},
      {"leftOut", std::move(places)}, {"written", listOf(written)},
      {"replaced", listOf(replaced)}, {"merged", listOf(merged)},
      {"obsolete", listOf(obsolete)}};
}

}  // namespace diorama
