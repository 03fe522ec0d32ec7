/// Runs git, with no shell.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace diorama {

/// What git wrote to standard output, or nothing when it could not be started or its exit status is above
/// `highestStatus`. Its messages are dropped. Paths among `words` are never read as patterns.
std::optional<std::string> runGit(const std::string& folder, std::vector<std::string> words,
                                  int highestStatus = 0);

/// Runs a git command that prints one line, and returns that line without its end; "" on failure.
std::string askGit(const std::string& folder, std::vector<std::string> words);

}  // namespace diorama
