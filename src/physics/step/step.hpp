#pragma once

#include "physics/actors/actors.hpp"

namespace diorama::physics {

/// Runs the simulation for one frame, writes what moved to the nodes, and sends the events. The actors must
/// be in step with the world.
void step(Actors& actors, World& world, double dt);

}  // namespace diorama::physics
