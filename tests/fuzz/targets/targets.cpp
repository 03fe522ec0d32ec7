#include "fuzz/targets/targets.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "fuzz/targets/inputs.hpp"

namespace diorama::fuzz {

std::span<const Target> targets() {
  static const std::array<Target, 20> kTargets{{
      {"scene", runScene, sceneSeeds, {"json", "scene"}},
      {"address", runAddress, addressSeeds, {"address"}},
      {"edit", runEdit, editSeeds, {"json", "scene", "edit", "level-edit"}, false},
      {"keyed", runKeyed, keyedSeeds, {"json", "scene", "keyed"}, false},
      {"pack", runPack, packSeeds, {"json", "keyed", "pack"}},
      {"gltf", runGltf, gltfSeeds, {"json", "gltf"}},
      {"merge", runMerge, mergeSeeds, {"json", "scene"}, false},
      {"bridge", runBridge, bridgeSeeds, {"json", "scene", "edit", "bridge"}, false},
      {"godot-text", runGodotText, godotTextSeeds, {"godot"}, true, Form::Bytes},
      {"godot-binary", runGodotBinary, godotBinarySeeds, {"godot"}, true, Form::Bytes},
      {"lua", runLua, luaSeeds, {"lua"}, false, Form::Lines},
      {"game", runGame, gameSeeds, {"json", "scene", "game"}, false},
      {"saved-game", runSavedGame, savedGameSeeds, {"json", "scene", "game"}},
      {"recording", runRecording, recordingSeeds, {"json", "recording"}},
      {"project", runProject, projectSeeds, {"json", "project"}},
      {"import-record", runImportRecord, importRecordSeeds, {"json", "scene", "import-record"}},
      {"marked", runMarked, markedSeeds, {"json", "scene", "marked"}},
      {"model", runModel, nullptr, {"model"}, true, Form::Bytes},
      {"text", runText, textSeeds, {"text"}, true, Form::Bytes},
      {"image", runImage, imageSeeds, {"image"}, true, Form::Bytes},
  }};
  return kTargets;
}

Inputs Target::seeds() const {
  Inputs all = madeSeeds != nullptr ? madeSeeds() : Inputs();
  for (auto& [path, bytes] : filesBelow("tests/fuzz/seeds/" + std::string(name))) all.push_back(bytes);
  return all;
}

Inputs Target::words() const {
  Inputs all;
  for (const std::string_view list : wordLists)
    std::ranges::move(wordsOf(std::string(list)), std::back_inserter(all));
  return all;
}

}  // namespace diorama::fuzz
