/// Files of other programs, which become scenes and models through `diorama import`.
#pragma once

#include <diorama/result.hpp>
#include <string>
#include <string_view>

namespace diorama {

/// Fails with `needs-import`, and the command to run, if the file's name says that it is such a file and its
/// bytes are neither JSON nor a GLB.
Result<> refuseImportable(const std::string& path, std::string_view bytes);

}  // namespace diorama
