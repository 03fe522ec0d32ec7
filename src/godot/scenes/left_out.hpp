/// What Diorama has no counterpart for.
#pragma once

#include "godot/scenes/tree.hpp"

namespace diorama::godot {

/// Adds the node to the report if its type, or a property that this file sets, is not brought over.
void listWhatIsLeftOut(Context& context, const Scene& scene, const Node& node);

}  // namespace diorama::godot
