/// Opens a command's scene as the options that such commands share ask.
#pragma once

#include <diorama/scene.hpp>
#include <functional>
#include <memory>
#include <string>

#include "command.hpp"

namespace diorama {
class Game;
struct GameOptions;
}  // namespace diorama

namespace diorama::cli {

struct OpenScene {
  Game& game;
  World& world;
  Scene scene;
};

/// Opens the argument SCENE, runs its frames and reports its diagnostics. It fails only when there is no
/// world to work on. The game lasts until the program ends, which spares the time to take it apart.
Result<OpenScene> openScene(const Arguments& arguments);

/// The same for any file, with a game that the caller owns and whose diagnostics are not yet reported.
Result<std::unique_ptr<Game>> openGame(const Arguments& arguments, const std::string& path);

/// A game with Lua, physics and the chosen plugins, and no scene. `project` is the folder of the project
/// file.
Result<std::unique_ptr<Game>> newGame(const Arguments& arguments, const std::string& project,
                                      const GameOptions& options);

/// The game's diagnostics, and those of its texts.
Diagnostics problemsOf(const Game& game);

/// Calls `diagnose` for a game that `openGame` made; if that has loaded no cells, again with each few of
/// them.
Diagnostics diagnoseWithCells(const Arguments& arguments, Game& game,
                              const std::function<Diagnostics()>& diagnose);

/// Hands over a game to be kept until the program ends.
OpenScene keepOpen(std::unique_ptr<Game> game);
/// Destroys the game that is kept.
void closeScene();

}  // namespace diorama::cli
