/// What all the passes of a renderer share.
#pragma once

#include <diorama/renderer.hpp>

#include "render/gl/geometry_store.hpp"
#include "render/gl/programs.hpp"
#include "render/gl/texture_store.hpp"
#include "render/gl/uploader.hpp"
#include "render/lens.hpp"
#include "render/scene/hidden_nodes.hpp"
#include "render/scene/listing.hpp"
#include "render/scene/scene_tables.hpp"

namespace diorama::render {

struct Device {
  /// Brings the tables and their buffers up to date with a world, and binds those. With `streams`, the
  /// uploader takes care of the cells that have come.
  void sync(WorldState& world, DVec3 eye, bool repeatable, bool streams);

  GpuMemoryStats memoryStats;
  SceneTables tables;
  GeometryStore geometry{memoryStats};
  TextureStore textures{memoryStats};
  Uploader uploader{tables.items().batches(), geometry, textures, memoryStats};
  Programs programs;
  GpuBuffer matrices{memoryStats};
  GpuBuffer items{memoryStats};
  GpuBuffer joints{memoryStats};
};

/// What the passes of one frame need to know.
struct Frame {
  const World& nodes;
  WorldState& world;
  const Environment& environment;
  const RenderOptions& options;
  const HiddenNodes& hidden;
  /// Like every place of the frame, it is measured from `origin`.
  Lens lens;
  DVec3 origin;

  /// The frustum to cull with: `frustum`, or one that contains everything when culling is off.
  Frustum culled(const Frustum& frustum) const {
    return options.culling && environment.frustumCulling ? frustum : Frustum{};
  }
  /// A query for what the view shows, at the view's levels of detail.
  ListQuery query() const;
  Pass pass(PassKind kind) const { return {kind, lens.eye(), lens.clipFromEye}; }
};

}  // namespace diorama::render
