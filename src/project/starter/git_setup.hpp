/// Tells git how to compare and merge scenes.
#pragma once

#include <string>

namespace diorama {

/// Sets the drivers in the repository that holds `folder`, or in a new one. Settings that are there stay.
/// Gives what happened, in words: a machine without git is no error.
std::string setUpGit(const std::string& folder, const std::string& program);

}  // namespace diorama
