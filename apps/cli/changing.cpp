#include "changing.hpp"

#include <diorama/game.hpp>
#include <diorama/script.hpp>
#include <diorama/write_lock.hpp>
#include <filesystem>
#include <glm/geometric.hpp>

#include "budgets.hpp"
#include "console.hpp"

namespace diorama::cli {
namespace {

/// Opens SCENE and runs `change` on it. Other writers wait from before the read until after the write, so
/// commands that are started together take turns and none is refused. The scene's diagnostics are left for
/// later, since the change may mend some and moves the others.
Result<OpenScene> openAndChange(const Arguments& arguments,
                                const std::function<Result<>(const Scene&)>& change) {
  const std::string path = arguments.text("SCENE");
  progress("Waiting for another program that writes the project");
  const Result<WriteLock> lock = WriteLock::acquire({path}, std::chrono::minutes(2));
  if (!lock) return fail(lock.error());
  progress("Opening the scene");
  return openGame(arguments, path).map(keepOpen).and_then([&](const OpenScene& opened) {
    return change(opened.scene).map([&] { return opened; });
  });
}

void reportChangedScene(Game& game) {
  game.settle();
  report(game.diagnostics());
}

RefactorOptions chosenRefactorOptions(const Arguments& arguments) {
  return {.dryRun = arguments.has("--dry-run"), .skipUnreadable = arguments.has("--skip-unreadable")};
}

}  // namespace

std::vector<std::string> scenesAt(const std::vector<std::string>& paths) {
  std::vector<std::string> scenes;
  for (const std::string& path : paths) {
    if (std::error_code error; !std::filesystem::is_directory(path, error)) {
      scenes.push_back(path);
      continue;
    }
    const FoundScenes found = findScenes(path);
    report(found.unread);
    scenes.insert(scenes.end(), found.paths.begin(), found.paths.end());
    if (found.paths.empty()) {
      report(
          {.code = "missing-file", .where = {path}, .message = "this folder holds no NAME.scene.json file"});
    }
  }
  return scenes;
}

void showRefactored(const Refactored& refactored, const RefactorOptions& options) {
  report(refactored.warnings);
  if (options.dryRun) {
    print(refactored.diff());
    return;
  }
  for (const FileChange& file : refactored.files) {
    note(!file.movedTo.empty() ? "moved " + file.path + " to " + file.movedTo
                               : (file.before ? "changed " : "wrote ") + file.path);
  }
}

std::optional<std::size_t> chosenIndex(const Arguments& arguments) { return arguments.number("--index"); }

Result<OpenScene> changeScene(const Arguments& arguments,
                              const std::function<Result<>(const Scene&)>& change) {
  Result<OpenScene> opened = openAndChange(arguments, [&](const Scene& scene) {
    progress("Editing");
    return change(scene).and_then([&] {
      progress("Saving");
      // What aspects did during --frames is no part of the edit.
      return scene.save({.runTimeChanges = false});
    });
  });
  if (opened) reportChangedScene(opened->game);
  return opened;
}

Result<Edited> editScene(const Arguments& arguments, const Edit& edit) {
  Edited edited;
  const auto change = [&](const Scene& scene) {
    return scene.edit(edit).map([&](const Edited& made) {
      edited = made;
      report(made.warnings);
    });
  };
  return changeScene(arguments, change).map([&](const OpenScene& /*opened*/) { return edited; });
}

void warnOfLostShear(const World& world, NodeId node, const Affine& had, const Affine& kept) {
  for (int i = 0; i < 3; ++i) {
    if (glm::distance(had.axis(i), kept.axis(i)) <= 1e-4F * glm::length(had.axis(i))) continue;
    report(Diagnostic{Severity::Warning,
                      "unsupported",
                      {world.path(world.scene(node))},
                      Value(world.address(node)).text() +
                          " keeps its position but changes shape, since a transform cannot hold shear; to "
                          "avoid that, scale its parents equally along all axes"});
    return;
  }
}

Result<> refactorScene(const Arguments& arguments,
                       const std::function<Result<Refactored>(Scene, const RefactorOptions&)>& refactor) {
  const RefactorOptions options = chosenRefactorOptions(arguments);
  Refactored refactored;
  const auto change = [&](const Scene& scene) {
    progress("Reading the project");
    return refactor(scene, options).map([&](Refactored&& done) { refactored = std::move(done); });
  };
  return openAndChange(arguments, change).map([&](const OpenScene& opened) {
    showRefactored(refactored, options);
    reportChangedScene(opened.game);
  });
}

Result<> refactorProject(
    const Arguments& arguments,
    const std::function<Result<Refactored>(Workspace&, const RefactorOptions&)>& refactor) {
  Game game({.world = worldOptions(arguments.text("--project"))});
  // An `$expr` may choose a prefab.
  enableLua(game);

  progress("Reading the project");
  const RefactorOptions options = chosenRefactorOptions(arguments);
  return refactor(game.workspace(), options).map([&](const Refactored& refactored) {
    showRefactored(refactored, options);
  });
}

}  // namespace diorama::cli
