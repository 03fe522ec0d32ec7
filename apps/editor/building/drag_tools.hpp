/// The tools that drag what is in the scene already.
#pragma once

#include <memory>

#include "view/view_tool.hpp"

namespace diorama::editor {

class MainWindow;

/// Slides the selection over the surfaces under the pointer.
std::shared_ptr<ViewTool> makeSurfaceTool(MainWindow& window);
/// Moves the selection so that one of its vertices meets another mesh's.
std::shared_ptr<ViewTool> makeVertexTool(MainWindow& window);
/// Adds, moves and removes the waypoints of a route.
/// Draws the routes that the route tool made, whichever tool is in use.
std::shared_ptr<ViewTool> makeRouteLines(MainWindow& window);
std::shared_ptr<ViewTool> makeRouteTool(MainWindow& window);
/// Sizes the selected node's collider by a handle on each side.
std::shared_ptr<ViewTool> makeColliderTool(MainWindow& window);

}  // namespace diorama::editor
