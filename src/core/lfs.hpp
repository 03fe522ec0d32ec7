/// Git LFS leaves a short text, its pointer, in place of each large file that it has not downloaded.
#pragma once

#include <cstddef>
#include <diorama/result.hpp>
#include <string>

namespace diorama {

/// The specification allows no longer pointer.
inline constexpr std::size_t kMostLfsPointerBytes = 1024;

/// Passes on what was read from `path`, but turns a pointer into `bad-asset`, with no location.
Result<std::string> refuseLfsPointer(Result<std::string> bytes, const std::string& path);

}  // namespace diorama
