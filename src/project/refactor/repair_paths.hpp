/// What `check --fix` and `check --prune` do about moved files.
#pragma once

#include <span>

#include "project/refactor/project_draft.hpp"

namespace diorama {

/// Rewrites the paths that a move has made out of date, in these scene files and in the material files and
/// models that they name, with a `repaired` warning for each.
Result<> repairPaths(ProjectDraft& draft, std::span<SourceFile* const> files);
/// Repairs the out-of-date paths in one scene file alone, or in a document that is not a file yet.
Result<> repairOwnPaths(ProjectDraft& draft, SourceFile& file);
Result<> repairPaths(ProjectDraft& draft, Document& document);

/// Drops the `moved` entries that no path and no script's string relies on, from the project files of the
/// draft's project and of the projects inside and around it.
Result<> pruneMoveRecords(ProjectDraft& draft);

}  // namespace diorama
