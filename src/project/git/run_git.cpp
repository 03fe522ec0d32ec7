#include "project/git/run_git.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

namespace diorama {
namespace {

std::string readToEnd(int descriptor) {
  std::string bytes;
  std::array<char, 16384> block{};
  for (ssize_t count = 0; (count = read(descriptor, block.data(), block.size())) != 0;) {
    if (count < 0 && errno != EINTR) break;
    if (count > 0) bytes.append(block.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

}  // namespace

std::optional<std::string> runGit(const std::string& folder, std::vector<std::string> words,
                                  int highestStatus) {
  words.insert(words.begin(), {"git", "--literal-pathspecs", "-C", folder});
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawnp(&child, "git", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output = readToEnd(ends[0]);
  close(ends[0]);
  if (error != 0) return std::nullopt;

  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (!WIFEXITED(status) || WEXITSTATUS(status) > highestStatus) return std::nullopt;
  return output;
}

std::string askGit(const std::string& folder, std::vector<std::string> words) {
  std::string line = runGit(folder, std::move(words)).value_or("");
  if (line.ends_with('\n')) line.pop_back();
  return line;
}

}  // namespace diorama
