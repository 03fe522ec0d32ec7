/// Applies one node's fields over another's.
#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "compose/paint.hpp"
#include "compose/part.hpp"

namespace diorama {

/// The fields with their components, `make` and `args` scoped as composed_values.hpp describes. Returns the
/// same object if nothing in it depends on its file.
std::shared_ptr<const Fields> scopeFields(const std::shared_ptr<const Fields>& fields, std::string_view file,
                                          int up);

/// The state of a node that nothing overrides, without its look and flags.
NodeState initialState(std::shared_ptr<const Fields> fields);

void overlayTransform(Transform& base, const Transform& patch, std::uint16_t bits);
void overlayTransform(ExactTransform& base, const ExactTransform& patch, std::uint16_t bits);
void overlaySwitches(NodeState& state, std::uint16_t on, std::uint16_t bits);
/// Applies all of a patch except its transform to a node. Values for a source that the node lacks are
/// ignored.
void overlayState(NodeState& state, const Fields& patch);
/// Whether the patch can change a look.
inline bool changesLook(const Fields& patch) {
  return (patch.set & Fields::kMaterial) != 0 || patch.source == Source::Mesh;
}

}  // namespace diorama
