#pragma once

#include <diorama/result.hpp>
#include <span>
#include <string>
#include <string_view>

namespace diorama::cli {

/// Whether an output's name, such as `-`, stands for standard output.
bool isStandardOutput(std::string_view path);

/// Replaces the file at `path`, or prints the bytes if that name stands for standard output.
Result<> writeOutput(const std::string& path, std::string_view bytes);

/// Writes what was made from `sources`, unless `path` is one of them: that would lose it.
Result<> writeProduct(const std::string& path, std::string_view bytes, std::span<const std::string> sources);

}  // namespace diorama::cli
