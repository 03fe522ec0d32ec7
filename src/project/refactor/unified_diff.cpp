#include <fmt/core.h>

#include <algorithm>
#include <diorama/refactor.hpp>
#include <unordered_map>

#include "core/text.hpp"

namespace diorama {
namespace {

using DiffLines = std::vector<std::string_view>;
constexpr std::size_t kContextLines = 3;

/// The lines [oldStart, oldEnd) give way to [newStart, newEnd).
struct LineSwap {
  std::size_t oldStart, oldEnd, newStart, newEnd;
};

/// After a difference it picks up at the nearest pair of equal lines. That is not always the shortest
/// diff, but it takes little more than linear time however much has changed. (The diff library dtl is not
/// used because its version 1.20 does not compile with Clang 19.)
std::vector<LineSwap> lineSwaps(const DiffLines& before, const DiffLines& after) {
  std::unordered_map<std::string_view, std::vector<std::size_t>> places;
  for (std::size_t j = 0; j < after.size(); ++j) places[after[j]].push_back(j);
  std::vector<LineSwap> swaps;
  for (std::size_t i = 0, j = 0; i < before.size() || j < after.size(); ++i, ++j) {
    if (i < before.size() && j < after.size() && before[i] == after[j]) continue;
    LineSwap swap{i, before.size(), j, after.size()};
    for (std::size_t k = i; k < before.size() && k + j < swap.oldEnd + swap.newEnd; ++k) {
      const std::vector<std::size_t>& same = places[before[k]];
      const auto next = std::ranges::lower_bound(same, j);
      if (next != same.end() && k + *next < swap.oldEnd + swap.newEnd) swap = {i, k, j, *next};
    }
    swaps.push_back(swap);
    i = swap.oldEnd;
    j = swap.newEnd;
  }
  return swaps;
}

void appendLines(std::string& out, char sign, const DiffLines& lines, std::size_t start, std::size_t end) {
  for (const std::string_view line : std::span(lines).subspan(start, end - start)) {
    out.append(1, sign).append(line);
    if (!line.ends_with('\n')) out += "\n\\ No newline at end of file\n";
  }
}

void appendHunk(std::string& out, const DiffLines& before, const DiffLines& after,
                std::span<const LineSwap> swaps) {
  const std::size_t lead = std::min(kContextLines, swaps.front().oldStart);
  const std::size_t trail = std::min(kContextLines, before.size() - swaps.back().oldEnd);
  const auto range = [&](std::size_t start, std::size_t end) {
    const std::size_t count = end - start + lead + trail;
    return fmt::format("{},{}", start - lead + (count > 0 ? 1 : 0), count);
  };
  out += fmt::format("@@ -{} +{} @@\n", range(swaps.front().oldStart, swaps.back().oldEnd),
                     range(swaps.front().newStart, swaps.back().newEnd));
  std::size_t at = swaps.front().oldStart - lead;
  for (const LineSwap& swap : swaps) {
    appendLines(out, ' ', before, at, swap.oldStart);
    appendLines(out, '-', before, swap.oldStart, swap.oldEnd);
    appendLines(out, '+', after, swap.newStart, swap.newEnd);
    at = swap.oldEnd;
  }
  appendLines(out, ' ', before, at, at + trail);
}

void appendFileDiff(std::string& out, const FileChange& file) {
  if (file.after->find('\0') != std::string::npos) {
    out += fmt::format("Binary file {} changes\n", file.path);
    return;
  }
  out += fmt::format("--- {}\n+++ {}\n", file.before ? file.path : "/dev/null", file.path);
  const DiffLines before = file.before ? linesWithEnds(*file.before) : DiffLines{};
  const DiffLines after = linesWithEnds(*file.after);
  const std::vector<LineSwap> swaps = lineSwaps(before, after);
  for (std::size_t first = 0, end = 1; first < swaps.size(); ++end) {
    if (end < swaps.size() && swaps[end].oldStart - swaps[end - 1].oldEnd <= 2 * kContextLines) continue;
    appendHunk(out, before, after, std::span(swaps).subspan(first, end - first));
    first = end;
  }
}

}  // namespace

std::string Refactored::diff() const {
  std::string out;
  for (const FileChange& file : files) {
    if (file.after && file.after != file.before) appendFileDiff(out, file);
    if (!file.movedTo.empty()) out += fmt::format("rename from {}\nrename to {}\n", file.path, file.movedTo);
  }
  return out;
}

}  // namespace diorama
