#include <fmt/core.h>

#include <algorithm>
#include <diorama/refactor.hpp>
#include <random>
#include <sstream>

#include "support/support.hpp"

namespace diorama::test {
namespace {

std::string unifiedDiffOf(const std::string& before, const std::string& after) {
  return Refactored{{{"f", "", before, after}}}.diff();
}

/// A plain `patch`, which checks each line that the diff says is in `before`.
std::string patchedByDiff(const std::string& before, const std::string& diff) {
  std::istringstream old(before);
  std::istringstream lines(diff.substr(std::min(diff.find("@@"), diff.size())));
  std::string result;
  std::string kept;
  int taken = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line[0] == '@') {
      for (; taken + 1 < std::stoi(line.substr(4)) && std::getline(old, kept); ++taken) result += kept + '\n';
      continue;
    }
    if (line[0] != '-') result += line.substr(1) + '\n';
    if (line[0] == '+') continue;
    if (!std::getline(old, kept) || kept != line.substr(1)) return "the diff does not fit at " + line;
    ++taken;
  }
  while (std::getline(old, kept)) result += kept + '\n';
  return result;
}

TEST(UnifiedDiff, ShowsOnlyTheLinesThatChange) {
  EXPECT_EQ(unifiedDiffOf("a\nb\nc\nd\ne\nf\n", "b\nc\nd\ne\nf\na"),
            "--- f\n+++ f\n@@ -1,6 +1,6 @@\n-a\n b\n c\n d\n e\n f\n+a\n\\ No newline at end of file\n");
  EXPECT_EQ(unifiedDiffOf("", "a\n"), "--- f\n+++ f\n@@ -0,0 +1,1 @@\n+a\n");
}

TEST(UnifiedDiff, TurnsTheOldTextIntoTheNew) {
  std::mt19937 random(1);
  const auto text = [&](std::size_t lines, std::size_t kinds) {
    std::string made;
    while (lines-- > 0) made += fmt::format("{}\n", random() % kinds);
    return made;
  };
  for (int round = 0; round <= 300; ++round) {
    const bool huge = round == 300;
    const std::string before = huge ? text(3000, 500) : text(random() % 30, 6);
    const std::string after = huge ? text(3100, 500) : text(random() % 30, 8);
    ASSERT_EQ(patchedByDiff(before, unifiedDiffOf(before, after)), after) << round;
  }
}

TEST(UnifiedDiff, StaysSmallWhenEveryNodeOfALargeSceneChanges) {
  std::string before;
  std::string after;
  for (int node = 0; node < 10'000; ++node) {
    before += fmt::format("\"n{}\": {{\n\"prefab\": \"old.json\"\n}},\n", node);
    after += fmt::format("\"n{}\": {{\n\"prefab\": \"new.json\"\n}},\n", node);
  }
  // Three lines of heading, the 30,000 old lines, and 10,000 new ones.
  EXPECT_EQ(std::ranges::count(unifiedDiffOf(before, after), '\n'), 40'003);
}

}  // namespace
}  // namespace diorama::test
