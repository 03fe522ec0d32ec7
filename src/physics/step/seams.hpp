#pragma once

#include "physics/bullet.hpp"

namespace diorama::physics {

/// A body that slides over flush tiles touches the hidden side of the next one. This turns each such contact
/// to face as the surface does.
void smoothSeams(btDispatcher& dispatcher);

}  // namespace diorama::physics
