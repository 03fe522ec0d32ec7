#include "render/gl/gpu_queue.hpp"

#include <algorithm>
#include <tuple>

namespace diorama::render {
namespace {

/// Ids depend on what came and went before, so the order is that of the content.
void sortByState(std::vector<const Run*>& runs, const BatchTable& batches) {
  const auto rest = [&](const Run* run) {
    const Bucket bucket = run->bucket;
    return std::tuple(bucket.mirrored(), run->item != 0,
                      batches.shape(batches[bucket.batch()].shape).geometry->hash, bucket.level());
  };
  std::ranges::stable_sort(runs, [&](const Run* a, const Run* b) {
    const std::uint32_t first = batches[a->bucket.batch()].shading;
    const std::uint32_t second = batches[b->bucket.batch()].shading;
    return first != second ? batches.shading(first) < batches.shading(second) : rest(a) < rest(b);
  });
}

std::size_t countBatches(const std::vector<const Run*>& runs) {
  std::vector<std::uint32_t> batches;
  for (const Run* run : runs) {
    if (!run->bucket.single())
      batches.push_back(Bucket::of(run->bucket.batch(), 0, run->bucket.mirrored(), false).id);
  }
  std::ranges::sort(batches);
  return std::unique(batches.begin(), batches.end()) - batches.begin();
}

/// A blended surface is drawn twice: its solid texels with the opaque things, and then the rest.
bool isDrawnIn(const Pass& pass, const ShadingKey& shading) {
  if (pass.seeThrough) return shading.transmits || shading.alphaMode == AlphaMode::Blend;
  return !shading.transmits || (pass.kind != PassKind::Color && pass.kind != PassKind::Depth);
}

GLenum glMode(Topology topology) {
  return topology == Topology::Triangles ? GL_TRIANGLES : topology == Topology::Lines ? GL_LINES : GL_POINTS;
}

const void* bufferOffset(std::size_t bytes) { return reinterpret_cast<const void*>(bytes); }

}  // namespace

void GpuQueue::plan(Device& device, const DrawQueue& queue) {
  const BatchTable& batches = device.tables.items().batches();
  std::vector<const Run*> runs;
  for (const Run& run : queue.runs) {
    if (run.live > 0 && !run.bucket.isInstanceGroup()) runs.push_back(&run);
  }
  for (const Run& run : queue.shared) runs.push_back(&run);
  std::erase_if(runs, [&](const Run* run) { return device.uploader.holdsBack(run->bucket.batch()); });
  sortByState(runs, batches);
  batches_ = countBatches(runs);
  drawCalls_ = triangles_ = 0;
  hasBlended_ = hasGlass_ = false;
  calls_.clear();
  std::vector<Command> commands;
  std::vector<Entry> shared;
  for (const Run* run : runs) {
    const Bucket bucket = run->bucket;
    const auto [shape, shading] = batches[bucket.batch()];
    const auto [indices, baseVertex] = device.geometry.place(shape, batches.shape(shape), bucket.level());
    if (calls_.empty() || calls_.back().shading != shading || calls_.back().mirrored != bucket.mirrored() ||
        calls_.back().single != bucket.single() || calls_.back().shared != (run->item != 0)) {
      calls_.push_back({shading,
                        bucket.mirrored(),
                        bucket.single(),
                        run->item != 0,
                        {static_cast<std::uint32_t>(commands.size()), 0}});
      drawCalls_ += bucket.single() ? 0 : 1;
    }
    hasBlended_ = hasBlended_ || batches.shading(shading).alphaMode == AlphaMode::Blend;
    hasGlass_ = hasGlass_ || batches.shading(shading).transmits;
    ++calls_.back().commands.count;
    commands.push_back({indices.count, run->entries.count, indices.first, baseVertex, run->entries.first});
    if (run->item != 0) {
      commands.back().firstEntry = static_cast<std::uint32_t>(shared.size());
      shared.push_back({run->entries.first, run->item | Listed::kShared});
    }
    drawCalls_ += bucket.single() ? run->live : 0;
    if (batches.shading(shading).topology == Topology::Triangles)
      triangles_ += std::size_t{run->live} * (indices.count / 3);
  }
  commands_.exchange(commands);
  commandBuffer_.follow(commands_);
  shared_.exchange(shared);
  if (shared_.size() > 0) sharedBuffer_.follow(shared_);
}

void GpuQueue::draw(Device& device, DrawQueue& queue, const Pass& pass) {
  if (queueVersion_ != queue.version || geometryVersion_ != device.geometry.version() ||
      uploaderVersion_ != device.uploader.version()) {
    entries_.follow(queue.entries);
    plan(device, queue);
    queueVersion_ = queue.version;
    geometryVersion_ = device.geometry.version();
    uploaderVersion_ = device.uploader.version();
  }
  glBindBuffer(GL_DRAW_INDIRECT_BUFFER, commandBuffer_.name());
  if (shared_.size() > 0) entries_.bindAsTexture(kMemberUnit, GL_RG32UI, sizeof(Entry));
  const BatchTable& batches = device.tables.items().batches();
  const Call* before = nullptr;
  for (const Call& call : calls_) {
    const ShadingKey& shading = batches.shading(call.shading);
    if (!isDrawnIn(pass, shading)) continue;
    if (before == nullptr || before->shading != call.shading) {
      const Material& material = batches.material(call.shading);
      if (device.programs.use(pass, shading, material)) device.textures.bind(call.shading, material);
      // Both sides cast shadows, so that a plane does from below.
      (shading.doubleSided || pass.kind == PassKind::Shadow ? glDisable : glEnable)(GL_CULL_FACE);
    }
    if (before == nullptr || before->shading != call.shading || before->shared != call.shared)
      device.geometry.bind(shading.layout, (call.shared ? sharedBuffer_ : entries_).name(), call.shared);
    glFrontFace(call.mirrored ? GL_CW : GL_CCW);
    issue(call, glMode(shading.topology), queue);
    before = &call;
  }
  glDisable(GL_CULL_FACE);
}

void GpuQueue::issue(const Call& call, GLenum mode, const DrawQueue& queue) const {
  if (!call.single) {
    glMultiDrawElementsIndirect(mode, GL_UNSIGNED_INT, bufferOffset(call.commands.first * sizeof(Command)),
                                static_cast<GLsizei>(call.commands.count), 0);
    return;
  }
  for (const Command& command : commands_.values().subspan(call.commands.first, call.commands.count)) {
    for (std::uint32_t entry = command.firstEntry; entry < command.firstEntry + command.instances; ++entry) {
      if (queue.entries[entry].item == 0) continue;
      glDrawElementsInstancedBaseVertexBaseInstance(mode, static_cast<GLsizei>(command.indices),
                                                    GL_UNSIGNED_INT,
                                                    bufferOffset(command.firstIndex * sizeof(std::uint32_t)),
                                                    1, static_cast<GLint>(command.baseVertex), entry);
    }
  }
}

void GpuQueue::count(RenderStats& stats) const {
  stats.batches += batches_;
  stats.drawCalls += drawCalls_;
  stats.triangles += triangles_;
}

}  // namespace diorama::render
