#include "fuzz/targets/grammar.hpp"

#include <algorithm>

#include "fuzz/targets/inputs.hpp"

namespace diorama::fuzz {

Grammar::Grammar(std::span<const std::string> rules) {
  for (std::string_view rule : rules) {
    std::vector<std::string>& choices = choices_[std::string(takeUpTo(rule, " "))];
    while (!rule.empty()) choices.emplace_back(takeUpTo(rule, " | "));
  }
}

std::string Grammar::expand(std::string_view text, std::minstd_rand& random, int depth) const {
  // From this depth on, a name takes its first text, which must therefore lead to an end.
  constexpr int kDeepest = 9;
  std::string result;
  while (!text.empty()) {
    const auto rule = text[0] == '<' ? choices_.find(text.substr(0, text.find('>') + 1)) : choices_.end();
    if (rule == choices_.end()) {
      result += text[0];
      text.remove_prefix(1);
      continue;
    }
    result += expand(rule->second[depth < kDeepest ? random() % rule->second.size() : 0], random, depth + 1);
    text.remove_prefix(rule->first.size());
  }
  return result;
}

std::string Grammar::program(std::size_t lines, unsigned seed) const {
  std::minstd_rand random(seed);
  std::string text;
  for (; lines > 0; --lines) text += expand("<line>\n", random);
  return text;
}

std::string Grammar::mutate(std::string_view text, std::string_view donor, unsigned seed) const {
  std::minstd_rand random(seed);
  std::vector<std::string_view> lines = linesOf(text);
  const std::vector<std::string_view> donated = linesOf(donor);
  const auto place = [&](std::size_t count) { return static_cast<std::ptrdiff_t>(random() % count); };
  const std::string fresh = expand("<line>", random);
  if (!lines.empty() && random() % 3 == 0) lines.erase(lines.begin() + place(lines.size()));
  for (auto count = random() % 4; count > 0 && !donated.empty() && text != donor; --count)
    lines.insert(lines.begin() + place(lines.size() + 1), donated[place(donated.size())]);
  if (lines.size() > 1 && random() % 4 == 0)
    std::swap(lines[place(lines.size())], lines[place(lines.size())]);
  if (random() % 4 != 0) lines.insert(lines.begin() + place(lines.size() + 1), fresh);
  std::string result;
  for (const std::string_view line : lines) result.append(line).append("\n");
  return result;
}

}  // namespace diorama::fuzz
