/// USD, which the Python package reads and writes.
#pragma once

#include <diorama/result.hpp>
#include <string>
#include <vector>

namespace diorama::cli {

/// Whether the name ends in `.usd`, `.usda`, `.usdc` or `.usdz`.
bool isUsdFile(const std::string& path);

/// Becomes `python -m diorama.usd WORDS…`. It returns only to say what to install.
Result<> runUsdProgram(std::vector<std::string> words);

}  // namespace diorama::cli
