#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <diorama/game.hpp>
#include <filesystem>

#include "changing.hpp"
#include "command.hpp"
#include "console.hpp"
#include "open.hpp"

namespace diorama::cli {
namespace {

/// In a fixed order. Hidden folders and node_modules are left out, and links to folders are not followed.
void findScenesIn(const std::filesystem::path& folder, std::vector<std::string>& scenes) {
  std::error_code error;
  std::vector<std::filesystem::directory_entry> entries;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    entries.push_back(*entry);
  }
  if (error) {
    report({.code = "missing-file",
            .where = {folder},
            .message = "cannot list this folder: " + error.message()});
  }
  std::sort(entries.begin(), entries.end());
  for (const auto& entry : entries) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || name == "node_modules") continue;
    if (!entry.is_directory(error)) {
      if (name.ends_with(".scene.json")) scenes.push_back(entry.path().lexically_normal());
    } else if (!entry.is_symlink(error)) {
      findScenesIn(entry.path(), scenes);
    }
  }
}

std::vector<std::string> scenesToCheck(const std::vector<std::string>& paths) {
  std::vector<std::string> scenes;
  for (const std::string& path : paths) {
    if (std::error_code error; !std::filesystem::is_directory(path, error)) {
      scenes.push_back(path);
      continue;
    }
    const std::size_t before = scenes.size();
    findScenesIn(path, scenes);
    if (scenes.size() == before) {
      report(
          {.code = "missing-file", .where = {path}, .message = "this folder holds no NAME.scene.json file"});
    }
  }
  return scenes;
}

Diagnostics diagnoseScene(const Arguments& arguments, const std::string& path) {
  const auto game = openGame(arguments, path);
  return game ? (*game)->diagnostics() : game.error().diagnostics;
}

/// --fix and --prune.
Result<> tidyScenes(const Arguments& arguments, const std::vector<std::string>& scenes) {
  Result<> result;
  for (const auto& [flag, tidy] :
       {std::pair{"--fix", &repairAddresses}, std::pair{"--prune", &pruneFormerKeys}}) {
    if (!result || !arguments.has(flag)) continue;
    result =
        refactorProject(arguments, [&, tidy = tidy](Workspace& workspace, const RefactorOptions& options) {
          return tidy(workspace, scenes, options);
        });
  }
  return result;
}

Result<> runCheck(const Arguments& arguments) {
  const std::vector<std::string> scenes = scenesToCheck(arguments.list("SCENE"));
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
  if (isatty(STDERR_FILENO) != 0)
    note(fmt::format("Scenes with no problem: {} of {}.", clean, scenes.size()));
  return {};
}

const Registration kCheckCommand({
    .name = "check",
    .group = Group::Look,
    .summary = "Report all that is wrong with scenes and the files that they use",
    .details = "Each problem is one line on standard error: FILE:LINE:COLUMN: error[CODE]: what to do. The "
               "exit status is 1 if any is an error. No aspect runs, unless --frames is given.",
    .opens = Opens::ForEdit,
    .arguments = {{"SCENE...", "Scenes, or folders to search for NAME.scene.json"}},
    .options = {{"--strict", "Fail on warnings too"},
                {"--fix",
                 "First repair the overrides and references that use a former key or have one likely target"},
                {"--prune", "First drop the \"was\" entries that nothing in the project needs"},
                kDryRunOption},
    .examples = {{"check town.scene.json", "One scene, with its prefabs and models"},
                 {"check . --strict --json", "A whole project, in continuous integration"}},
    .run = runCheck,
});

}  // namespace
}  // namespace diorama::cli
