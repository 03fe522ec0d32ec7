/// Tells git how to compare and merge scenes.
#pragma once

#include <string>

namespace diorama {

/// Configures the drivers in the repository that holds `folder`, or in a new one, and keeps existing
/// settings. Returns a description of what happened; a machine without git is not an error.
std::string setUpGit(const std::string& folder, const std::string& program);

}  // namespace diorama
