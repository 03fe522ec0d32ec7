#pragma once

#include <diorama/result.hpp>
#include <span>
#include <string>
#include <string_view>

namespace diorama::cli {

/// Writes what was made from `sources`, unless `path` is one of them: that would lose it.
Result<> writeProduct(const std::string& path, std::string_view bytes, std::span<const std::string> sources);

}  // namespace diorama::cli
