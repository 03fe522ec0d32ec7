/// @file
/// One file that holds a scene and all that it uses. World::load opens it like a scene.
#pragma once

#include <diorama/result.hpp>
#include <diorama/world.hpp>
#include <string>
#include <vector>

namespace diorama {

/// The options of `makePack`.
struct PackOptions {
  /// Where the files come from, and the project that gives them their GUIDs.
  WorldOptions source{};
  /// Files that no text names, such as those whose paths a script computes. Game::files lists them.
  std::vector<std::string> extraFiles{};
  /// The world of a Game that runs Lua, which then computes the paths that are written as `$expr`.
  const World* world = nullptr;
};

/// What makePack made.
struct Pack {
  /// The zip archive.
  std::string bytes;
  /// The absolute paths of all that went in, the scene first.
  std::vector<std::string> files;
  /// An `outside-project` warning for each file taken from outside the project, and a `computed-path` warning
  /// for each field that may name a file which the pack lacks.
  Diagnostics warnings;
};

/// Packs the files as they are saved; the same files give the same bytes. It fails, with every cause, when
/// a file that the scene uses is missing or broken.
/// ```
/// if (auto pack = makePack("town.scene.json")) writeFile("town.pack", pack->bytes);
/// ```
Result<Pack> makePack(const std::string& scene, const PackOptions& options = {});

}  // namespace diorama
