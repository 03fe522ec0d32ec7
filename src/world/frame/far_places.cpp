#include "world/frame/far_places.hpp"

#include "compose/far_parts.hpp"
#include "world/store/hierarchy.hpp"

namespace diorama {
namespace {

const PartInfo& infoOfPart(const WorldState& world, NodeRef part) {
  return world.slots.instance(part.slot)->source().info[part.part];
}

/// What all the children of one slot need of it.
struct FarParent {
  FarParent(const SlotTable& slots, SlotIndex slot)
      : slot(slot),
        matrix(slots.worlds[slot]),
        place(slots.exactPlace(slot)),
        axes(axesOf(matrix)),
        isFar(diorama::isFar(matrix.position())),
        isUpright(axes == glm::dmat3(1)) {}

  SlotIndex slot;
  Affine matrix;
  DVec3 place;
  glm::dmat3 axes;
  bool isFar;
  /// Neither turned nor scaled.
  bool isUpright;
};

void refinePlace(WorldState& world, SlotIndex slot, const FarParent& parent) {
  SlotTable& slots = world.slots;
  const bool underPart = slots.heads[slot].underPart;
  Affine& matrix = slots.worlds[slot];
  const Vec3 local = slots.locals[slot].position;
  if (!parent.isFar && !isFar(local)) {
    // The parent's position may have been corrected since this one was placed.
    if (!underPart) matrix = withPosition(matrix, parent.matrix.point(local));
    if (!isFar(matrix.position()) && !(underPart && slots.content(parent.slot).hasFarParts)) return;
  }
  DVec3 offset = slots.exactPosition({slot});
  if (!parent.isUpright) offset = parent.axes * offset;
  const bool axesSuffice = !underPart && (parent.isUpright || !isLongLever(offset));
  slots.farWorlds[slot] = axesSuffice ? parent.place + offset : climbToWorld(world, {slot});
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
  FarParent parent(world.slots, 0);
  for (const auto [first, count] : ranges) {
    for (SlotIndex slot = first; slot < first + count; ++slot) {
      if (const SlotIndex above = world.slots.heads[slot].parent; above != parent.slot)
        parent = FarParent(world.slots, above);
      refinePlace(world, slot, parent);
    }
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
