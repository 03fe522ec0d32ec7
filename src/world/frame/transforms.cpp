// Reading and writing transforms, and reading world matrices at any moment.
#include <algorithm>
#include <array>
#include <cmath>

#include "world/frame/far_places.hpp"
#include "world/frame/place.hpp"
#include "world/store/hierarchy.hpp"

namespace diorama {
namespace {

constexpr std::size_t kRunLength = 256;

/// A part's matrix in its instance, even while parts above it have moved since the transforms were last
/// updated.
Affine currentPartMatrix(const WorldState& world, NodeRef node) {
  const Instance& instance = *world.slots.instance(node.slot);
  if (!world.slots.heads[node.slot].partsStale) return instance[node.part].matrix;
  std::vector<PartIndex> chain;
  for (PartIndex at = node.part; at >= 0; at = instance.source().info[at].parent) chain.push_back(at);
  Affine matrix = instance.localMatrix(chain.back());
  std::for_each(chain.rbegin() + 1, chain.rend(),
                [&](PartIndex at) { matrix = matrix * instance.localMatrix(at); });
  return matrix;
}

Affine currentSlotMatrix(const WorldState& world, SlotIndex slot) {
  std::size_t depth = 0;
  std::size_t toRedo = 0;
  for (SlotIndex at = slot; at != 0; at = world.slots.heads[at].parent) {
    ++depth;
    if (world.slots.heads[at].queued) toRedo = depth;
  }
  if (toRedo == 0) return world.slots.worlds[slot];
  std::vector<SlotIndex> chain;
  for (; toRedo > 0; --toRedo, slot = world.slots.heads[slot].parent) chain.push_back(slot);
  Affine matrix = world.slots.worlds[slot];
  std::for_each(chain.rbegin(), chain.rend(), [&](SlotIndex at) {
    const NodeRef parent = parentOf(world, {at});
    if (parent.isPart()) matrix = matrix * currentPartMatrix(world, parent);
    matrix = matrix * toAffine(world.slots.locals[at]);
  });
  return matrix;
}

/// For a node at or below a part that stands outside its instance, whose stored matrix may lag behind.
Affine matrixFromTheTop(const WorldState& world, NodeRef node) {
  std::vector<NodeRef> chain;
  for (; world.isNode(node.slot); node = parentOf(world, node)) chain.push_back(node);
  Affine matrix;
  std::for_each(chain.rbegin(), chain.rend(), [&](NodeRef at) {
    matrix = matrix * (at.isPart() ? world.slots.instance(at.slot)->localMatrix(at.part)
                                   : toAffine(world.slots.locals[at.slot]));
  });
  return matrix;
}

Affine matrixInFloats(const WorldState& world, NodeRef ref) {
  if (!world.store->moves.parts.empty() && isAway(world, ref)) return matrixFromTheTop(world, ref);
  const Affine matrix =
      world.slots.moved.empty() ? world.slots.worlds[ref.slot] : currentSlotMatrix(world, ref.slot);
  return ref.isPart() ? matrix * currentPartMatrix(world, ref) : matrix;
}

/// Where far positions may have met in the product of floats, the position is worked out again.
Affine matrixAmongFarPlaces(const WorldState& world, NodeRef ref) {
  const bool isStored = world.slots.moved.empty() && !isAway(world, ref);
  const bool mayBeOff =
      isStored ? ref.isPart() && world.slots.content(ref.slot).hasFarParts : hasFarLocalAbove(world, ref);
  const Affine matrix = matrixInFloats(world, ref);
  return mayBeOff ? withPosition(matrix, climbToWorld(world, ref)) : matrix;
}

/// Gathers matrices into runs for World::forEachMatrix.
class MatrixRuns {
 public:
  using Visit = std::function<void(std::span<const NodeId>, std::span<const Affine>)>;

  MatrixRuns(const WorldState& world, const Visit& visit) : world_(world), visit_(visit) {}

  void addSlot(SlotIndex slot) {
    const NodeId id = world_.slots.id({slot});
    if (count_ == kRunLength) flush();
    ids_[count_] = id;
    matrices_[count_++] = world_.slots.worlds[slot];
    const Instance* instance = world_.slots.instance(slot);
    if (instance == nullptr) return;
    const PartIds& partIds = world_.slots.content(slot).partIds;
    if (world_.slots.content(slot).hasFarParts) {
      addFarParts(slot, *instance);
    } else if (const std::optional<PartId> base = partIds.commonBase()) {
      addParts(slot, id, *instance, [base = *base](PartId part) { return part + base; });
    } else {
      addParts(slot, id, *instance, [&](PartId part) { return partIds.inSlot(part); });
    }
  }

  void flush() {
    if (count_ > 0) visit_({ids_.data(), count_}, {matrices_.data(), count_});
    count_ = 0;
  }

 private:
  void addFarParts(SlotIndex slot, const Instance& instance) {
    for (PartIndex part = 0; part < instance.source().size(); ++part) {
      if ((instance[part].state.flags & Flags::kRemoved) != 0) continue;
      if (count_ == kRunLength) flush();
      ids_[count_] = world_.slots.id({slot, part});
      matrices_[count_++] = world_.matrixFrom(DVec3(0), {slot, part});
    }
  }

  template <class IdInSlot>
  void addParts(SlotIndex slot, NodeId id, const Instance& instance, IdInSlot inSlot) {
    const Template& source = instance.source();
    for (PartIndex part = 0; part < source.size();) {
      if (count_ == kRunLength) flush();
      std::size_t count = count_;
      const PartIndex end = std::min(source.size(), part + static_cast<PartIndex>(kRunLength - count));
      for (; part < end; ++part) {
        const Part& found = instance[part];
        ids_[count] = {id.slot, id.generation, inSlot(source.info[part].id)};
        factors_[count] = &found.matrix;
        count += (found.state.flags & Flags::kRemoved) == 0 ? 1 : 0;
      }
      multiplyMatrices(world_.slots.worlds[slot], {factors_.data() + count_, count - count_},
                       matrices_.data() + count_);
      count_ = count;
    }
  }

  const WorldState& world_;
  const Visit& visit_;
  std::array<NodeId, kRunLength> ids_;
  std::array<Affine, kRunLength> matrices_;
  std::array<const Affine*, kRunLength> factors_{};
  std::size_t count_ = 0;
};

}  // namespace

Transform World::transform(NodeId node) const {
  const NodeRef ref = state_->slots.find(node);
  if (!ref) return {};
  if (state_->reads != nullptr) state_->noteRead(node, Change::kMoved);
  return state_->slots.local(ref);
}

Affine World::worldMatrix(NodeId node) const {
  const WorldState& world = *state_;
  const NodeRef ref = world.slots.find(node);
  if (!ref) return {};
  world.noteRead(node, Change::kMoved);
  return world.slots.hasFarPlaces ? matrixAmongFarPlaces(world, ref) : matrixInFloats(world, ref);
}

void World::forEachMatrix(const MatrixRuns::Visit& visit) const {
  state_->noteRead({}, Change::kAdded | Change::kRemoved | Change::kHierarchy | Change::kMoved);
  state_->updateTransforms();
  MatrixRuns runs(*state_, visit);
  for (SlotIndex slot = 1; slot < state_->slots.size(); ++slot) {
    if (state_->slots.heads[slot].isNode) runs.addSlot(slot);
  }
  runs.flush();
}

void World::setPosition(NodeId node, Vec3 position) {
  const NodeRef ref = state_->slots.find(node);
  if (!ref) return;
  const Vec3 size = glm::abs(position);
  if (size.x < kFarDistance && size.y < kFarDistance && size.z < kFarDistance) {
    state_->slots.writeTransform(ref, Fields::kPosition).position = position;
  } else if (isFinite(position)) {
    state_->slots.writePosition(ref, refined(position, state_->slots.exactPosition(ref)));
  }
}

DVec3 World::exactPosition(NodeId node) const {
  const NodeRef ref = state_->slots.find(node);
  if (!ref) return DVec3(0);
  state_->noteRead(node, Change::kMoved);
  return state_->slots.exactPosition(ref);
}

void World::setExactPosition(NodeId node, DVec3 position) {
  const NodeRef ref = state_->slots.find(node);
  if (ref && isFinite(position)) state_->slots.writePosition(ref, position);
}

void World::setRotation(NodeId node, Quat rotation) {
  const NodeRef ref = state_->slots.find(node);
  const auto [x, y, z, w] = std::array{rotation.x, rotation.y, rotation.z, rotation.w};
  const float squared = (w * w + x * x) + (y * y + z * z);
  if (!ref || !std::isnormal(squared)) return;
  const float factor = std::abs(squared - 1) < 1e-6F ? 1 : 1 / std::sqrt(squared);
  state_->slots.writeTransform(ref, Fields::kRotation).rotation =
      Quat(w * factor, x * factor, y * factor, z * factor);
}

void World::setScale(NodeId node, Vec3 scale) {
  const NodeRef ref = state_->slots.find(node);
  if (ref && isFinite(scale)) state_->slots.writeTransform(ref, Fields::kScale).scale = scale;
}

void World::setTransform(NodeId node, const Transform& transform) {
  setPosition(node, transform.position);
  setRotation(node, transform.rotation);
  setScale(node, transform.scale);
}

}  // namespace diorama
