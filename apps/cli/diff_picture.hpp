/// The picture that `diff --picture` draws.
#pragma once

#include <string>

#include "command.hpp"

namespace diorama::cli {

/// `older` and `newer` are files that hold two versions of the scene whose real place is `path`.
Result<> writeDiffPicture(const Arguments& arguments, const std::string& older, const std::string& newer,
                          const std::string& path);

}  // namespace diorama::cli
