/// Makes a run-time write mean what the same text would in the scene's file.
#pragma once

#include <diorama/world.hpp>
#include <filesystem>

namespace diorama::python {

/// The folder from which a scene's paths start, which may be inside a pack.
std::filesystem::path folderOf(const World& world, SceneId scene);
/// The world takes paths from the working folder, so this joins each `$asset` to the scene's.
Value withAssetsFrom(const std::filesystem::path& folder, Value value);
/// The same for built-in fields too. It raises for a key that one does not have, and for a file that is
/// missing.
Value checkedWrite(const World& world, NodeId node, const std::string& field, Value value);

}  // namespace diorama::python
