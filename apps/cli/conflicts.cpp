#include "conflicts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "console.hpp"

namespace diorama::cli {

Result<OnConflict> chosenSide(const Arguments& arguments) {
  if (arguments.has("--ours") && arguments.has("--theirs"))
    return wrongUsage("give --ours or --theirs, not both");
  if (arguments.has("--ours")) return OnConflict::TakeOurs;
  return arguments.has("--theirs") ? OnConflict::TakeTheirs : OnConflict::Mark;
}

void listConflicts(const Arguments& arguments, const std::vector<Conflict>& conflicts, OnConflict onConflict,
                   bool toStandardError) {
  for (const Conflict& conflict : conflicts) {
    const std::string line =
        arguments.has("--json")
            ? conflict.toJson().text()
            : (onConflict == OnConflict::Mark ? "conflict: " : "settled: ") + conflict.text();
    toStandardError ? fmt::print(stderr, "{}\n", line) : printLine(line);
  }
  flushOutput();
}

std::string settleCommand(const std::string& path) {
  const std::string word = path.starts_with('-') ? "./" + path : path;
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '_' || c == '-';
  };
  if (std::ranges::all_of(word, plain)) return "diorama settle " + word;
  std::string quoted;
  for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return "diorama settle '" + quoted + "'";
}

Failure conflictsLeft(const std::vector<Conflict>& conflicts, const std::string& again,
                      const std::string& path) {
  const bool sharedKey = std::ranges::any_of(conflicts, [](const Conflict& conflict) {
    return conflict.kind == Conflict::Kind::Key && !conflict.base;
  });
  return fail(
      "conflict",
      fmt::format("{}; settle {} in the file, or {} with {}--ours or --theirs",
                  conflicts.size() == 1 ? "1 conflict" : fmt::format("{} conflicts", conflicts.size()),
                  conflicts.size() == 1 ? "it" : "them", again,
                  sharedKey ? "--both (which keeps the nodes of both sides), " : ""),
      {path});
}

}  // namespace diorama::cli
