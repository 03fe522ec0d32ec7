#include "render/gl/device.hpp"

namespace diorama::render {

void Device::sync(WorldState& world, DVec3 eye, bool repeatable, bool streams) {
  const DroppedIds dropped = tables.sync(world, eye, repeatable);
  geometry.drop(dropped.shapes);
  textures.drop(dropped.shadings);
  const std::vector<std::uint32_t> streamed = tables.takeStreamedBatches(world);
  if (streams) {
    uploader.add(streamed);
    uploader.advance();
  } else {
    uploader.abandon();
  }
  matrices.follow(tables.matrices());
  items.follow(tables.items().data());
  matrices.bindAsTexture(kSlotUnit, GL_RGBA32F, sizeof(Vec4));
  items.bindAsTexture(kItemUnit, GL_RGBA32UI, sizeof(Vec4));
  joints.follow(tables.items().joints());
  joints.bindAsTexture(kJointUnit, GL_RGBA32F, sizeof(Vec4));
}

ListQuery Frame::query() const {
  constexpr float kSkippedShare = 0.002F;
  const bool reduced = options.detail != Detail::Full;
  return {.frustum = culled(lens.frustum),
          .except = hidden.meshes(),
          .batching = options.batching && environment.autoBatch,
          .eye = lens.eye(),

          .orthographic = lens.orthographic(),
          .pixels = reduced ? lens.pixels : 0,
          .skippedArea = reduced ? lens.size.x * lens.size.y * kSkippedShare : 0};
}

}  // namespace diorama::render
