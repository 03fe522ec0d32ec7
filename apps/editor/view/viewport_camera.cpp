// Where a viewport looks from: its orbit, a camera of the scene, or the free camera during play.
#include <array>
#include <glm/geometric.hpp>
#include <utility>
#include <vector>

#include "view/camera_preview.hpp"
#include "view/cell_boxes.hpp"
#include "view/framing.hpp"
#include "view/view_memory.hpp"
#include "view/viewport.hpp"

namespace diorama::editor {
namespace {

/// Where the second, third and fourth views look from at first: the top, the front and the side.
constexpr std::array<Vec3, 3> kFurtherViews{Vec3(0, 1, 0), Vec3(0, 0, 1), Vec3(1, 0, 0)};

}  // namespace

Orbit& Viewport::orbit() const { return hasFreeCamera() ? *cameras().free : cameras().orbit; }

bool Viewport::gameHasInput() const {
  return number_ == 0 && stage().playing() && !stage().game().paused() && !hasFreeCamera();
}

View Viewport::view() const {
  if (gameHasInput()) return SceneView::view();
  if (!settings_.throughCamera) return orbit().view();
  const auto chosen = stage().world().view(cameras().chosen);
  return chosen ? *chosen : stage().world().view(aspect());
}

std::vector<DVec3> Viewport::viewpoints() const {
  if (gameHasInput()) return {};
  if (settings_.throughCamera) return {view().exactPosition()};
  // An orthographic view stands far back, at no place that the user has chosen.
  if (view().camera.ortho > 0) return {orbit().pivot()};
  return {orbit().pivot(), view().exactPosition()};
}

Orbit& Viewport::steer() {
  if (settings_.throughCamera) {
    adopt(view());
    settings_.throughCamera = false;
    settingsChanged();
  }
  redraw();
  return orbit();
}

void Viewport::adopt(const View& start) {
  const Vicinity here{stage().world(), originNear(start.exactPosition())};
  const View nearby = start.from(here.origin);
  const auto hit = here.pick(nearby.ray(viewSize() / 2.F, viewSize()), inSight());
  if (hit) return orbit().adopt(start, hit->distance);
  const std::optional<Cell> ahead = stage().world().streaming().cell(
      cellUnder(stage(), start, viewSize(), viewSize() / 2.F, std::nullopt, {.markers = true}));
  const Bounds bounds = ahead ? boxOfCell(*ahead, here.origin) : here.bounds();
  orbit().adopt(start, bounds.empty() ? 10 : glm::distance(nearby.position, bounds.center()));
}

void Viewport::bringVicinity() {
  stage().workNear(settings_.throughCamera || gameHasInput() ? view().exactPosition() : orbit().pivot());
}

void Viewport::aimAtScene() {
  if (std::exchange(cameras().aimed, true)) return;
  Orbit& own = cameras().orbit;
  if (const auto remembered = recallOrbit(stage().path(), number_)) {
    own = *remembered;
    return;
  }
  if (first_ != nullptr && first_->cameras().aimed) {
    own = first_->cameras().orbit;
  } else if (stage().cells().any() && !stage().world().viewCamera() &&
             stage().scene().settings().find("camera") == nullptr) {
    aimAtCells();
  } else if (stage().cells().any() || stage().world().stats().meshes > 0) {
    adopt(stage().world().view(aspect()));
    // From inside the camera's own marker, its lines would cross the picture.
    own.zoom(0.98F, own.pivot());
  }
  if (number_ == 0) return;
  own.lookFrom(kFurtherViews.at(number_ - 1));
  if (own.view().camera.ortho == 0) own.toggleOrthographic();
}

void Viewport::aimAtCells() {
  const std::vector<Cell> cells = cellsFromMiddle(stage().world());
  if (cells.empty()) return;
  const DVec3 origin = originNear(cells[0].min);
  Bounds all = stage().world().boundsFrom(origin);
  for (const Cell& cell : cells) all.add(boxOfCell(cell, origin));
  // Of a world that is much wider than its cells reach, the whole would show little but boxes.
  const bool fits = glm::length(all.size()) <= 2 * cells[0].distance.value_or(kInfinity);
  cameras().orbit.frame(fits ? all : boxOfCell(cells[0], origin), aspect(), origin);
}

void Viewport::keepCameraOf(const Stage& other) {
  if (const auto found = cameras_.find(&other); found != cameras_.end() && found->second.aimed)
    cameras() = {.orbit = found->second.orbit, .aimed = true};
  redraw();
}

void Viewport::rememberCameras() const {
  for (const auto& [open, cameras] : cameras_) {
    if (cameras.aimed) rememberOrbit(open->path(), number_, cameras.orbit);
  }
}

void Viewport::forget(const Stage& closed) {
  SceneView::forget(closed);
  if (preview_ != nullptr) preview_->forget(closed);
  if (const auto entry = cameras_.extract(&closed); entry && entry.mapped().aimed)
    rememberOrbit(closed.path(), number_, entry.mapped().orbit);
}

void Viewport::frameSelection() {
  const Bounds rough = boundsToFrame(stage(), DVec3(0));
  const DVec3 origin = rough.empty() ? DVec3(0) : originNear(rough.center());
  steer().frame(origin == DVec3(0) ? rough : boundsToFrame(stage(), origin), aspect(), origin);
}

void Viewport::lookFrom(Vec3 direction) { steer().lookFrom(direction); }

void Viewport::toggleOrthographic() { steer().toggleOrthographic(); }

NodeId Viewport::selectedCamera() const {
  return stage().world().camera(stage().primary()) ? stage().primary() : NodeId{};
}

NodeId Viewport::cameraInUse() const {
  const World& world = stage().world();
  if (!settings_.throughCamera) return {};
  return world.camera(cameras().chosen) ? cameras().chosen : world.viewCamera();
}

void Viewport::toggleSceneCamera() {
  const NodeId selected = selectedCamera();
  ViewSettings settings = settings_;
  settings.throughCamera = !settings_.throughCamera || (selected && selected != cameraInUse());
  cameras().chosen = selected;
  setSettings(settings);
}

bool Viewport::hasFreeCamera() const { return stage().playing() && cameras().free.has_value(); }

void Viewport::toggleFreeCamera() {
  if (!stage().playing()) return;
  const View start = view();
  if (hasFreeCamera()) {
    cameras().free.reset();
  } else {
    cameras().free.emplace();
    adopt(start);
    stage().game().input().releaseAll();
    settings_.throughCamera = false;
  }
  setFocus();
  redraw();
  settingsChanged();
}

void Viewport::updatePreview() {
  const bool wanted = settings_.cameraPreview && standing_ != Standing::Other && showsHelpers();
  const NodeId camera = wanted && selectedCamera() != cameraInUse() ? selectedCamera() : NodeId{};
  if (preview_ == nullptr && camera) {
    preview_ = new CameraPreview(this);
    preview_->setStage(stage());
    preview_->stackUnder(overlay_);
  }
  if (preview_ != nullptr) preview_->showCamera(camera);
}

}  // namespace diorama::editor
