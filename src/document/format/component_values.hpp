/// The rules for the values of a component's fields, down to the inner fields of structs.
///
/// A struct is an object, whose inner fields are set, overridden and saved one by one. A list is one value,
/// whatever it holds. A struct is *whole* when it has every inner field, under its present name.
#pragma once

#include <diorama/components.hpp>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

/// Whether it holds one struct, and not a list of them.
inline bool isSingleStruct(const FieldInfo& field) { return field.type == FieldType::Struct && !field.array; }
/// Whether a node can stand anywhere in its value.
bool mayHoldNodes(const FieldInfo& field);

/// By its name or a former one; null when there is none.
const FieldInfo* findField(std::span<const FieldInfo> fields, std::string_view name);
/// Its name, and the former names that no other of `fields` has taken.
std::vector<std::string> namesOfField(std::span<const FieldInfo> fields, const FieldInfo& field);

// In these a path starts at a node, as {"components", "Car", "wheels", "0", "radius"} does.

/// The field or inner field that the path ends at; null when it is none.
const FieldInfo* componentFieldAt(const ComponentRegistry& types, std::span<const std::string> path);
/// Whether the path spells such a field with no former name.
bool usesPresentNames(const ComponentRegistry& types, std::span<const std::string> path);
/// The other paths to the same field, by its former names and those of the structs around it.
std::vector<std::vector<std::string>> otherPathsTo(const ComponentRegistry& types,
                                                   std::span<const std::string> path);
/// What the field holds when no file sets it; null when the path names no field.
Value defaultAt(const ComponentRegistry& types, std::span<const std::string> path);

struct FieldProblem {
  /// `bad-value` or `unknown-field`.
  std::string code;
  /// The keys and indices that lead from the field's value to the fault.
  std::vector<std::string> path;
  /// It starts with the field's name.
  std::string message;
};

/// All that is wrong with a value, in the order of its text. `$ref` and `$expr` pass as written.
std::vector<FieldProblem> problemsOf(const FieldInfo& field, const Value& value);

/// A struct that has the default of each inner field: what an item of a list starts from.
Value defaultItem(const FieldInfo& field);
/// Makes each struct in the value whole. A single one takes what it leaves out from `base`, and an item of a
/// list from `defaultItem`. Nothing is checked, and what is unknown or wrong stays.
Value completed(const FieldInfo& field, const Value& value, const Value& base);
/// The same for a value from a file, where `base` also stands in for the smallest part that is wrong.
Value loadedValue(const FieldInfo& field, const Value& value, const Value& base);

/// What must be saved to take the field from `base` to `now`, both whole; nothing when they are the same.
/// That is the inner fields that differ, and in a list those of each item that are not defaults. `written` is
/// what the files say, if anything: where that is no object, such as a `$expr`, all of the struct must
/// replace it.
std::optional<Value> changeOf(const FieldInfo& field, const Value& base, const Value& now,
                              const Value* written = nullptr);
/// The value without the inner fields of a list's items that have their defaults.
Value withoutItemDefaults(const FieldInfo& field, const Value& value);
/// `whole`, with the inner field that `path` leads to as `source` has it. A list on the way is taken whole.
Value withInnerField(const FieldInfo& field, Value whole, std::span<const std::string> path,
                     const Value& source);
/// Lays an object of results of `changeOf` over an object of `fields` as written.
void layChanges(std::span<const FieldInfo> fields, Value& written, const Value& changes);
/// Whether a struct's inner fields can be written into this one by one.
bool takesInnerFields(const Value& written);

/// Calls `visit` for each value in a whole one that is no struct nor a list of them, with the way to it
/// appended to `path`.
void forEachLeaf(const FieldInfo& field, const Value& value, std::vector<std::string>& path,
                 const std::function<void(const FieldInfo& leaf, const Value& value)>& visit);

}  // namespace diorama
