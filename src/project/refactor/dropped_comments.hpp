/// Finds the comments that a refactoring takes out of one scene and puts into none.
#pragma once

#include <diorama/refactor.hpp>
#include <span>

#include "project/refactor/project_draft.hpp"

namespace diorama {

/// A `comment-dropped` warning that quotes each.
Diagnostics droppedComments(std::span<const PlannedChange> plan);

}  // namespace diorama
