#include <algorithm>

#include "world/frame/far_places.hpp"
#include "world/spatial/index.hpp"
#include "world/spatial/marker_kind.hpp"
#include "world/spatial/trees.hpp"

namespace diorama {
namespace {

constexpr Vec3 kEmptyMarkerColor{0.85F, 0.85F, 0.88F};
constexpr Vec3 kCameraMarkerColor{0.45F, 0.78F, 1};
constexpr Vec3 kLightMarkerTint{1, 0.9F, 0.55F};

std::optional<MarkerKind> sourceMarkerKind(const Fields& fields, const ModelNode* model) {
  if (fields.source == Source::Camera || (model != nullptr && model->camera)) return MarkerKind::Camera;
  const std::optional<Light> light = lightOf(fields, model);
  if (!light) return std::nullopt;
  if (light->kind == LightKind::Sun) return MarkerKind::Sun;
  return light->kind == LightKind::Spot ? MarkerKind::SpotLight : MarkerKind::PointLight;
}

std::optional<MarkerKind> slotMarkerKind(const SlotTable& slots, SlotIndex slot) {
  const SlotContent& content = slots.content(slot);
  if (const auto kind = sourceMarkerKind(*content.fields, nullptr)) return kind;
  const bool hasChildren =
      slots[slot].children.first != 0 || (content.instance && content.instance->source().size() > 0);
  if (content.look || hasChildren || content.placed->origin == Origin::Generated) return std::nullopt;
  return MarkerKind::Empty;
}

Bounds withinReach(const Bounds& points) {
  return points.empty() ? points : Bounds{points.min - kMarkerReach, points.max + kMarkerReach};
}

}  // namespace

std::optional<MarkerKind> partMarkerKind(const Template& source, PartIndex index, const NodeState& state) {
  const PartInfo& info = source.info[index];
  if (const auto kind = sourceMarkerKind(*state.fields, info.modelNode)) return kind;
  if (state.look || info.modelNode != nullptr || info.end != index + 1) return std::nullopt;
  return MarkerKind::Empty;
}

std::optional<Marker> markerOf(const WorldState& world, NodeRef node, DVec3 origin) {
  if (!node || (world.flagsOf(node) & Flags::kUnseen) != 0) return std::nullopt;
  const SlotContent& slot = world.slots.content(node.slot);
  const auto kind = node.isPart()
                        ? partMarkerKind(slot.instance->source(), node.part, world.slots.part(node).state)
                        : slotMarkerKind(world.slots, node.slot);
  if (!kind || (kind == MarkerKind::Empty && slot.placed->origin == Origin::Generated)) return std::nullopt;
  const Affine matrix = world.matrixFrom(origin, node);
  Marker marker{world.id(node), *kind,
                toAffine(Transform{matrix.position(), lookRotation(-matrix.axis(2), matrix.axis(1))}),
                kind == MarkerKind::Camera ? kCameraMarkerColor : kEmptyMarkerColor};
  if (const auto light = lightOf(*world.stateOf(node).fields, world.modelNodeOf(node)))
    marker.color = (light->color + kLightMarkerTint) / 2.F;
  return marker;
}

Bounds markerBounds(const WorldState& world, SlotIndex slot) {
  if (!world.isNode(slot)) return {};
  Bounds points;
  if (const Instance* instance = world.slots.instance(slot)) {
    points = PartTree::of(instance->source()).markers.bounds();
    for (const auto& [part, index] : instance->own()) {
      if (partMarkerKind(instance->source(), index, part.state)) points.add(part.matrix.position());
    }
  }
  if (slotMarkerKind(world.slots, slot)) points.add(Vec3(0));
  return withinReach(world.slots.worlds[slot] * withSlack(points));
}

void forEachMarker(const WorldState& world, SlotIndex slot, DVec3 origin,
                   const std::function<bool(const Bounds&)>& enter,
                   const std::function<void(const Marker&)>& visit) {
  const auto offer = [&](PartIndex part) {
    const std::optional<Marker> marker = markerOf(world, {slot, part}, origin);
    if (marker && enter(withinReach({marker->matrix.position(), marker->matrix.position()}))) visit(*marker);
  };
  offer(kInstanceItself);
  const Instance* instance = world.slots.instance(slot);
  if (instance == nullptr) return;
  const Affine matrix = slotMatrixFrom(world.slots, origin, slot);
  PartTree::of(instance->source())
      .markers.walk([&](const Bounds& points) { return enter(withinReach(matrix * withSlack(points))); },
                    [&](PartIndex part) {
                      if (instance->ownNumber(part) == 0) offer(part);
                    });
  for (const Instance::OwnPart& own : instance->own()) offer(own.index);
}

std::vector<Marker> markersIn(WorldState& world, const Frustum& frustum, DVec3 origin) {
  const std::function<bool(const Bounds&)> shows = [&](const Bounds& box) {
    return frustum.covers(box) != Coverage::Outside;
  };
  std::vector<Marker> found;
  const std::function<void(const Marker&)> keep = [&](const Marker& marker) { found.push_back(marker); };
  const Frustum inWorld = frustum.inWorld(origin);
  SpatialIndex::of(world).markers().walk(
      [&](const Bounds& box) { return inWorld.covers(box) != Coverage::Outside; },
      [&](SlotIndex slot) { forEachMarker(world, slot, origin, shows, keep); });
  std::ranges::sort(found, {}, &Marker::node);
  return found;
}

}  // namespace diorama
