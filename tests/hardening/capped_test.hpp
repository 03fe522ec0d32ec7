/// Runs the program with little memory and time, so that a file that it should refuse cannot take the
/// machine.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "support/program.hpp"

namespace diorama::test {

#ifdef DIORAMA_SANITIZE
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

class CappedTest : public testing::Test {
 protected:
  Outcome run(const std::vector<std::string>& words, const std::string& input = {}) const {
    std::vector<std::string> line{"prlimit", "--cpu=60", "--core=0"};
    // AddressSanitizer reserves terabytes of addresses, so it has to watch the resident size itself.
    if (!kSanitized) line.insert(line.end(), {"--stack=4194304", fmt::format("--as={}", mebibytes << 20U)});
    line.push_back(programPath());
    line.insert(line.end(), words.begin(), words.end());
    return runProgram(
        line, {folder.root(),
               input,
               {"MALLOC_ARENA_MAX=1", fmt::format("DIORAMA_MEMORY_MIB={}", std::min(mebibytes, budget)),
                fmt::format("ASAN_OPTIONS=exitcode=99:hard_rss_limit_mb={}", 2 * mebibytes)}});
  }

  /// The output of a run that must succeed without a word.
  std::string quietly(const std::vector<std::string>& words) const {
    const Outcome outcome = run(words);
    if (outcome.status != 0 || !outcome.err.empty())
      throw std::runtime_error(testing::PrintToString(outcome));
    return outcome.out;
  }

  /// The errors of a run that must end with status 1.
  std::string refusal(const std::vector<std::string>& words) const {
    const Outcome outcome = run(words);
    return outcome.status == 1 ? outcome.err : fmt::format("it ended with status {}", outcome.status);
  }

  /// Writes a scene whose `nodes` holds this text, and gives back the name.
  std::string scene(const std::string& name, const std::string& nodes) const {
    folder.write(name, R"({"nodes": {)" + nodes + "}}");
    return name;
  }

  /// The same for a file of version 2 with these members, written with single quotes.
  std::string version2(const std::string& name, const std::string& members) const {
    folder.write(name, withDoubleQuotes("{'diorama': 2, " + members + "}"));
    return name;
  }

  TempFolder folder;
  std::size_t mebibytes = 1024;
  /// In MiB; the program is given no larger a budget than its cap.
  std::size_t budget = 4096;
};

/// `pattern` so many times, with the number from 0 for `{0}` and the next for `{1}`.
inline std::string numbered(int count, const std::string& pattern) {
  std::string text;
  for (int number = 0; number < count; ++number)
    text += fmt::format(fmt::runtime(pattern), number, number + 1);
  return text;
}

/// Matches a text that holds each of these parts.
template <class... Parts>
auto says(const Parts&... parts) {
  return testing::AllOf(testing::HasSubstr(parts)...);
}

}  // namespace diorama::test
