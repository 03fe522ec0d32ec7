/// Reloads the files that change on disk, and remembers what is wrong with them until it is mended.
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

  /// Game::refresh. Returns the problems that it newly found.
  Diagnostics refresh();
  /// Forgets the trouble of the files that have been saved or mended since.
  void recheck();
  /// The value of the `files` subscription.
  Value state();

 private:
  void noteGameErrors();

  Game& game_;
  /// Changed on disk while they had unsaved edits, so not reloaded.
  std::set<std::string> behind_;
  /// Why the version on disk does not load, by path.
  std::map<std::string, Diagnostics> broken_;
  /// The errors among Game::diagnostics, and the versions of the reports and the workspace that they are of.
  Diagnostics gameErrors_;
  std::optional<std::uint64_t> reportsVersion_;
  std::uint64_t workspaceVersion_ = 0;
};

}  // namespace diorama::bridge
