/// Textures, as image files.
#pragma once

#include "godot/context.hpp"

namespace diorama::godot {

/// The file, as from `fileAt`. Null if there is no texture or it cannot be converted, which is reported.
Value textureFile(Context& context, const Variant& texture);

/// A StandardMaterial3D's textures for roughness and metalness, in the green and the blue of one image. Null
/// if it has neither.
Value packedSurfaceMap(Context& context, const Resource& material);

/// An image that has no effect as this map of a material. It stands in for "none", which an override cannot
/// say.
Value neutralImage(Context& context, std::string_view map);

}  // namespace diorama::godot
