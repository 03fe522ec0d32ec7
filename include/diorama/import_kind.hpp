/// @file
/// Tells which importer a file of another program needs.
#pragma once

#include <cstdint>
#include <string_view>

namespace diorama {

/// The importers.
enum class ImportKind : std::uint8_t {
  None,   ///< The file needs no import, or cannot have one.
  Godot,  ///< A Godot scene or project file, for `convertGodot`.
  Usd,    ///< A USD stage, for the Python package.
  Model   ///< An FBX, OBJ, Collada, STL or PLY file, for `convertModel`.
};

/// The importer for a file, by the ending of its name in any letter case. The file is not read.
ImportKind importKindOf(std::string_view path);

}  // namespace diorama
