#include "output.hpp"

#include <algorithm>
#include <diorama/files.hpp>
#include <filesystem>

namespace diorama::cli {

Result<> writeProduct(const std::string& path, std::string_view bytes, std::span<const std::string> sources) {
  const auto isOutput = [&](const std::string& source) {
    std::error_code absent;
    return std::filesystem::equivalent(source, path, absent);
  };
  if (std::ranges::any_of(sources, isOutput)) {
    return fail("write-failed", "the scene uses this file, so it is not replaced; name another output",
                {path});
  }
  return writeFile(path, bytes);
}

}  // namespace diorama::cli
