#include "document/read/read_ahead.hpp"

#include <algorithm>
#include <diorama/threads.hpp>
#include <string>
#include <utility>
#include <vector>

namespace diorama {

void ReadAhead::start(std::string_view text, std::size_t lead, const Read& read) {
  constexpr std::size_t kLeastShare = 200 * kKilobyte;
  constexpr std::size_t kMostThreads = 8;
  const std::size_t left = text.size() - lead;
  const std::size_t shares = std::min({threadBudget(), kMostThreads, left / kLeastShare});
  const std::size_t keyAt = text.find_first_not_of(" \t\r\n", lead);
  if (keyAt == std::string_view::npos || text[keyAt] != '"') return;
  // On one line, the end of the node before has to stand in for the indentation.
  const std::string_view spaces = text.substr(lead, keyAt - lead);
  const std::string before = spaces.find('\n') == std::string_view::npos ? "}," : ",";
  const std::string boundary = before + std::string(spaces) + '"';
  std::vector<std::size_t> starts;
  for (std::size_t i = 1; i < shares; ++i) {
    const std::size_t from = lead + left / shares * i;
    const std::size_t found = text.substr(from, kLeastShare / 2).find(boundary);
    if (found != std::string_view::npos) starts.push_back(from + found + before.size());
  }
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::size_t until = i + 1 < starts.size() ? starts[i + 1] : text.size();
    ranges_.emplace_back(starts[i],
                         Task<ParsedRange>([read, from = starts[i], until] { return read(from, until); }));
  }
}

std::optional<ParsedRange> ReadAhead::takeAt(std::size_t lead) {
  while (!ranges_.empty() && ranges_.front().first < lead) ranges_.pop_front();
  if (ranges_.empty() || ranges_.front().first != lead) return std::nullopt;
  ParsedRange parsedRange = ranges_.front().second.get();
  ranges_.pop_front();
  if (parsedRange.end <= lead) return std::nullopt;
  return parsedRange;
}

}  // namespace diorama
