/// Reloads the files that an open scene names by their old paths after a move.
#pragma once

#include <string>

#include "edit/workspace_state.hpp"

namespace diorama {

/// Handles a file in use that is no longer at `path`, as after a git merge. If it was moved, the world loads
/// it from its new path and this returns true. A prefab with unsaved edits is left alone.
bool reloadMovedFile(WorkspaceState& state, const std::string& path);

/// Calls `syncAsset` for `path`, and for each old path that leads to it through a recorded move.
void syncAssetByAllPaths(WorkspaceState& state, const std::string& path);

}  // namespace diorama
