/// `check --fix`: addresses of nodes that `partition` has moved into cells.
#pragma once

#include <span>

#include "project/refactor/project_draft.hpp"

namespace diorama {

/// Rewrites each address that names nothing because its scene lacks a key which just one of that scene's
/// cells has. Another branch, or a saved game, may have written it before the partition.
Result<> repairCellAddresses(ProjectDraft& draft, std::span<SourceFile* const> files);

}  // namespace diorama
