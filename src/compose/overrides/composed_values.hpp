/// Component fields and `make` arguments on their way through composition.
///
/// A merged value holds pieces from several files, so each piece that depends on its file is scoped:
/// a `$ref` gains `$up`, the number of steps from owner to owner that lead from the node to the file
/// that wrote it (1 when absent), and an `$asset` or a `make` gains `$file`, the path joined to its folder.
///
/// A `$param`, and an `$expr` that names a parameter, becomes a bound form: an `$expr` with `$up`, and with
/// its scoped result in `$value`. No file can write one, so a `$param` that is left is a version 1 file's
/// plain data.
#pragma once

#include <diorama/value.hpp>
#include <functional>
#include <string_view>

#include "document/format/links.hpp"

namespace diorama {

/// Whether an override merges into this value key by key: it is an object, but not a `$` form.
inline bool isMergeable(const Value& value) { return value.isObject() && !isDollarForm(value); }

/// Merges `patch` into `base`: objects merge key by key, and any other value replaces.
void mergeValue(Value& base, const Value& patch);
/// The same for composed values.
void mergeScoped(Value& base, const Value& patch);
/// Like `mergeScoped` for a `components` object, where a null removes the component.
void mergeComponents(Value& base, const Value& patch);

void scopeValue(Value& value, std::string_view file, int up);

inline int upOf(const Value& form) { return static_cast<int>(form["$up"].asNumber(1)); }

Value boundForm(const Value& written, int up, Value result);
inline bool isBoundForm(const Value& form) {
  return form.find("$expr") != nullptr && form.find("$value") != nullptr;
}
/// A copy with the result of each bound form in its place.
Value withoutBoundForms(Value value);
/// The same, without what scoping has added to its forms.
Value asWritten(Value value);

/// A copy in which each `$` form and each node is replaced by what `replace` gives for it. This call and the
/// next take a bound form for its result.
Value replaceForms(Value value, const std::function<Value(const Value& form)>& replace);

/// Calls `visit` for each `$` form, with the keys and indices that lead to it appended to `path`.
void visitForms(const Value& value, std::vector<std::string>& path,
                const std::function<void(const Value& form)>& visit);

}  // namespace diorama
