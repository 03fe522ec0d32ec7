/// Targa images, which glTF lacks and older models are full of.
#pragma once

#include <diorama/mesh.hpp>
#include <diorama/result.hpp>
#include <string_view>

namespace diorama::model_import {

/// Reads 8-bit grey and 24- or 32-bit colour, plain or run-length encoded.
Result<Image> decodeTga(std::string_view bytes);

}  // namespace diorama::model_import
