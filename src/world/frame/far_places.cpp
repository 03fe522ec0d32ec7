#include "world/frame/far_places.hpp"

#include "compose/far_parts.hpp"
#include "world/store/hierarchy.hpp"

namespace diorama {
namespace {

const PartInfo& infoOfPart(const WorldState& world, NodeRef part) {
  return world.slots.instance(part.slot)->source().info[part.part];
}

DVec3 exactPlaceUnderParent(const WorldState& world, SlotIndex slot) {
  const SlotTable& slots = world.slots;
  const SlotIndex parent = slots.heads[slot].parent;
  const glm::dmat3 axes = axesOf(slots.worlds[parent]);
  const DVec3 offset = axes * slots.exactPosition({slot});
  const bool axesSuffice = !isLongLever(offset) || axes == glm::dmat3(1);
  return axesSuffice ? slots.exactPlace(parent) + offset : climbToWorld(world, {slot});
}

void refinePlace(WorldState& world, SlotIndex slot) {
  SlotTable& slots = world.slots;
  const SlotHead& head = slots.heads[slot];
  Affine& matrix = slots.worlds[slot];
  const Affine& above = slots.worlds[head.parent];
  const Vec3 local = slots.locals[slot].position;
  // The parent's position may have been corrected since this one was placed.
  if (!head.underPart) matrix = withPosition(matrix, above.point(local));
  if (!isFar(matrix.position()) && !isFar(above.position()) && !isFar(local) &&
      !(head.underPart && slots.content(head.parent).hasFarParts))
    return;
  slots.farWorlds[slot] = head.underPart ? climbToWorld(world, {slot}) : exactPlaceUnderParent(world, slot);
  matrix = withPosition(matrix, slots.farWorlds[slot]);
}

}  // namespace

DVec3 climbToWorld(const WorldState& world, NodeRef node, DVec3 point) {
  const SlotTable& slots = world.slots;
  for (; slots.heads[node.slot].isNode; node = parentOf(world, node)) {
    point = node.isPart() ? inParentSpace(infoOfPart(world, node), slots.part(node), point)
                          : inParentSpace(slots.locals[node.slot], slots.exactPosition(node), point);
  }
  return point;
}

glm::dmat3 exactWorldAxes(const WorldState& world, NodeRef node) {
  const SlotTable& slots = world.slots;
  glm::dmat3 axes(1);
  for (; slots.heads[node.slot].isNode; node = parentOf(world, node)) {
    axes = (node.isPart() ? exactAxesOf(infoOfPart(world, node), slots.part(node))
                          : exactAxesOf(slots.locals[node.slot])) *
           axes;
  }
  return axes;
}

bool hasFarLocalAbove(const WorldState& world, NodeRef node) {
  for (; world.slots.heads[node.slot].isNode; node = parentOf(world, node)) {
    if (isFar(world.slots.local(node).position)) return true;
  }
  return false;
}

void refinePlaces(WorldState& world, std::span<const SlotRange> ranges) {
  for (const auto [first, count] : ranges) {
    for (SlotIndex slot = first; slot < first + count; ++slot) refinePlace(world, slot);
  }
}

bool WorldState::hasFarPlaces() const { return slots.hasFarPlaces; }

Affine WorldState::matrixFrom(DVec3 origin, NodeRef ref) const {
  const Affine slot = slotMatrixFrom(slots, origin, ref.slot);
  if (!ref.isPart()) return slot;
  const Affine part = slot * slots.part(ref).matrix;
  return slots.content(ref.slot).hasFarParts ? withPosition(part, climbToWorld(*this, ref) - origin) : part;
}

}  // namespace diorama
