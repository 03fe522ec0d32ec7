/// Which of glTF's extensions are read, and what becomes of the others.
#pragma once

#include "assets/gltf/json.hpp"

namespace diorama {

/// Throws for an extension without which the geometry cannot be read. Any other that is not supported is
/// added to GltfNotes::ignored, unless all its values are those that change nothing.
void checkGltfExtensions(const Json& root, GltfNotes& notes);

}  // namespace diorama
