#include <diorama/batches.hpp>
#include <map>
#include <tuple>

#include "assets/batch_key.hpp"
#include "compose/look_items.hpp"
#include "world/spatial/cull.hpp"

namespace diorama {
namespace {

class BatchCollector {
 public:
  explicit BatchCollector(const World& world)
      : world_(world.state()), batching_(world.environment().autoBatch) {
    world.state().updateTransforms();
  }

  void add(NodeRef node) {
    const std::shared_ptr<const Look>& look = world_.stateOf(node).look;
    const std::uint16_t flags = world_.flagsOf(node);
    if (!look || (flags & Flags::kUnseen) != 0) return;
    const Affine matrix = world_.matrixFrom(DVec3(0), node);
    std::uint32_t item = 0;
    forEachItemOf(*look, matrix, [&](std::size_t primitive, const Affine& placed) {
      const Material material = look->material(primitive);
      const std::shared_ptr<const Geometry>& geometry = look->posedMesh()->primitives[primitive].geometry;
      // A pose has no hash and changes with each frame, so only its node can name it.
      const bool alone = !batching_ || (flags & Flags::kNoBatch) != 0 || geometry->rest;
      Batch& batch = batchFor(geometry, material, determinant(placed) < 0, alone ? world_.id(node) : NodeId{},
                              alone ? item : 0);
      ++item;
      batch.instances.push_back({world_.id(node), placed, material.color, material.emissive,
                                 material.roughness, material.metalness, (flags & Flags::kNoCast) == 0,
                                 (flags & Flags::kNoReceive) == 0});
    });
  }

  std::vector<Batch> take() { return std::move(batches_); }

 private:
  Batch& batchFor(const std::shared_ptr<const Geometry>& geometry, const Material& material, bool mirrored,
                  NodeId owner, std::uint32_t item) {
    const ShadingKey shading = ShadingKey::of(*geometry, material);
    if (!owner) {
      const auto [known, isNew] = numbers_.try_emplace({geometry->hash, shading, mirrored}, batches_.size());
      if (!isNew) return batches_[known->second];
    }
    const BatchKey key{geometry->unposed().hash, shading.digest(mirrored), owner, item};
    return batches_.emplace_back(Batch{geometry, material, mirrored, {}, key});
  }

  const WorldState& world_;
  bool batching_;
  std::map<std::tuple<ContentHash, ShadingKey, bool>, std::size_t> numbers_;
  std::vector<Batch> batches_;
};

}  // namespace

std::vector<Batch> collectBatches(const World& world, NodeId root) {
  BatchCollector collector(world);
  if (!root || world.alive(root))
    world.forEach([&](NodeId node) { collector.add(world.state().find(node)); }, root);
  return collector.take();
}

std::vector<Batch> collectBatches(const World& world, const View& view, float aspect) {
  WorldState& state = world.state();
  Culling culling;
  const DVec3 origin = originNear(view.exactPosition());
  const Frustum frustum = Frustum::of(view.from(origin), aspect).inWorld(origin);
  culling.cull(state, world.environment().frustumCulling ? frustum : Frustum{});
  BatchCollector collector(world);
  for (SlotIndex slot = 1; slot < culling.coverages().size(); ++slot) {
    std::span<const PartIndex> parts = culling.parts(slot);
    if (culling.coverage(slot) == Coverage::Inside) {
      collector.add({slot});
      if (const Instance* instance = state.instanceOf(slot)) parts = instance->source().drawn;
    }
    for (const PartIndex part : parts) collector.add({slot, part});
  }
  return collector.take();
}

}  // namespace diorama
