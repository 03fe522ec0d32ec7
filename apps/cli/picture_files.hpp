/// The files that `render` writes. Each one's extension chooses its format.
#pragma once

#include <diorama/picture.hpp>
#include <diorama/world.hpp>
#include <optional>
#include <string>

namespace diorama::cli {

/// The path with the frame's number in place of `%d` or `%04d`; nothing when it has no such place.
std::optional<std::string> numberedPath(const std::string& pattern, int frame);

/// Whether it ends in `.png`, `.jpg` or `.jpeg`.
bool hasPictureName(const std::string& path);
/// JPEG for `.jpg` and `.jpeg`, else PNG.
Result<> writePicture(const std::string& path, const Picture& picture);
/// The ids alone: in NumPy's format for `.npy`, else as PNG.
Result<> writeMask(const std::string& path, const Surfaces& surfaces);
/// The same, and the table from id to address goes to the path with `.json` added.
Result<> writeIds(const std::string& path, const Surfaces& surfaces, const World& world);
/// NumPy's format for `.npy`, else PFM.
Result<> writeDepths(const std::string& path, const Surfaces& surfaces);
/// Floats for `.npy` and `.pfm`, else PNG.
Result<> writeNormals(const std::string& path, const Surfaces& surfaces);

}  // namespace diorama::cli
