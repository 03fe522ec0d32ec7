/// Has assimp read a file.
#pragma once

#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <memory>

#include "assimp/companions.hpp"
#include "assimp/source_file.hpp"

namespace diorama::model_import {

/// The importer that owns the scene, whose faces are points, lines and triangles with indices in range. The
/// folders of an OBJ's material libraries are added to `companions`.
Result<std::unique_ptr<Assimp::Importer>> readScene(const SourceFile& file, Companions& companions,
                                                    Diagnostics& warnings);

}  // namespace diorama::model_import
