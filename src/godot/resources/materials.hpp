/// Godot's materials, as the keys of a scene's `material`.
#pragma once

#include "godot/context.hpp"

namespace diorama::godot {

struct MaterialFile {
  /// Without those that have their defaults.
  Value keys;
  std::string path;
  /// Whether it is better as a file than inside a node: others use it too, or it has maps, which an override
  /// could not take away.
  bool isShared = false;
};

/// For null, it is what Godot draws with no material.
const MaterialFile& materialOf(Context& context, const Resource* material);
/// The path of its file, which this adds to the import.
Value materialFile(Context& context, const MaterialFile& material);

/// A `material` that replaces another whole, although keys only merge. `written` is what the node has so far,
/// and `beneath` has the keys that reach it in any other way, such as a model's own.
Value materialOver(Context& context, const Resource* material, const Value& written,
                   const Value& beneath = {});

/// Whether its picture depends on a mesh's texture coordinates.
bool usesUvs(Context& context, const Resource* material);

}  // namespace diorama::godot
