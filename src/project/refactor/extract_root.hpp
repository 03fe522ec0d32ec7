/// What `extract` does only from format version 2 on: the node becomes the new prefab's root, and the prefab
/// takes the parameters that it names.
#pragma once

#include <string_view>

#include "project/refactor/project_draft.hpp"

namespace diorama {

/// Refuses a node that would not stay the same as an instance of a prefab with its root.
Result<> checkRootExtractable(ProjectDraft& draft, const FileView& scene, DefId node);

/// Makes the node the root of an empty file, and its children that file's nodes. Paths and references stay as
/// they are written.
Result<> copyAsRoot(const Document& scene, DefId node, Document& prefab);

/// Declares in `prefab` the parameters of the scene that its text names, with their present values as
/// defaults. Returns the `args` by which the instance follows the scene's.
Result<Value> passParameters(ProjectDraft& draft, const FileView& scene, DefId node, Document& prefab);

}  // namespace diorama
