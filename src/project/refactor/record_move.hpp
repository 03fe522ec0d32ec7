/// Writes a move into a project file: its entry under `moved`, and the GUIDs that its files keep.
#pragma once

#include <string>
#include <vector>

#include "project/refactor/project_draft.hpp"

namespace diorama {

/// Adds the move of the file or folder `from` to the project file of `root`, as one of the draft's writes.
/// It makes that file if there is none.
Result<> recordMove(ProjectDraft& draft, const std::string& root, const std::string& from,
                    const std::string& to);

/// The roots of the projects that must record a move of `from`, the draft's own first. With submodules or
/// nested project files, a file belongs to several projects and has a different GUID in each.
std::vector<std::string> projectsHolding(const ProjectDraft& draft, const std::string& from);

/// The path with links among its folders resolved. If the path itself is a link, that is not followed.
std::string throughFolderLinks(const std::string& path);

}  // namespace diorama
