#pragma once

#include "physics/step/contacts.hpp"

namespace diorama::physics {

/// Moves a character for one step, and updates its velocity, `grounded` and footing. `ground` is the actor
/// that its footing names, or null.
void moveCharacter(Actor& actor, const Actor* ground, Space& space, Contacts& contacts, btScalar dt);

}  // namespace diorama::physics
