/// Reloading for the files that an open scene names by paths which a move has made out of date.
#pragma once

#include <string>

#include "edit/workspace_state.hpp"

namespace diorama {

/// For a file in use that is no longer at `path`, as after a merge: if it was moved, the world takes it from
/// its new place. Returns whether it did. A prefab with unsaved edits stays as it is.
bool reloadMovedFile(WorkspaceState& state, const std::string& path);

/// syncAsset for `path`, and for each out-of-date path that leads there.
void syncAssetByAllPaths(WorkspaceState& state, const std::string& path);

}  // namespace diorama
