/// Godot's collision shapes, as the fields of a Collider.
#pragma once

#include "godot/context.hpp"

namespace diorama::godot {

/// Null if there is no shape or it cannot be converted, which is reported.
const Value& colliderOf(Context& context, const Variant& shape);

/// The same for a CollisionPolygon3D, which is at `place`.
Value prismCollider(Context& context, const Properties& polygon, const std::string& place);

/// Points that reach as far as the shape does along its own axes; none for a shape that is not convex.
std::vector<Point> extremesOf(Context& context, const Variant& shape);

}  // namespace diorama::godot
