/// What goes into a pack: a scene, and all that it leads to.
#pragma once

#include <cstdint>
#include <deque>
#include <diorama/value.hpp>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "assets/assets.hpp"

namespace diorama {

enum class AssetKind : std::uint8_t { Scene, Model, Image, Material, Script, File };

struct PackedAsset {
  AssetKind kind = AssetKind::File;
  /// Absolute, as are the artifacts.
  std::string path;
  std::string guid;
  Value payload = Value::Object{};
  /// Indices of the assets that it uses, in order of first use.
  std::vector<std::size_t> refs;
  /// Its own file first. A scene has none.
  std::vector<std::string> artifacts;
};

struct PackContents {
  /// The main scene first.
  std::deque<PackedAsset> assets;
  /// The bytes of every artifact.
  std::map<std::string, std::string> files;
  /// The out-of-date paths that were followed, and the files that they led to. Models, material files and
  /// scripts are packed as they are, so the pack has to follow those paths too.
  std::map<std::string, std::string> moved;
};

Result<PackContents> gatherPackContents(Assets& assets, const std::string& scene,
                                        std::span<const std::string> also);

}  // namespace diorama
