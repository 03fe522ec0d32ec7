/// glTF packs into one image what other formats keep in several.
#pragma once

#include <cstddef>

#include "assimp/shared_image.hpp"

namespace diorama::model_import {

/// The colour image, or white if that is null, with the opacity image as its alpha. That image's own alpha
/// counts if it has any, and else its brightness.
SharedImage withOpacity(const SharedImage& color, const SharedImage& opacity);

/// Roughness in green and metalness in blue. One of them may be null, which stands for white.
SharedImage metalRoughness(const SharedImage& roughness, const SharedImage& metalness);

/// What the image's alpha calls for: Mask if nearly all of it is clear or solid.
AlphaMode alphaModeOf(const Image& image);

/// Whether the image is mostly the blue of a tangent-space normal map, where a height map is grey.
bool looksLikeNormals(const Image& image);

}  // namespace diorama::model_import
