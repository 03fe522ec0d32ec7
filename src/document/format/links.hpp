/// The one walker for what a value names outside itself: `$ref`, `$asset`, and the fields that hold paths.
#pragma once

#include <diorama/value.hpp>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "document/format/field_table.hpp"

namespace diorama {

/// Whether it is a `$ref`, an `$asset` or an `$expr`.
inline bool isDataForm(const Value& value) {
  return value.isObject() && value.size() > 0 && isDataFormTag(value.members().front().first);
}
/// Whether it is spelt as a `$param`. In a file of version 1 that is plain data.
inline bool isParamForm(const Value& value) {
  return value.isObject() && value.size() == 1 && value.members().front().first == "$param" &&
         value.members().front().second.isString();
}
/// Whether it is an object with a `$param` or an `$expr`, whatever stands beside that key.
inline bool isComputingForm(const Value& form) {
  return form.find("$param") != nullptr || form.find("$expr") != nullptr;
}
inline bool isDollarForm(const Value& value) { return isDataForm(value) || isParamForm(value); }

/// Whether a `$param` or an `$expr` stands for this value of a built-in field, or for one of its items.
bool isComputed(const FieldSpec& field, const Value& value);

/// Calls `visit` for each `$` form and each live node in free-form data. `V` is Value, for a visitor that
/// changes them, or const Value. While it runs, `path`, unless null, ends in the keys and indices that lead
/// there.
template <class V, class Visit>
void walkForms(V& value, std::vector<std::string>* path, const Visit& visit) {
  if (value.isNode() || isDollarForm(value)) {
    visit(value);
    return;
  }
  const bool isArray = value.isArray();
  for (std::size_t i = 0; i < value.size(); ++i) {
    const Value& inner = isArray ? value[i] : value.members()[i].second;
    if (!inner.isArray() && !inner.isObject() && !inner.isNode()) continue;
    if (path != nullptr) path->push_back(isArray ? std::to_string(i) : value.members()[i].first);
    // It is a part of `value`, so it is const only if that is.
    walkForms(const_cast<V&>(inner), path, visit);
    if (path != nullptr) path->pop_back();
  }
}

/// Calls `visit(form)` for the forms in a node's own components, `make` and `args`, but not in its overrides.
template <class Visit>
void walkFormsOf(const Fields& fields, std::vector<std::string>* path, const Visit& visit) {
  if (!fields.rare) return;
  for (const auto& [key, data] : {std::pair{"make", &fields.rare->make},
                                  {"components", &fields.rare->components},
                                  {"args", &fields.rare->args}}) {
    if (path != nullptr) path->emplace_back(key);
    walkForms(*data, path, visit);
    if (path != nullptr) path->pop_back();
  }
}

/// A place that may name a node or a file.
struct Link {
  /// What the file is for; nothing for an address, which is a `$ref` or the `parent` of an override.
  std::optional<FileRole> file;
  /// The built-in field; null for the content of a `$ref` or an `$asset`.
  const FieldSpec* field = nullptr;
  /// The keys and indices that lead to it.
  const std::vector<std::string>& at;
};

/// May change the value, which is whatever the text holds there.
using LinkVisitor = std::function<void(const Link& link, Value& value)>;

/// Visits, in the order of the text, the links in an object of `rows`, with those of its overrides and
/// children. Fields that came after `version` are unknown, so they name nothing.
void visitLinks(Value& object, FieldList rows, int version, const LinkVisitor& visit);
/// The same for the value of one field.
void visitLinks(Value& value, const FieldSpec& field, int version, const LinkVisitor& visit);
/// The same for free-form data, such as a component's fields.
void visitDataLinks(Value& data, const LinkVisitor& visit);

/// A field, or a use of one, that came after some version of the format.
struct NewerField {
  const FieldSpec* field = nullptr;
  std::vector<std::string> at;
  /// The version that it needs.
  int version = 1;
  /// How a message names it: the field in quotes, or what is new about this use of an older field.
  std::string subject;
  /// For a built-in component, its type. It is no newer where a program or a script has a type of that name.
  std::string_view component{};
};

/// Those in an object of `rows`, with its overrides and children, in the order of the text.
std::vector<NewerField> findNewerFields(const Value& object, FieldList rows, int version);
/// The least version in which all of them have their meaning.
int versionNeededBy(const Value& object, FieldList rows);

}  // namespace diorama
