/// @file
/// The scene format's version, and a description of its built-in fields for inspectors and other tools.
///
/// ```
/// for (const BuiltInField& field : findBuiltInField("material")->members)
///   std::cout << field.name << " = " << world.get(node, field.name).text() << '\n';
/// ```
#pragma once

#include <diorama/components.hpp>
#include <diorama/value.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

/// The newest version of the format that this library reads, and the one that it gives new scenes.
inline constexpr int kFormatVersion = 2;

/// A field that the format itself defines, as FieldInfo describes a component's.
struct BuiltInField {
  /// The dotted name that World::get and Edit::set take, such as "material.color".
  std::string name;
  /// The field's type. An object is Any, and a file's path is a String.
  FieldType type = FieldType::Any;
  /// Whether it holds a list of that type.
  bool array = false;
  /// The default. It is null for a field that has none, such as `camera.far`.
  Value defaultValue;
  /// The field's range or its choices.
  FieldOptions options;
  /// Whether a number must be above `options.min`, and not equal to it.
  bool minIsExclusive = false;
  /// The values of the enclosing object's `kind` for which the field has an effect; empty for all.
  std::vector<std::string> kinds;
  /// Whether both a node's definition and an override may set the field. `was` and `removed` belong to only
  /// one of them.
  bool overridable = true;
  /// For a path, the usual names of such files, as "*.png *.jpg"; else "".
  std::string filePatterns;
  /// The format version that introduced the field. An older file cannot use it.
  int version = 1;
  /// One or two sentences for a tooltip.
  std::string doc;
  /// The fields of an object.
  std::vector<BuiltInField> members;
};

/// The fields of a node or an override.
const std::vector<BuiltInField>& builtInNodeFields();
/// The fields of a scene's top level, such as `env`.
const std::vector<BuiltInField>& builtInSceneFields();
/// Finds a field by its dotted name; null if there is none.
const BuiltInField* findBuiltInField(std::string_view name,
                                     const std::vector<BuiltInField>& among = builtInNodeFields());

}  // namespace diorama
