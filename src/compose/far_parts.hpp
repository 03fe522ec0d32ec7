/// Parts that stand far from their parent or their instance. A Part has floats alone: the digits that those
/// leave out of a far position are in the part's own copy of its Fields.
#pragma once

#include "compose/overrides/overlay.hpp"
#include "compose/template.hpp"
#include "core/exact.hpp"

namespace diorama {

/// Part::local, with all the digits of its position.
ExactTransform exactLocalOf(const Part& part);
/// Notes the position that Part::local has been given, if it is far.
void keepFarPosition(NodeState& state, const ExactTransform& local);
/// Replaces the parts of its transform that these bits of Fields::set name.
inline void overlayTransform(Part& part, const ExactTransform& patch, std::uint16_t bits) {
  overlayTransform(part.local, patch, bits);
  if ((bits & Fields::kPosition) != 0 && isFar(patch.position)) keepFarPosition(part.state, patch);
}

/// As exactAxesOf and inParentSpace. A model's node has the numbers of its file while it is unchanged.
glm::dmat3 exactAxesOf(const PartInfo& info, const Part& part);
DVec3 inParentSpace(const PartInfo& info, const Part& part, DVec3 point);

/// Where a part, or a point of its space, is in its instance's space. It reads no Part::matrix, so those may
/// be out of date.
DVec3 exactPlaceIn(const Template& source, PartIndex index);
DVec3 exactPlaceIn(const Instance& instance, PartIndex index, DVec3 point = DVec3(0));

}  // namespace diorama
