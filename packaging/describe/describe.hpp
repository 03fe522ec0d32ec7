/// The table of commands, as the files that `man` and the shells read.
#pragma once

#include <string>

#include "command.hpp"

namespace diorama::cli {

std::string programManPage();
std::string commandManPage(const Command& command);
std::string editorManPage();
std::string modelConverterManPage();

std::string bashCompletion();
std::string fishCompletion();
std::string zshCompletion();

}  // namespace diorama::cli
