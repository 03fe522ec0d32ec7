#include "project/starter/git_setup.hpp"

#include <array>
#include <string_view>
#include <utility>

#include "project/git/run_git.hpp"

namespace diorama {
namespace {

std::string withEach(std::string_view text, char c, std::string_view replacement) {
  std::string out;
  for (const char at : text) out += at == c ? replacement : std::string_view(&at, 1);
  return out;
}

/// Git runs its drivers through the shell.
std::string shellWord(const std::string& word) {
  constexpr std::string_view kSafe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
  return word.find_first_not_of(kSafe) == std::string::npos ? word
                                                            : "'" + withEach(word, '\'', R"('\'')") + "'";
}

}  // namespace

std::string setUpGit(const std::string& folder, const std::string& program) {
  if (!runGit(folder, {"--version"}))
    return "not set up, because git is not installed; install it and run this again";
  const bool isNew = !runGit(folder, {"rev-parse", "--git-dir"});
  const std::string command = shellWord(program);
  // The last keeps conflict markers out of the base that git makes up when two branches have several.
  const std::array<std::pair<std::string, std::string>, 4> settings{
      {{"diff.diorama.command", command + " diff --git --"},
       {"merge.diorama.name", "Diorama scenes"},
       {"merge.diorama.driver", withEach(command, '%', "%%") + " merge --path=%P -- %O %A %B"},
       {"merge.diorama.recursive", "binary"}}};
  bool working = !isNew || runGit(folder, {"init", "--quiet"});
  bool changed = false;
  for (const auto& [name, value] : settings) {
    if (!working || runGit(folder, {"config", "--get", name})) continue;
    working = runGit(folder, {"config", "--local", name, value}).has_value();
    changed = true;
  }
  if (!working) return "not set up, because git failed here; `git status` will say why";
  if (isNew) return "made a repository, with the diff and merge drivers";
  return changed ? "set the diff and merge drivers" : "kept the diff and merge drivers";
}

}  // namespace diorama
