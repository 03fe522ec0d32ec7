#include "core/platform/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <clocale>
#include <cstdlib>
#include <ctime>
#include <string_view>
#include <utility>

#include "core/platform/descriptor.hpp"

namespace diorama {
namespace {

std::string readToEnd(const Descriptor& pipe) {
  std::string bytes;
  std::array<char, 16384> block{};
  for (ssize_t count = 0; (count = read(pipe.get(), block.data(), block.size())) != 0;) {
    if (count < 0 && errno != EINTR) break;
    if (count > 0) bytes.append(block.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

}  // namespace

std::optional<ProgramOutput> captureProgram(std::vector<std::string> words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  Descriptor readEnd(ends[0]);
  Descriptor writeEnd(ends[1]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, writeEnd.get(), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return std::nullopt;
  writeEnd.close();
  std::string output = readToEnd(readEnd);
  readEnd.close();

  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (!WIFEXITED(status)) return std::nullopt;
  return ProgramOutput{WEXITSTATUS(status), std::move(output)};
}

void* loadSharedLibrary(const std::string& name) { return dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL); }

std::string sharedLibraryError() {
  const char* const cause = dlerror();
  return cause != nullptr ? cause : "";
}

void* findSymbol(void* library, const char* name) { return dlsym(library, name); }

double threadCpuSeconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

bool programHasLocale() { return std::string_view(std::setlocale(LC_ALL, nullptr)) != "C"; }

CLocaleScope::CLocaleScope(bool active) {
  if (!active) return;
  static const auto plain = newlocale(LC_ALL_MASK, "C", nullptr);
  outer_ = uselocale(plain);
}

CLocaleScope::~CLocaleScope() {
  if (outer_ != nullptr) uselocale(static_cast<locale_t>(outer_));
}

bool fillWithSecureRandom(std::span<std::byte> bytes) { return getentropy(bytes.data(), bytes.size()) == 0; }

}  // namespace diorama
