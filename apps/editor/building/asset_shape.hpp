/// The size and the outline of an asset, before it is in the scene.
#pragma once

#include <array>
#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

/// As an instance stands at the world's origin.
struct AssetShape {
  /// What an instance has when it sets none: the transform of its prefab's root.
  Transform rest;
  Bounds bounds;
  /// The longest of its creases, for a preview.
  std::vector<std::array<Vec3, 2>> edges;

  /// The origin of an instance that is turned and scaled so, and whose lowest point rests on `point`.
  Vec3 originOver(Vec3 point, Quat turn, float scale = 1) const;
};

/// Adds the node, measures it and takes it back, so that unsaved prefabs and generators count. The text and
/// the history stay as they are. It fails if the scene cannot hold the node.
Result<AssetShape> measureAsset(Stage& stage, const Value& definition, bool withEdges);

}  // namespace diorama::editor
