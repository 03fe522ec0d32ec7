/// Ways into a node's fields, held as a Value.
#pragma once

#include <diorama/value.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "document/document.hpp"
#include "document/format/field_table.hpp"

namespace diorama {

std::vector<std::string> split(std::string_view text, char separator);
/// "material.color" as {"material", "color"}.
/// The name of a model's material keeps its dots: "materials.Paint.001.color" has three keys.
FieldPath splitField(std::string_view field);
/// The way to a built-in field. With a `material`, the field is one of that entry of `materials`.
FieldPath pathOfField(const FieldSpec& field, std::string_view material = {});
std::string dotted(std::span<const std::string> path);
FieldPath joined(FieldPath start, std::span<const std::string> rest);
std::optional<std::size_t> parseIndex(std::string_view segment);

/// Null when the path leads nowhere. A segment that meets an array is an index.
const Value* valueAt(const Value& root, std::span<const std::string> path);
/// The objects that hold `value` at `path`.
Value nestedIn(std::span<const std::string> path, Value value);

/// An override in a node's text. One that is written inside another has their addresses joined.
struct WrittenOverride {
  std::string address;
  FieldPath at;
  /// It points into the node.
  const Value* fields = nullptr;
};

/// In the order of InstanceFields::overrides, where those nested in an override follow it.
std::vector<WrittenOverride> writtenOverrides(const Value& node);
/// The overrides in the choices of a file's top level, in the order of FileFields::choiceOverrides.
std::vector<WrittenOverride> writtenChoiceOverrides(const Value& settings);
/// The address of the override at a path such as {"overrides", "a", "overrides", "b"}: "a/b".
std::string addressOfOverride(const FieldPath& at);
/// The address of the parent's override that adds the node, as Place::holder; "" for a child of its own.
std::string holderOf(const Document& document, DefId def);

}  // namespace diorama
