/// The boxes that stand for cells which are not loaded: how they are drawn, and what the pointer takes.
#pragma once

#include <optional>
#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

/// Those of the absent cells, and of a selected cell that is loaded.
void addCellBoxes(const Stage& stage, const View& view, Vec2 size, std::vector<MarkerLine>& lines);

/// The absent cell that a click takes, or null. Before a surface that is `behind` metres along the ray, only
/// its edges count, so that what stands inside a box can be clicked.
NodeId cellUnder(const Stage& stage, const View& view, Vec2 size, Vec2 pixel, std::optional<float> behind,
                 const PickOptions& options);

/// The absent cells whose whole boxes show between two corners.
std::vector<NodeId> cellsBetween(const Stage& stage, const View& view, Vec2 size, Vec2 from, Vec2 to,
                                 const PickOptions& options);

}  // namespace diorama::editor
