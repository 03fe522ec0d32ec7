/// Models in other formats than glTF.
#pragma once

#include <diorama/import.hpp>
#include <string>

namespace diorama::cli {

/// Has `diorama-import-model` convert the file. assimp is slow to load, and some damaged files make it crash
/// or loop, so it runs only there.
Result<Conversion> convertModelFile(const std::string& source);

}  // namespace diorama::cli
