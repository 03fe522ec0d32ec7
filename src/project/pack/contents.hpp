/// Gathers what goes into a pack: a scene, and every file that it uses at any depth.
#pragma once

#include <cstdint>
#include <deque>
#include <diorama/value.hpp>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "assets/assets.hpp"
#include "compose/parameters/expressions.hpp"

namespace diorama {

enum class AssetKind : std::uint8_t { Scene, Model, Image, Material, Script, File };

struct PackedAsset {
  AssetKind kind = AssetKind::File;
  /// An absolute path, as are those in `artifacts`.
  std::string path;
  std::string guid;
  /// As JSON text, which takes far less memory than a Value.
  std::string payload = "{}";
  /// Indices of the assets that it uses, in order of first use.
  std::vector<std::size_t> refs;
  /// The files that the asset needs, its own file first. A scene has none.
  std::vector<std::string> artifacts;
};

struct PackContents {
  /// The assets, with the main scene first.
  std::deque<PackedAsset> assets;
  /// The bytes of every artifact.
  std::map<std::string, std::string> files;
  /// Maps each old path that was followed through a move to the file's current path. Models, material files
  /// and scripts are packed unchanged, so the pack has to follow those paths too.
  std::map<std::string, std::string> moved;
  /// The files of the Lua modules, by their names. It is empty unless a script uses `require`.
  std::map<std::string, std::string> modules;
  Diagnostics warnings;
};

Result<PackContents> gatherPackContents(Assets& assets, Expressions& expressions, const std::string& scene,
                                        std::span<const std::string> also);

}  // namespace diorama
