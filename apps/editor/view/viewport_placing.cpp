// Putting new nodes on the surface under the pointer.
#include <QDragEnterEvent>
#include <QDragLeaveEvent>
#include <QDragMoveEvent>
#include <QDropEvent>
#include <QLabel>
#include <QList>
#include <QMimeData>
#include <QObject>
#include <QUrl>
#include <QWidget>
#include <algorithm>
#include <glm/geometric.hpp>
#include <optional>
#include <string>
#include <utility>

#include "base/convert.hpp"
#include "stage/asset_files.hpp"
#include "stage/node_edits.hpp"
#include "view/surfaces.hpp"
#include "view/viewport.hpp"

namespace diorama::editor {
namespace {

/// Lights and cameras are of no use on the ground.
constexpr float kHoverMetres = 2;

std::string draggedAsset(const QMimeData& data) {
  const QList<QUrl> urls = data.urls();
  const std::string path = urls.size() == 1 ? urls[0].toLocalFile().toStdString() : "";
  return assetKind(path) ? path : "";
}

/// The ground on a ray, or else below the point at `distance` along it. Ground is what is flat, like a tile,
/// or wider than that distance, like a hill; the ray passes through the things that stand on it.
Vec3 groundAlong(const Stage& stage, const Ray& ray, float distance, float step) {
  constexpr float kFlatRatio = 4;
  const Vicinity here = stage.vicinity();
  const Ignored standing = [&](NodeId mesh) {
    const Vec3 own = here.bounds(mesh).size();
    const Vec3 whole = here.bounds(mesh.instance()).size();
    return std::max(own.x, own.z) < distance && std::min(whole.x, whole.z) < kFlatRatio * whole.y;
  };
  const std::optional<Hit> hit = surfaceAlong(stage, ray, standing);
  const Vec3 ahead = ray.origin + glm::normalize(ray.direction) * distance;
  return surfaceOnGrid(stage, hit ? *hit : surfaceBelow(stage, ahead, standing), step, standing).point;
}

}  // namespace

Vec3 Viewport::surfaceAt(Vec2 pixel, NodeId ignored, const Snap& snap) const {
  const World& world = stage().world();
  const Vicinity here = stage().vicinity();
  const Ray ray = nearbyView().ray(pixel, viewSize());
  const PickOptions others =
      shownSurfaces(stage(), [&](NodeId node) { return ignored && world.contains(ignored, node); });
  const auto hit = here.pick(ray, others);
  const Vec3 ahead = ray.origin + glm::normalize(ray.direction) * orbit().distance();
  Vec3 point = hit ? hit->point : hitPlane(ray, kWorldUp * here.floor(), kWorldUp).value_or(ahead);
  if (snap.metres > 0) {
    const Vec3 onGrid = here.snapped(point, snap.metres);
    point = {onGrid.x, point.y, onGrid.z};
    // The grid's point may be beside the surface that the pointer is on, as when tiles are laid.
    if (hit) {
      const Ray down{point + Vec3(0, snap.metres / 2, 0), {0, -1, 0}};
      const auto below = here.pick(down, others);
      point.y = below ? below->point.y : onGrid.y;
    }
  }
  return point;
}

void Viewport::restOn(NodeId node, Vec3 point) {
  const World& world = stage().world();
  const Source source = world.source(node);
  point.y += heightOfOrigin(stage().vicinity(), node);
  if (source == Source::Light || source == Source::Camera) point.y += kHoverMetres;
  const Value position = tidy(stage().vicinity().inNode(world.parent(node), point));
  if (position == Value::position(world.exactPosition(node))) return;
  stage().edit("Place", {Edit::set(world.address(node), "position", position)});
}

void Viewport::place(const std::string& name, Value definition, std::optional<Vec2> pixel) {
  bringVicinity();
  const Vec3 point = pixel ? surfaceAt(*pixel, {}, snapFor({}))
                           : groundAlong(stage(), nearbyView().ray(viewSize() / 2.F, viewSize()),
                                         orbit().distance(), snapFor({}).metres);
  stage().beginGesture("Add " + name);
  const NodeId node = addNode(stage(), std::move(definition));
  if (node) restOn(node, point);
  stage().endGesture(static_cast<bool>(node));
}

void Viewport::placeAsset(const std::string& path) {
  if (const auto definition = assetNode(stage(), path)) return place(assetKey(path), *definition);
  if (stage().primary()) return attachScript(stage(), stage().primary(), path);
  showNotice(fileName(path) + " is a component: drag it onto a node.");
}

void Viewport::dragEnterEvent(QDragEnterEvent* event) {
  const std::string path = draggedAsset(*event->mimeData());
  if (path.empty() || stage().inGesture()) return;
  if (const auto definition = assetNode(stage(), path)) {
    stage().beginGesture("Add " + assetKey(path));
    incoming_ = addNode(stage(), *definition);
    if (!incoming_) return stage().endGesture(false);
  }
  dragMoveEvent(event);
}

void Viewport::dragMoveEvent(QDragMoveEvent* event) {
  if (incoming_)
    restOn(incoming_, surfaceAt(toVec(event->position()), incoming_, snapFor(event->modifiers())));
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

void Viewport::dragLeaveEvent(QDragLeaveEvent*) {
  if (std::exchange(incoming_, {})) stage().endGesture(false);
}

void Viewport::dropEvent(QDropEvent* event) {
  const Vec2 pixel = toVec(event->position());
  event->setDropAction(Qt::CopyAction);
  event->accept();
  if (const NodeId node = std::exchange(incoming_, {})) {
    restOn(node, surfaceAt(pixel, node, snapFor(event->modifiers())));
    stage().endGesture(true);
  } else if (const NodeId target = selectionFor(nodeUnder(pixel), false)) {
    attachScript(stage(), target, draggedAsset(*event->mimeData()));
  } else {
    showNotice("This script is a component: drop it on a node.");
  }
  setFocus();
  redraw();
}

}  // namespace diorama::editor
