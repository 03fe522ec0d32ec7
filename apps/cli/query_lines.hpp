/// The JSON lines of `query`, which `patch --query` prints too.
#pragma once

#include <diorama/world.hpp>

namespace diorama::cli {

void printQueryLine(const World& world, NodeId node);
/// A line for every node, depth first in definition order.
void printQueryLines(const World& world);

}  // namespace diorama::cli
