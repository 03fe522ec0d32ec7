/// Component fields and `make` arguments on their way through composition.
///
/// A merged value holds pieces from several files, so each piece that depends on its file is scoped:
/// a `$ref` gains `$up`, the number of steps from owner to owner that lead from the node to the file
/// that wrote it (1 when absent), and an `$asset` or a `make` gains `$file`, the path joined to its folder.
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
/// Like `mergeValue` for a `components` object, where a null removes the component.
void mergeComponents(Value& base, const Value& patch);

void scopeValue(Value& value, std::string_view file, int up);

/// A copy in which each `$` form and each node is replaced by what `replace` gives for it.
Value replaceForms(Value value, const std::function<Value(const Value& form)>& replace);

/// Calls `visit` for each `$` form, with the keys and indices that lead to it appended to `path`.
void visitForms(const Value& value, std::vector<std::string>& path,
                const std::function<void(const Value& form)>& visit);

}  // namespace diorama
