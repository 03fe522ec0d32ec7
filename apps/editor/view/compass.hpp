/// The axis indicator in the viewport's corner.
#pragma once

#include <diorama/view.hpp>
#include <optional>

class QPainter;

namespace diorama::editor {

void paintCompass(QPainter& painter, const View& view, Vec2 size);
/// The direction of the knob under a pixel.
std::optional<Vec3> compassKnobAt(Vec2 pixel, const View& view, Vec2 size);

}  // namespace diorama::editor
