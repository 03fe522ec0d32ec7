#include "assimp/text.hpp"

#include <algorithm>

namespace diorama::model_import {

std::string lowerCase(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lowered;
}

std::string_view takeLine(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const std::string_view line(
      text.begin(), std::ranges::find_if(text, [](char letter) { return letter == '\r' || letter == '\n'; }));
  text.remove_prefix(line.size());
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

std::vector<std::string_view> wordsOf(std::string_view line) {
  std::vector<std::string_view> words;
  for (std::size_t at = line.find_first_not_of(" \t"); at != std::string_view::npos;) {
    words.push_back(line.substr(at, line.find_first_of(" \t", at) - at));
    at = line.find_first_not_of(" \t", at + words.back().size());
  }
  return words;
}

std::string plainLines(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string lines;
  lines.reserve(text.size() + 1);
  for (std::string_view line = takeLine(text); !line.empty(); line = takeLine(text))
    lines.append(line).push_back('\n');
  return lines;
}

}  // namespace diorama::model_import
