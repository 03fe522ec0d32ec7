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
  /// Dotted, as World::get and Edit::set take it: "material.color".
  std::string name;
  /// Any for an object. A file's path is a String.
  FieldType type = FieldType::Any;
  /// Whether it holds a list of that type.
  bool array = false;
  /// Null when a missing field has no value, as `camera.far` has none.
  Value defaultValue;
  /// Its range or its choices.
  FieldOptions options;
  /// Whether a number must be above `options.min`, and not equal to it.
  bool minIsExclusive = false;
  /// The values of its object's `kind` with which it has an effect; empty for all.
  std::vector<std::string> kinds;
  /// Whether both a node's definition and an override may give it. `was` and `removed` are for one alone.
  bool overridable = true;
  /// For a path, the usual names of such files, as "*.png *.jpg"; else "".
  std::string files;
  /// The version of the format that brought it. An older file cannot use it.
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
/// By its dotted name; null when there is none.
const BuiltInField* findBuiltInField(std::string_view name,
                                     const std::vector<BuiltInField>& among = builtInNodeFields());

}  // namespace diorama
