#include "render/passes/surface_pass.hpp"

#include <algorithm>
#include <unordered_map>

#include "render/gl/target.hpp"
#include "render/passes/frame_data.hpp"

namespace diorama::render {
namespace {

/// Fills in `nodes` and `ids`.
void numberNodes(Surfaces& surfaces, const std::vector<Entry>& entries, const ItemTable& items,
                 const World& world) {
  const auto nodeAt = [&](std::size_t pixel) {
    return world.state().id({entries[pixel].slot, items[entries[pixel].item].part});
  };
  const auto repeats = [&](std::size_t pixel) {
    return pixel > 0 && entries[pixel].slot == entries[pixel - 1].slot &&
           entries[pixel].item == entries[pixel - 1].item;
  };
  std::unordered_map<NodeId, std::uint32_t> ids;
  for (std::size_t pixel = 0; pixel < entries.size(); ++pixel) {
    if (entries[pixel].item != 0 && !repeats(pixel) && ids.try_emplace(nodeAt(pixel)).second) {
      surfaces.nodes.push_back(nodeAt(pixel));
    }
  }
  std::ranges::sort(surfaces.nodes, [&](NodeId a, NodeId b) { return world.precedes(a, b); });
  for (std::uint32_t number = 0; number < surfaces.nodes.size(); ++number)
    ids[surfaces.nodes[number]] = number + 1;
  surfaces.ids.resize(entries.size());
  for (std::size_t pixel = 0; pixel < entries.size(); ++pixel) {
    if (entries[pixel].item != 0)
      surfaces.ids[pixel] = repeats(pixel) ? surfaces.ids[pixel - 1] : ids[nodeAt(pixel)];
  }
}

}  // namespace

Surfaces drawSurfaces(Device& device, const Frame& frame) {
  ListQuery query = frame.query();
  query.pixels = query.skippedArea = 0;
  GpuList meshes(device.memoryStats);
  meshes.list.update(frame.world, device.tables, query, true);
  FrameBlock block(device.memoryStats);
  block.bind(FrameData::of(frame));

  Surfaces surfaces{frame.options.width, frame.options.height};
  Target target;
  target.begin({surfaces.width, surfaces.height, {GL_RG32UI, GL_RGBA32F}, true});
  const std::array<GLuint, 4> noEntry{};
  const Vec4 noSurface(0);
  glClearBufferuiv(GL_COLOR, 0, noEntry.data());
  glClearBufferfv(GL_COLOR, 1, &noSurface.x);
  glEnable(GL_DEPTH_TEST);
  meshes.draw(device, frame.pass(PassKind::Surfaces));

  const auto entries = target.read<Entry>(0, GL_RG_INTEGER, GL_UNSIGNED_INT);
  const auto geometry = target.read<Vec4>(1, GL_RGBA, GL_FLOAT);
  requireGl();
  // The images may hold anything if the driver skipped the drawing.
  const auto outOfRange = [&](const Entry& entry) {
    return entry.item != 0 &&
           (entry.slot >= frame.world.slotLimit() || entry.item >= device.tables.items().data().size());
  };
  if (std::ranges::any_of(entries, outOfRange)) {
    throw GlFailure{
        fail("gl-error", "the OpenGL driver gave back ids that were not drawn; try another driver").value()};
  }
  numberNodes(surfaces, entries, device.tables.items(), frame.nodes);
  surfaces.normals.reserve(geometry.size());
  surfaces.depths.reserve(geometry.size());
  for (const Vec4 pixel : geometry) {
    surfaces.normals.emplace_back(pixel);
    surfaces.depths.push_back(pixel.w);
  }
  return surfaces;
}

}  // namespace diorama::render
