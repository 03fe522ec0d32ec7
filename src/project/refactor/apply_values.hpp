/// The step of `apply` that moves the values of overrides, and of an instance's own fields, into a prefab.
#pragma once

#include <span>

#include "project/refactor/applied_part.hpp"
#include "project/refactor/script_types.hpp"

namespace diorama {

/// The parts are of one instance. `field` is empty for all fields, and `game` knows the component types.
Result<> applyValues(ProjectDraft& draft, const Editing& scene, std::span<const AppliedPart> parts,
                     const FieldPath& field, const ScriptTypes& scripts, const World& game,
                     ApplyOutcome& outcome);

}  // namespace diorama
