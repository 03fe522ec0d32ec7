#include "platform.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>

namespace diorama::cli {
namespace {

/// As `exec` takes them. They point into `words`.
std::vector<char*> argumentPointers(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

void applyLimits(pid_t process, const ProgramLimits& limits) {
  const auto lower = [&](auto resource, rlim_t most) {
    rlimit limit{};
    if (prlimit(process, resource, nullptr, &limit) != 0 || limit.rlim_cur <= most) return;
    limit.rlim_cur = most;
    prlimit(process, resource, &limit, nullptr);
  };
  lower(RLIMIT_CORE, 0);
  lower(RLIMIT_CPU, limits.processorSeconds);
  // A sanitizer reserves terabytes that it never uses.
#ifndef DIORAMA_SANITIZE
  lower(RLIMIT_DATA, limits.memoryBytes);
#endif
}

std::string readToEnd(int descriptor) {
  std::string bytes;
  std::array<char, 1U << 16U> block{};
  for (;;) {
    const ssize_t size = read(descriptor, block.data(), block.size());
    if (size > 0) {
      bytes.append(block.data(), size);
    } else if (size == 0 || errno != EINTR) {
      return bytes;
    }
  }
}

}  // namespace

std::error_code writeFully(Stream stream, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written =
        write(stream == Stream::Output ? STDOUT_FILENO : STDERR_FILENO, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      return {errno, std::generic_category()};
    }
  }
  return {};
}

bool errorsGoToATerminal() { return isatty(STDERR_FILENO) != 0; }

std::filesystem::path thisProgram() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown);
}

std::error_code becomeProgram(std::vector<std::string> words) {
  const std::vector<char*> pointers = argumentPointers(words);
  execvp(pointers[0], pointers.data());
  return {errno, std::generic_category()};
}

ProgramOutcome runAndCapture(std::vector<std::string> words, const ProgramLimits& limits) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {.notStarted = {errno, std::generic_category()}};
  const auto [readEnd, writeEnd] = ends;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, writeEnd, STDOUT_FILENO);
  pid_t process = 0;
  const int refusal =
      posix_spawn(&process, words[0].c_str(), &actions, nullptr, argumentPointers(words).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(writeEnd);
  if (refusal != 0) {
    close(readEnd);
    return {.notStarted = {refusal, std::generic_category()}};
  }
  applyLimits(process, limits);
  ProgramOutcome outcome{.output = readToEnd(readEnd)};
  close(readEnd);
  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) {
    outcome.signal = strsignal(WTERMSIG(status));
    outcome.outOfTime = WTERMSIG(status) == SIGXCPU;
  } else {
    outcome.status = WEXITSTATUS(status);
  }
  return outcome;
}

std::size_t residentBytes() {
  std::size_t mappedPages = 0;
  std::size_t residentPages = 0;
  std::ifstream("/proc/self/statm") >> mappedPages >> residentPages;
  return residentPages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace diorama::cli
