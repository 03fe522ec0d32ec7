/// Holds a PLY file to its header. assimp makes up what is missing, or loops for ever.
#pragma once

#include <diorama/result.hpp>
#include <string>
#include <string_view>

namespace diorama::model_import {

/// The file with tidy lines, if it has all the elements that its header counts.
Result<std::string> completePly(std::string_view bytes);

}  // namespace diorama::model_import
