#pragma once

#include <diorama/view.hpp>
#include <vector>

#include "physics/shapes/shape.hpp"

namespace diorama::physics {

/// Appends the lines that show a shape at a pose.
void appendOutline(const Shape& shape, const btTransform& pose, Vec3 color, std::vector<MarkerLine>& lines);

}  // namespace diorama::physics
