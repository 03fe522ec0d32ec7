/// @file
/// What a prefab lets its instances choose.
#pragma once

#include <diorama/components.hpp>
#include <span>
#include <string>

namespace diorama {

/// A parameter or a variant set of a scene file. World::parameters lists them.
struct PrefabParameter {
  /// The name, type, default, range and former names. It has no `get` or `set`.
  FieldInfo field;
  /// A sentence for a tooltip; "" when the file gives none.
  std::string doc;
  /// Whether it is a variant set. Its type is then String, and `field.options.choices` lists its choices.
  bool isVariantSet = false;
};

/// Reads arguments as a command line gives them, each `NAME=VALUE`, into an object by name. A value is JSON,
/// or else text. It is always text for a parameter of type string, a path for an asset, and an address for a
/// ref. Fails with `bad-value` for a word that has no `=`.
Result<Value> parseArguments(std::span<const std::string> words, std::span<const PrefabParameter> parameters);

}  // namespace diorama
