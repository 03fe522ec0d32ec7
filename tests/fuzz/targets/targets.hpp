/// The fuzz targets. Each takes any bytes, and throws Broken when the library breaks a promise.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace diorama::fuzz {

struct Broken : std::runtime_error {
  Broken(std::string_view broken, const std::string& detail)
      : std::runtime_error(std::string(broken) + "\n" + detail), promise(broken) {}

  std::string promise;
};

using Inputs = std::vector<std::string>;

/// What a target's inputs are, which decides how they are mutated. For `Lines`, its words are a Grammar.
enum class Form : std::uint8_t { Json, Lines, Bytes };

struct Target {
  std::string_view name;
  /// Returns whether the input got past the reader, to the checks behind it.
  bool (*run)(std::string_view input);
  /// Made from the project's examples and tests; null if all its seeds are files.
  Inputs (*madeSeeds)();
  /// Its files in tests/fuzz/words.
  std::vector<std::string_view> wordLists;
  /// Whether input that the reader refuses is worth mutating further. Not where another target has that
  /// reader.
  bool keepsRefused = true;
  Form form = Form::Json;

  /// Those that are made, and the files of tests/fuzz/seeds/NAME.
  Inputs seeds() const;
  Inputs words() const;
};

std::span<const Target> targets();

bool runScene(std::string_view input);
bool runAddress(std::string_view input);
bool runEdit(std::string_view input);
bool runKeyed(std::string_view input);
bool runPack(std::string_view input);
bool runGltf(std::string_view input);
bool runMerge(std::string_view input);
bool runBridge(std::string_view input);
bool runGodotText(std::string_view input);
bool runGodotBinary(std::string_view input);
bool runLua(std::string_view input);
bool runGame(std::string_view input);
bool runSavedGame(std::string_view input);
bool runRecording(std::string_view input);
bool runProject(std::string_view input);
bool runImportRecord(std::string_view input);
bool runMarked(std::string_view input);
bool runModel(std::string_view input);
bool runText(std::string_view input);
bool runImage(std::string_view input);

Inputs sceneSeeds();
Inputs addressSeeds();
Inputs editSeeds();
Inputs keyedSeeds();
Inputs packSeeds();
Inputs gltfSeeds();
Inputs mergeSeeds();
Inputs bridgeSeeds();
Inputs godotTextSeeds();
Inputs godotBinarySeeds();
Inputs luaSeeds();
Inputs gameSeeds();
Inputs savedGameSeeds();
Inputs recordingSeeds();
Inputs projectSeeds();
Inputs importRecordSeeds();
Inputs markedSeeds();
Inputs textSeeds();
Inputs imageSeeds();

}  // namespace diorama::fuzz
