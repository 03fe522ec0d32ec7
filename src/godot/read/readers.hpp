/// The readers of Godot's files. Each fills a File whose two paths are set, and throws Unreadable.
#pragma once

#include "godot/read/variant.hpp"

namespace diorama::godot {

/// A `.tscn` or a `.tres`.
void readTextResource(std::string_view text, File& file);

/// `project.godot` or an `.import` file. Its main resource has each setting as `SECTION/NAME`.
void readSettings(std::string_view text, File& file);

bool isBinaryResource(std::string_view bytes);
/// A `.scn`, a `.res` or the like, compressed or not.
void readBinaryResource(std::string_view bytes, File& file);

/// Fills File::nodes from the tables in which a binary scene holds them.
void unbundleScene(const Variant& bundle, File& file);

}  // namespace diorama::godot
