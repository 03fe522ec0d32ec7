#include <fmt/core.h>

#include <diorama/game.hpp>

#include "changing.hpp"
#include "command.hpp"
#include "console.hpp"
#include "open.hpp"
#include "platform.hpp"

namespace diorama::cli {
namespace {

Diagnostics diagnoseScene(const Arguments& arguments, const std::string& path) {
  const auto game = openGame(arguments, path);
  if (!game) return game.error().diagnostics;
  return diagnoseWithCells(arguments, **game, [&] { return problemsOf(**game); });
}

/// --fix and --prune.
Result<> tidyScenes(const Arguments& arguments, const std::vector<std::string>& scenes) {
  Result<> result;
  for (const auto& [flag, tidy] :
       {std::pair{"--fix", &repairAddresses}, std::pair{"--fix", &updateCellBounds},
        std::pair{"--prune", &pruneFormerKeys}, std::pair{"--prune", &pruneFormerPaths}}) {
    if (!result || !arguments.has(flag)) continue;
    result =
        refactorProject(arguments, [&, tidy = tidy](Workspace& workspace, const RefactorOptions& options) {
          return tidy(workspace, scenes, options);
        });
  }
  return result;
}

Result<> runCheck(const Arguments& arguments) {
  const std::vector<std::string> scenes = scenesAt(arguments.list("SCENE"));
  if (Result<> tidied = tidyScenes(arguments, scenes); !tidied) report(tidied.error().diagnostics);
  std::size_t clean = 0;
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    progress("Checking scenes", i, scenes.size());
    const Diagnostics diagnostics = diagnoseScene(arguments, scenes[i]);
    report(diagnostics);
    if (diagnostics.empty()) {
      ++clean;
    } else if (arguments.has("--strict")) {
      markFailed();
    }
  }
  if (errorsGoToATerminal()) note(fmt::format("Scenes with no problem: {} of {}.", clean, scenes.size()));
  return {};
}

const Registration kCheckCommand({
    .name = "check",
    .group = Group::Look,
    .summary = "Report all that is wrong with scenes and the files that they use",
    .details = "Each problem is one line on standard error: FILE:LINE:COLUMN: error[CODE]: what to do. The "
               "exit status is 1 if any is an error. No aspect runs, unless --frames is given. Cells are "
               "loaded a few at a time, so a world of any size can be checked.",
    .opens = Opens::ForEdit,
    .loads = Loads::OneByOne,
    .arguments = {{"SCENE...", "Scenes, or folders to search for scenes"}},
    .options = {{"--strict", "Fail on warnings too"},
                {"--fix", "First rewrite former keys and names, paths to moved files, and stale bounds"},
                {"--prune", "First drop the \"was\" and \"moved\" entries that nothing in the project needs"},
                kSkipUnreadableOption,
                kDryRunOption},
    .examples = {{"check town.scene.json", "One scene, with its prefabs and models"},
                 {"check . --strict --json", "A whole project, in continuous integration"}},
    .run = runCheck,
});

}  // namespace
}  // namespace diorama::cli
