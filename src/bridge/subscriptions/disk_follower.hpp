/// Reloads the files that change on disk, and remembers their problems until those are fixed.
#pragma once

#include <diorama/game.hpp>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace diorama::bridge {

class DiskFollower {
 public:
  explicit DiskFollower(Game& game) : game_(game) {}

  /// Calls Game::refresh, and returns the problems that are new.
  Diagnostics refresh();
  /// Forgets the problems of files that have since been saved or fixed.
  void recheck();
  /// The value of the `files` subscription.
  Value state();

 private:
  void noteGameErrors();

  Game& game_;
  /// The files that changed on disk but were not reloaded, because they have unsaved edits.
  std::set<std::string> behind_;
  /// Why the version on disk does not load, by path.
  std::map<std::string, Diagnostics> broken_;
  /// The errors among Game::diagnostics, cached with the versions of the reports and the workspace.
  Diagnostics gameErrors_;
  std::optional<std::uint64_t> reportsVersion_;
  std::uint64_t workspaceVersion_ = 0;
};

}  // namespace diorama::bridge
