#include "project/starter/git_setup.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string_view>
#include <utility>
#include <vector>

namespace diorama {
namespace {

/// Whether git ran and succeeded. It is given no shell, and prints nothing.
bool runGit(const std::string& folder, std::vector<std::string> words) {
  words.insert(words.begin(), {"git", "-C", folder});
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawnp(&child, "git", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return false;
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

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
    working = runGit(folder, {"config", "--local", name, value});
    changed = true;
  }
  if (!working) return "not set up, because git failed here; `git status` will say why";
  if (isNew) return "made a repository, with the diff and merge drivers";
  return changed ? "set the diff and merge drivers" : "kept the diff and merge drivers";
}

}  // namespace diorama
