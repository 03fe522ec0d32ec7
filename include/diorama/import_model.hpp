/// @file
/// FBX, OBJ, Collada, STL and PLY files as glTF, through assimp. Link `diorama::assimp`.
///
/// ```
/// const auto made = convertModel("chair.fbx");
/// if (!made) return fail(made.error());
/// const auto report = writeImport(*made, "models");
/// ```
#pragma once

#include <diorama/import.hpp>
#include <string>

namespace diorama {

/// Converts `NAME.fbx`, `.obj`, `.dae`, `.stl` or `.ply` into `NAME.glb`, which holds its textures and is
/// known to load, and the scene `NAME.scene.json`, which shows it. It writes nothing.
///
/// It fails with `missing-file`, `unknown-format`, `bad-asset` or `limit`. assimp runs in the calling
/// process, and some damaged files crash it; `diorama import` therefore calls this in a process of its own.
Result<Conversion> convertModel(const std::string& path);

}  // namespace diorama
