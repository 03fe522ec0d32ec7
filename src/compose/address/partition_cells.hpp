/// How the files show what `partition` has moved. The scene lists no keys, since a cell that is away costs
/// only its line, so a node is known by having its key in the file of a cell.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "document/document.hpp"

namespace diorama {

/// Of the folder that holds the files of a scene's cells.
inline constexpr std::string_view kCellFolderEnding = ".cells";

/// An entry of `was` that starts so gives the key that a node had in the scene, if its cell had that already.
/// Each further `partition` that the node goes through puts one more before it.
inline constexpr std::string_view kKeyInScenePrefix = "../";

/// The key that such an entry gives for a scene at most `levels` files above the node's; else "".
std::string_view keyInSceneAbove(std::string_view entry, std::size_t levels);

/// The instances whose files lie in such a folder, in the order of the text.
std::vector<DefId> partitionCellsIn(const Document& scene);

}  // namespace diorama
