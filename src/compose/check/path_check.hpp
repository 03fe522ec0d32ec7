/// Finds the paths that a move has made out of date.
#pragma once

#include "compose/prefab_library.hpp"

namespace diorama {

/// Warns with `moved-file` of each path that finds its file only through the record of a move, and with
/// `reused-path` of each that names a new file where a moved one was. It covers the material files and
/// models that the scene file names, and does nothing in a project where nothing was moved.
void checkMovedPaths(Library& library, SourceFile& file, Diagnostics& out);

/// Fails, without a location, if the file that an `$asset` names cannot be used.
Result<> checkAssetFile(Library& library, const std::string& path);

}  // namespace diorama
