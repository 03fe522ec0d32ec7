/// USD, which the Python package reads and writes.
#pragma once

#include <diorama/result.hpp>
#include <string>
#include <vector>

namespace diorama::cli {

/// Becomes `python -m diorama.usd WORDS…`. It returns only to say what to install.
Result<> runUsdProgram(std::vector<std::string> words);

}  // namespace diorama::cli
