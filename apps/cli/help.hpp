/// The text of `--help`, and the parts of it that the man pages share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"

namespace diorama::cli {

inline constexpr std::string_view kProgramPurpose =
    "Diorama opens, draws and edits 3D scenes made of nested prefabs.";
inline constexpr std::string_view kExitStatusHelp =
    "The exit status is 0 for success, 1 after any error and 2 for wrong usage.";

struct CommandGroup {
  std::string_view heading;
  /// Each one's name and summary.
  std::vector<Parameter> commands{};
};

std::vector<CommandGroup> commandGroups();
/// What follows a command's name in its usage line.
std::string synopsis(const Command& command);

std::string programHelp();
std::string commandHelp(const Command& command);

}  // namespace diorama::cli
