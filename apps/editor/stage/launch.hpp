/// What the command line asked for, and games that are set up accordingly.
#pragma once

#include <diorama/game.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

class QWidget;

namespace diorama::editor {

struct Launch {
  /// Found from each scene when empty.
  std::string project{};
  /// Chosen by the user, so loaded without a question.
  std::vector<std::string> plugins{};
  /// The same goes for the project's own plugins.
  bool trust = false;
  /// Without it they stay unloaded, unless the user agreed before.
  bool mayAsk = true;
  /// The scene that the command line names, and its arguments, each NAME=VALUE. Other scenes get none.
  std::string scene{};
  std::vector<std::string> arguments{};
  /// A recording to play into that scene.
  std::string input{};
  std::uint64_t seed = 0;
  /// The folder for saved games. Without one it is the user's own, unless the run is to be `repeatable`.
  std::string saves{};
  bool repeatable = false;
  /// Where files are read from; the disk when null.
  std::shared_ptr<const FileSource> files{};
};

struct OpenedGame {
  std::unique_ptr<Game> game;
  std::string project;
  /// Why plugins did not load.
  Diagnostics problems;
  /// Those that the scene was opened with, by name.
  Value arguments{};
};

/// A game in edit mode with Lua, physics, the plugins and one scene: the file at `path`, or `text` under that
/// name. It asks before it loads a project's plugins, and shows progress over `window`.
Result<OpenedGame> openGame(QWidget* window, const Launch& launch, const std::string& path,
                            const std::optional<std::string>& text = {});

/// Whether openGame failed only because the user cancelled it.
inline bool isCancelled(const Error& error) { return error.first().code == "cancelled"; }

/// A sun and a camera.
std::string starterScene();

}  // namespace diorama::editor
