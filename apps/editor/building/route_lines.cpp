// The lines of finished routes, which have only empty nodes and would otherwise not show.
#include <QPainter>
#include <QPen>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "base/theme.hpp"
#include "building/drag_tools.hpp"
#include "building/pointer_tool.hpp"
#include "building/routes.hpp"
#include "window/main_window.hpp"

namespace diorama::editor {
namespace {

class RouteLines final : public ViewTool {
 public:
  explicit RouteLines(MainWindow& window)
      : window_(window), turned_(window.tabs().turned.listen([this](Stage& stage) { attach(stage); })) {}

  bool handle(Viewport&, QEvent&) override { return false; }

  void paint(const Viewport& viewport, QPainter& painter) override {
    const Stage& stage = window_.stage();
    if (stage.playing() || !viewport.settings().markers || viewport.settings().throughCamera) return;
    const World& world = stage.world();
    painter.save();
    painter.setPen(QPen(colors::kAmber, 1.5));
    for (const NodeId route : routes_) {
      if (!world.alive(route) || !world.visible(route) || stage.display.hides(world, route)) continue;
      const std::vector<NodeId> points = waypointsOf(world, route);
      for (std::size_t i = 0; i < points.size(); ++i) {
        paintLine(painter, viewport, stage.vicinity().position(points[i]),
                  stage.vicinity().position(points[(i + 1) % points.size()]));
      }
    }
    painter.restore();
  }

 private:
  /// Finding the routes takes a walk through the groups, so it waits for a pause.
  void attach(Stage& stage) {
    routes_.clear();
    due_ = true;
    changed_ =
        stage.changed.listen([this](const StageChanges& changes) { due_ = due_ || changes.hierarchy; });
    idle_ = stage.becameIdle.listen([this] { findRoutes(); });
    soon_.restart();
  }

  void findRoutes() {
    if (window_.stage().playing() || !std::exchange(due_, false)) return;
    std::vector<NodeId> found = drawnRoutes(window_.stage());
    if (std::exchange(routes_, found) != found) repaintTools(window_);
  }

  static constexpr int kAfterTurningMilliseconds = 200;

  MainWindow& window_;
  std::vector<NodeId> routes_;
  bool due_ = false;
  Delay soon_{kAfterTurningMilliseconds, [this] { findRoutes(); }};
  Subscription turned_;
  Subscription changed_;
  Subscription idle_;
};

}  // namespace

std::shared_ptr<ViewTool> makeRouteLines(MainWindow& window) { return std::make_shared<RouteLines>(window); }

}  // namespace diorama::editor
