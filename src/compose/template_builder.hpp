/// Fills the lists of a Template, for the composers of prefabs and models.
#pragma once

#include <map>

#include "compose/template.hpp"

namespace diorama {

/// Appends a part, whose parent is in the template already.
PartIndex appendPart(Template& result, PartInfo info, const Transform& local, NodeState given);
/// Gives these parts other parents, and puts all parts in depth-first order, which numbers them anew. A moved
/// part comes after its new siblings, in the order of the addresses.
void rearrangeParts(Template& result, const std::map<PartIndex, PartIndex>& moves);
/// Call it last, with the parts in depth-first order.
void finishTemplate(Template& result);

}  // namespace diorama
