/// The `require` calls in a project's Lua files.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "project/refactor/project_draft.hpp"

namespace diorama {

struct ModuleUse {
  std::string name;
  /// The file that it leads to, which need not exist.
  std::string path;
  Location where;
  /// Where the name starts in the script's bytes.
  std::size_t offset = 0;
};

/// Those that spell the name out, script by script and in the order of each one's text.
std::vector<ModuleUse> moduleUses(const ProjectDraft& draft);

/// Rewrites the names of the modules that move, or warns where a file's new place has no name. `after` gives
/// a file's new path, if it moves.
void rewriteModuleNames(ProjectDraft& draft,
                        const std::function<std::optional<std::string>(const std::string&)>& after);

}  // namespace diorama
