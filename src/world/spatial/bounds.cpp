#include <algorithm>
#include <cmath>

#include "core/float4.hpp"
#include "world/frame/far_places.hpp"
#include "world/spatial/trees.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/slot_table.hpp"

namespace diorama {
namespace {

/// Whether each axis of the result comes from one axis alone, so that a tight box stays tight.
bool keepsBoxesTight(const Affine& matrix) {
  return std::ranges::all_of(matrix.rows, [](const Vec4& row) {
    return (row.x != 0 ? 1 : 0) + (row.y != 0 ? 1 : 0) + (row.z != 0 ? 1 : 0) <= 1;
  });
}

Bounds aroundVertices(const Geometry& geometry, const Affine& matrix) {
  if (keepsBoxesTight(matrix)) return matrix * geometry.bounds;
  const std::array axes{toFloat4(matrix.axis(0)), toFloat4(matrix.axis(1)), toFloat4(matrix.axis(2))};
  Float4 low = splat(kInfinity);
  Float4 high = splat(-kInfinity);
  for (const Vec3& p : geometry.positions) {
    const Float4 turned = axes[0] * p.x + axes[1] * p.y + axes[2] * p.z;
    low = least(low, turned);
    high = greatest(high, turned);
  }
  return {toVec3(low) + matrix.position(), toVec3(high) + matrix.position()};
}

/// Grows a box to the vertices of visible meshes, and skips all whose own boxes cannot make it grow.
class TightBounds {
 public:
  /// The box is measured from `origin`.
  TightBounds(const WorldState& world, DVec3 origin) : world_(world), origin_(origin) {}

  const Bounds& result() const { return result_; }

  void addSlots(const std::vector<SlotIndex>& slots) {
    // After the six outermost slots, hardly any other needs a closer look.
    std::array<SlotIndex, 6> outermost{};
    Bounds all;
    for (const SlotIndex slot : slots) {
      const Bounds box = roughBoxOf(slot);
      for (int axis = 0; axis < 3; ++axis) {
        if (box.min[axis] < all.min[axis]) outermost[axis] = slot;
        if (box.max[axis] > all.max[axis]) outermost[axis + 3] = slot;
      }
      all.add(box);
    }
    for (const SlotIndex slot : outermost) addSlot(slot);
    for (const SlotIndex slot : slots) addSlot(slot);
  }

  void addNode(NodeRef node) {
    const std::shared_ptr<const Look>& look = world_.stateOf(node).look;
    if (!look || (world_.flagsOf(node) & Flags::kUnseen) != 0) return;
    addLook(*look, world_.matrixFrom(origin_, node));
  }

  void addPart(NodeRef node) {
    const Part& part = world_.slots.part(node);
    if (!part.state.look || (part.state.flags & Flags::kUnseen) != 0) return;
    addLook(*part.state.look, world_.matrixFrom(origin_, node));
  }

 private:
  Bounds roughBoxOf(SlotIndex slot) const {
    return placedBounds(slotMatrixFrom(world_.slots, origin_, slot), world_.slots.content(slot).extent);
  }

  bool mayGrow(const Bounds& box) const {
    return box.min.x < covered_.min.x || box.min.y < covered_.min.y || box.min.z < covered_.min.z ||
           box.max.x > covered_.max.x || box.max.y > covered_.max.y || box.max.z > covered_.max.z;
  }

  void addSlot(SlotIndex index) {
    if (index == 0 || !mayGrow(roughBoxOf(index))) return;
    const SlotContent& slot = world_.slots.content(index);
    const Affine matrix = slotMatrixFrom(world_.slots, origin_, index);
    if (slot.look) addLook(*slot.look, matrix);
    if (!slot.instance) return;
    const Instance& instance = *slot.instance;
    for (const Instance::OwnPart& own : instance.own()) addPart({index, own.index});
    PartTree::of(instance.source())
        .looks.walk(
            [&](const Bounds& box) { return mayGrow(matrix * (slot.hasFarParts ? withSlack(box) : box)); },
            [&](PartIndex part) {
              if (instance.ownNumber(part) == 0) addPart({index, part});
            });
  }

  void addLook(const Look& look, const Affine& nodeMatrix) {
    const Affine matrix = sized(nodeMatrix, look);
    if (look.skin() != nullptr && !mayGrow(nodeMatrix * look.bounds())) return;
    if (look.mesh->instances.empty()) addMesh(*look.posedMesh(), matrix);
    for (const Affine& repeat : look.mesh->instances) addMesh(*look.mesh, matrix * repeat);
  }

  void addMesh(const Mesh& mesh, const Affine& matrix) {
    for (const Primitive& primitive : mesh.primitives) {
      if (!mayGrow(matrix * primitive.geometry->bounds)) continue;
      result_.add(storable(aroundVertices(*primitive.geometry, matrix)));
      if (result_.empty()) continue;
      const Vec3 slack = glm::max(glm::abs(result_.min), glm::abs(result_.max)) * 2e-7F;
      covered_ = {result_.min - slack, result_.max + slack};
    }
  }

  const WorldState& world_;
  DVec3 origin_;
  Bounds result_;
  /// Wider by a rounding error: else every copy of a prefab on level ground might seem to stick out.
  Bounds covered_;
};

bool isSlotSeen(const WorldState& world, SlotIndex slot) {
  return (world.slots.heads[slot].flags & Flags::kUnseen) == 0;
}

/// Appends the visible slots whose parent is this node, or one of the parts below it.
void appendChildSlots(const WorldState& world, NodeRef node, std::vector<SlotIndex>& slots) {
  const auto append = [&](const ChildList& list) {
    for (SlotIndex child = list.first; child != 0; child = world.slots[child].next) {
      if (isSlotSeen(world, child)) slots.push_back(child);
    }
  };
  if (!node.isPart()) append(world.slots[node.slot].children);
  const SlotExtra* extra = world.slots.extra(node.slot);
  if (extra == nullptr) return;
  for (const auto& [key, list] : extra->attached) {
    if (node.isPart()) {
      const Template& source = world.slots.instance(node.slot)->source();
      const PartIndex parent = world.partIndex(node.slot, key.first);
      if (parent < node.part || parent >= source.info[node.part].end) continue;
    }
    append(list);
  }
}

}  // namespace

Bounds World::bounds(NodeId root) const { return boundsFrom(DVec3(0), root); }

Bounds World::boundsFrom(DVec3 origin, NodeId root) const {
  WorldState& world = *state_;
  world.noteRead({},
                 Change::kAdded | Change::kRemoved | Change::kMoved | Change::kRestyled | Change::kHierarchy);
  world.updateTransforms();
  TightBounds tight(world, origin);
  std::vector<SlotIndex> slots;
  const auto addOneByOne = [&](NodeId top) {
    if (world.find(top))
      walkNodes(world, world.find(top), Walk::All, [&](NodeRef node) { tight.addNode(node); });
  };
  if (root && !world.store->moves.parts.empty()) {
    // A part that stands outside its instance is no longer in the ranges that the walks below go by.
    addOneByOne(root);
  } else if (!root) {
    // Such a part is seen even if its instance is hidden.
    for (const auto& move : world.store->moves.parts) addOneByOne(move.first);

    for (SlotIndex slot = 1; slot < world.slots.heads.size(); ++slot) {
      if (world.slots.heads[slot].generation != 0 && isSlotSeen(world, slot)) slots.push_back(slot);
    }
  } else if (const NodeRef top = world.find(root); top && (world.flagsOf(top) & Flags::kUnseen) == 0) {
    appendChildSlots(world, top, slots);
    for (std::size_t next = 0; next < slots.size(); ++next) appendChildSlots(world, {slots[next]}, slots);
    if (top.isPart()) {
      const Instance& instance = *world.slots.instance(top.slot);
      for (PartIndex part = top.part; part < instance.source().info[top.part].end; ++part) {
        tight.addPart({top.slot, part});
      }
    } else {
      slots.push_back(top.slot);
    }
  }
  tight.addSlots(slots);
  return tight.result();
}

Bounds World::extent(NodeId node) const {
  const NodeRef start = state_->find(node);
  if (!start) return {};
  state_->updateTransforms();
  state_->noteRead({}, Change::kMoved | Change::kRestyled | Change::kHierarchy);
  Bounds box;
  std::vector<SlotIndex> open;
  for (SlotIndex slot = start.slot;; open.pop_back()) {
    box.add(state_->boundsOf(slot));
    state_->slots.forEachChild(slot, [&](SlotIndex child) { open.push_back(child); });
    if (open.empty()) return box;
    slot = open.back();
  }
}

}  // namespace diorama
