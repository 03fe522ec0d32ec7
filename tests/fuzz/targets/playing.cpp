#include "fuzz/targets/playing.hpp"

#include <diorama/physics.hpp>
#include <diorama/script.hpp>
#include <diorama/stream.hpp>
#include <set>

#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {
namespace {

/// Loads every cell. A line for each node, sorted, since a save keeps neither order nor an absent root.
std::string familyOf(Game& game) {
  World& world = game.world();
  loadCells(world);
  std::set<std::string> lines;
  world.forEach([&](NodeId node) {
    const std::string parent = world.address(world.parent(node));
    if (world.address(node) != "__root" && world.origin(node) != Origin::Generated)
      lines.insert(world.address(node) + " < " + (parent == "__root" ? "" : parent) + "\n");
  });
  std::string text;
  for (const std::string& line : lines) text += line;
  return text;
}

}  // namespace

std::unique_ptr<Game> newGame(const std::shared_ptr<MemoryFiles>& files, const std::string& saves) {
  auto game = std::make_unique<Game>(
      GameOptions{.world = {.files = files, .project = kFolder}, .mode = Mode::Edit, .saves = saves});
  registerTypes(game->world());
  enableLua(*game, {.instructions = 200'000, .memory = std::size_t{8} << 20U});
  enablePhysics(*game);
  game->world().streaming().setOptions({.waits = true});
  return game;
}

bool playFrames(Game& game, int frames) {
  for (; frames > 0; --frames) {
    game.step();
    if (!isSmall(game.world())) return false;
  }
  checkNodes(game.world());
  checkDiagnostics(game.diagnostics());
  return true;
}

void checkSaving(Game& game) {
  if (const Result<> saved = game.save("last"); !saved) {
    refused(saved.error());
    return;
  }
  // A save keeps the errors that its level has, and a load refuses those.
  const bool hadErrors = hasErrors(game.world().diagnostics());
  const std::string family = familyOf(game);
  const Result<> loaded = game.load("last");
  if (!loaded && hadErrors) return;
  required(loaded, "a game that was saved loads");
  requireSame(familyOf(game), family, "a loaded game has the nodes that were saved");
}

bool checkPlaying(const std::shared_ptr<MemoryFiles>& files, const std::string& scene, int frames) {
  const std::unique_ptr<Game> game = newGame(files);
  World& world = game->world();
  if (const Result<Scene> opened = game->open(scene); !opened) return refused(opened.error());
  game->settle();
  if (!isSmall(world)) return true;
  const std::string before = definitionsOf(world);
  game->setMode(Mode::Play);
  game->input().press("w");
  if (!playFrames(*game, frames)) return true;
  game->input().releaseAll();
  game->step();
  checkSaving(*game);
  game->setMode(Mode::Edit);
  game->settle();
  requireSame(definitionsOf(world), before, "leaving play mode brings the first world back");
  return true;
}

}  // namespace diorama::fuzz
