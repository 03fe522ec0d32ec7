/// What the brushes paint, and how: the settings that the Brush panel shows.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

struct Brush {
  /// The file of a scene, a model or a factory; "" until one is chosen.
  std::string asset;
  /// Where that file was before it was renamed or moved, which an undo may bring back.
  std::vector<std::string> formerPaths;
  /// Null is the top level.
  NodeId parent;
  /// What the user typed for each parameter of the asset; see ArgumentDice.
  std::map<std::string, std::string> arguments;
  /// Degrees about the vertical, for a stamp and for a tile.
  float stampTurn = 0;
  float tileTurn = 0;
  /// Whether things lean with the surface.
  bool align = false;

  /// The side of a cell, in metres; 0 fits the asset.
  float cell = 0;

  float radius = 2;
  /// Things on a square metre.
  float density = 0.5F;
  /// The least distance between two of them, in metres.
  float spacing = 0.5F;
  /// The width of the range of turns, in degrees.
  float randomTurn = 360;
  float leastScale = 0.8F;
  float greatestScale = 1.2F;
  /// Whether a stroke keeps to the thing that it began on, and to others from the same file.
  bool oneSurface = false;

  /// Whoever changes the above emits it.
  Signal<> changed;
};

/// Gives the brush the new path of an asset that was renamed or moved.
void followMovedAsset(const Stage& stage, Brush& brush);

}  // namespace diorama::editor
