/// Casts, overlaps and outlines. Each needs actors that are in step with the world.
#pragma once

#include "physics/actors/actors.hpp"

namespace diorama::physics {

std::optional<Hit> cast(Actors& actors, const World& world, const CastShape& shape, Vec3 from, Vec3 to,
                        const CastOptions& options);
std::vector<NodeId> overlap(Actors& actors, const World& world, const CastShape& shape, Vec3 at,
                            const CastOptions& options);
std::vector<MarkerLine> outlines(Actors& actors, Vec3 near);

}  // namespace diorama::physics
