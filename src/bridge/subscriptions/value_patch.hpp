/// What differs between two values, in a form that a client applies.
#pragma once

#include <diorama/value.hpp>

namespace diorama::bridge {

/// A list of steps, each starting with a path of keys and indices: `[path]` deletes, `[path, value]` sets,
/// and `[path, start, count, items]` splices an array. It is empty for equal values.
Value patchBetween(const Value& before, const Value& after);

}  // namespace diorama::bridge
