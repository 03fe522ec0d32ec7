/// A quick, over-inclusive search of a file's text for the paths that it holds.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace diorama {

/// False for the kinds of file that never name another, such as images.
bool mayHoldPaths(std::string_view path);

/// The paths as written in a scene, a material file, a model or a script. It may include strings that are not
/// paths.
std::set<std::string> pathsWrittenIn(const std::string& path, std::string bytes);

}  // namespace diorama
