/// Fields whose values a `$param` or an `$expr` gives.
#pragma once

#include <string>

#include "stage/stage.hpp"

namespace diorama::editor {

/// The dotted name of a field's member.
inline std::string innerField(const std::string& field, const std::string& key) { return field + "." + key; }

/// The value with the name of each `$param` and the source of each `$expr` in its place, as
/// "[0, floors * 3, 0]"; "" if it has neither.
std::string formulaOf(const Value& written);

/// The edit, changed so that it keeps what the scene's own file computes from its parameters: one that moves
/// a node along X leaves an `$expr` for its Y. It fails if it would give such a value another. What a prefab
/// computes may be overridden, so an edit of that passes as it is. While a choice of a variant set is being
/// edited, the edit goes into that choice.
Result<Edit> keepingFormulas(const Stage& stage, NodeId node, Edit edit);

}  // namespace diorama::editor
