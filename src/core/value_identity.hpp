/// A stricter equality of values, for deciding whether one must be saved.
#pragma once

#include <diorama/value.hpp>

namespace diorama {

/// As `==`, but it tells -0 from 0.
bool identical(const Value& a, const Value& b);

}  // namespace diorama
