/// What the targets that run a game share.
#pragma once

#include <diorama/game.hpp>
#include <memory>
#include <string>

#include "fuzz/targets/inputs.hpp"

namespace diorama::fuzz {

inline const std::string kLevel = kFolder + "level.scene.json";

/// A game in edit mode with Lua, physics and small limits, whose frames wait for their cells.
std::unique_ptr<Game> newGame(const std::shared_ptr<MemoryFiles>& files, const std::string& saves = {});
/// Plays frames, and checks the world that they leave. Returns false once that is no longer small.
bool playFrames(Game& game, int frames);
/// A game that can be saved can be loaded, and then has the same nodes under the same parents.
void checkSaving(Game& game);
/// Plays a scene with W down, checks saving, and checks that leaving play mode brings the first world back.
/// Returns whether the scene loaded.
bool checkPlaying(const std::shared_ptr<MemoryFiles>& files, const std::string& scene, int frames);

}  // namespace diorama::fuzz
