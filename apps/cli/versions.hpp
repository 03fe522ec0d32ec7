/// Reads the files that `diff` and `merge` are given.
#pragma once

#include <diorama/merge.hpp>
#include <string>
#include <utility>

namespace diorama::cli {

/// `name` stands for the file in diagnostics. Git passes /dev/null for a version that does not exist.
inline Result<SceneVersion> readVersion(const std::string& path, std::string name) {
  if (path == "/dev/null") return SceneVersion{"", std::move(name)};
  return diskFiles()->read(path).map(
      [&](std::string bytes) { return SceneVersion{std::move(bytes), std::move(name)}; });
}

}  // namespace diorama::cli
