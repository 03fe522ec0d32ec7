#include "project/git/run_git.hpp"

#include <utility>

#include "core/platform/process.hpp"

namespace diorama {

std::optional<std::string> runGit(const std::string& folder, std::vector<std::string> words,
                                  int highestStatus) {
  words.insert(words.begin(), {"git", "--literal-pathspecs", "-C", folder});
  std::optional<ProgramOutput> output = captureProgram(std::move(words));
  if (!output || output->exitStatus > highestStatus) return std::nullopt;
  return std::move(output->standardOutput);
}

std::string askGit(const std::string& folder, std::vector<std::string> words) {
  std::string line = runGit(folder, std::move(words)).value_or("");
  if (line.ends_with('\n')) line.pop_back();
  return line;
}

}  // namespace diorama
