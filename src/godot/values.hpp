/// Godot's values as the scene format spells them.
#pragma once

#include <diorama/import.hpp>

#include "godot/read/variant.hpp"

namespace diorama::godot {

Value numberValue(double number);
Value pointValue(const Point& point);
/// A size, which is one number if all three are equal.
Value sizeValue(const Point& size);
/// An sRGB colour, as "#rrggbb".
Value colorValue(const Point& color);
/// An sRGB colour, made brighter or darker in linear light.
Point scaledColor(const Point& color, double factor);

/// A matrix that is not finite, or is too large, counts as the identity.
Placement placementOfMatrix(const Matrix& matrix);

/// Sets each member of `from` in `into`.
void setAll(Value& into, const Value& from);
/// The object at `key`, which is made if need be.
Value& objectAt(Value& holder, std::string_view key);

}  // namespace diorama::godot
