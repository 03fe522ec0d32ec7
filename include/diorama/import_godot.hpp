/// @file
/// Reads a Godot 4 project, with no Godot installed. Link `diorama::godot`.
#pragma once

#include <diorama/files.hpp>
#include <diorama/import.hpp>
#include <memory>
#include <string>

namespace diorama {

/// The options of `convertGodot`.
struct GodotOptions {
  ImportProgress progress{};
  /// Converts the project's FBX, OBJ and Collada files, as `convertModel` does. Without it they are left out.
  std::function<Result<Conversion>(const std::string& path)> convertModel{};
  /// Where the project is read from; the disk when null. Otherwise what would be copied is among
  /// Conversion::files.
  std::shared_ptr<const FileSource> files{};
};

/// Converts all the scenes of the project in a folder; or one scene, with those that it uses. It fails if the
/// source is not from Godot 4, or if its main scene cannot be read. Any other flaw is a warning. No script is
/// run, and nothing outside the project is read.
Result<Conversion> convertGodot(const std::string& source, const GodotOptions& options = {});

}  // namespace diorama
