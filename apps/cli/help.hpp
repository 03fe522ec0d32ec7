/// The text of `--help`.
#pragma once

#include <string>

#include "command.hpp"

namespace diorama::cli {

std::string programHelp();
std::string commandHelp(const Command& command);

}  // namespace diorama::cli
