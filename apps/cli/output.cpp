#include "output.hpp"

#include <algorithm>
#include <diorama/files.hpp>
#include <filesystem>
#include <utility>

#include "command.hpp"
#include "console.hpp"

namespace diorama::cli {

bool isStandardOutput(std::string_view path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

Result<> writeOutput(const std::string& path, std::string_view bytes) {
  if (!isStandardOutput(path)) return writeFile(path, bytes);
  static bool taken = false;
  if (std::exchange(taken, true)) return wrongUsage("only one output can go to standard output");
  print(bytes);
  return {};
}

Result<> writeProduct(const std::string& path, std::string_view bytes, std::span<const std::string> sources) {
  const auto isOutput = [&](const std::string& source) {
    std::error_code absent;
    return std::filesystem::equivalent(source, path, absent);
  };
  if (std::ranges::any_of(sources, isOutput)) {
    return fail("write-failed", "the scene uses this file, so it is not replaced; name another output",
                {path});
  }
  return writeOutput(path, bytes);
}

}  // namespace diorama::cli
