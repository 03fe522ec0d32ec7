/// Exporters give lights their physical strength, which is hundreds of times what an `exposure` of 1 suits.
#pragma once

#include <diorama/result.hpp>

namespace diorama {

class World;

/// Adds one warning, with the exposure to use, if a model's light would turn the picture white.
void warnOfBleaching(const World& world, Diagnostics& out);

}  // namespace diorama
