/// A way of working with the pointer, such as a brush, that comes before a viewport's own selection and
/// gizmos.
#pragma once

#include <diorama/renderer.hpp>

class QEvent;
class QPainter;

namespace diorama::editor {

class Viewport;

/// One tool serves all the viewports of a window. None of its calls comes while the game has the input.
class ViewTool {
 public:
  virtual ~ViewTool() = default;

  /// Hears each event of a viewport first. True means that the tool has dealt with it.
  virtual bool handle(Viewport& viewport, QEvent& event) = 0;
  /// Draws over the picture.
  virtual void paint(const Viewport&, QPainter&) {}
  /// Adds to what the renderer draws, such as `lines`.
  virtual void addTo(const Viewport&, RenderOptions&) {}
};

}  // namespace diorama::editor
