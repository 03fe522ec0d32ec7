/// What `check --fix` and `check --prune` do about the former names of parameters and choices.
#pragma once

#include <span>

#include "project/refactor/project_draft.hpp"

namespace diorama {

/// Gives the present name to each use of a former one in these files.
Result<> repairParameterNames(ProjectDraft& draft, std::span<SourceFile* const> files);
/// Drops the former names in these files that no scene and no script of the project needs.
Result<> pruneParameterNames(ProjectDraft& draft, std::span<SourceFile* const> files);

}  // namespace diorama
