#include "platform.hpp"

#include <unistd.h>

#include <cerrno>
#include <fstream>

namespace diorama::cli {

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
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execvp(pointers[0], pointers.data());
  return {errno, std::generic_category()};
}

std::size_t residentBytes() {
  std::size_t mappedPages = 0;
  std::size_t residentPages = 0;
  std::ifstream("/proc/self/statm") >> mappedPages >> residentPages;
  return residentPages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace diorama::cli
