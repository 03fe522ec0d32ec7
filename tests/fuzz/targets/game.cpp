// The first file is a scene, which is played with its expressions, physics and cells; or a saved game.
#include "fuzz/targets/playing.hpp"
#include "fuzz/targets/promises.hpp"
#include "fuzz/targets/scratch_folder.hpp"

namespace diorama::fuzz {

bool runGame(std::string_view input) {
  const Bundle bundle = Bundle::split(input);
  const auto files = bundle.project();
  files->write(kFolder + "game.scene.json", bundle.first);
  return checkPlaying(files, kFolder + "game.scene.json", 3);
}

Inputs gameSeeds() {
  const Files& project = sampleProject();
  return {
      project.at("level.scene.json"), project.at("night.scene.json"),
      Bundle{project.at("level.scene.json"), {{"parts/cell.scene.json", project.at("parts/cell.scene.json")}}}
          .joined()};
}

bool runSavedGame(std::string_view input) {
  const ScratchFolder saves;
  saves.write("slot.scene.json", input);
  const std::unique_ptr<Game> game = newGame(Bundle().project(), saves.path());
  required(game->open(kLevel), "the sample level loads");
  game->setMode(Mode::Play);
  const std::string before = definitionsOf(game->world());
  if (const Result<> loaded = game->load("slot"); !loaded) {
    requireSame(definitionsOf(game->world()), before, "a load that fails changes nothing");
    return refused(loaded.error());
  }
  if (playFrames(*game, 2)) checkSaving(*game);
  return true;
}

Inputs savedGameSeeds() {
  return {R"({"diorama": 2, "root": {"prefab": "/diorama-fuzz/level.scene.json", "args": {"floors": 3},
    "components": {"SavedGame": {"time": 2, "camera": {"$ref": "eye"}, "kept": [{"$ref": "hero"}], "addedRoot": true}},
    "overrides": {"gate": {"removed": true}, "lid": {"parent": "hut/top"}, "far/ball": {"position": [0, 1, 0]},
      "hero": {"components": {"Probe": {"hp": 1, "__started": true}}, "children": {"hat": {"mesh": {}}}}}},
    "nodes": {"shot": {"prefab": "/diorama-fuzz/parts/hut.scene.json", "components": {"Body": {"velocity": [1, 0, 0]}}}}})"};
}

}  // namespace diorama::fuzz
