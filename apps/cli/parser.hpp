/// Reads a command's words. It is the only user of CLI11, which is slow to compile.
#pragma once

#include <span>
#include <string>

#include "command.hpp"

namespace diorama::cli {

/// `words` are those after the command's name. Values arrive exactly as typed.
Result<Arguments> parseArguments(const Command& command, std::span<const std::string> words);

}  // namespace diorama::cli
