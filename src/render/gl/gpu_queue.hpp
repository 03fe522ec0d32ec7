/// Turns a queue into draw calls.
#pragma once

#include <cstdint>
#include <vector>

#include "render/gl/device.hpp"
#include "render/scene/draw_list.hpp"

namespace diorama::render {

class GpuQueue {
 public:
  explicit GpuQueue(GpuMemoryStats& memoryStats)
      : entries_(memoryStats), sharedBuffer_(memoryStats), commandBuffer_(memoryStats) {}

  /// Uploads what changed in the queue, and draws it. Every call must pass the same queue.
  void draw(Device& device, DrawQueue& queue, const Pass& pass);
  /// Adds the counts of the last `draw` to `stats`.
  void count(RenderStats& stats) const;
  /// Whether the last `draw` met anything for a see-through pass, and any glass among that.
  bool hasSeeThrough() const { return hasBlended_ || hasGlass_; }
  bool hasGlass() const { return hasGlass_; }

 private:
  /// A draw command in the layout that glMultiDrawElementsIndirect reads.
  struct Command {
    std::uint32_t indices = 0;
    std::uint32_t instances = 0;
    std::uint32_t firstIndex = 0;
    std::uint32_t baseVertex = 0;
    std::uint32_t firstEntry = 0;
  };
  /// Commands that need no change of state between them.
  struct Call {
    std::uint32_t shading = 0;
    bool mirrored = false;
    bool single = false;
    bool shared = false;
    Range commands;
  };

  void plan(Device& device, const DrawQueue& queue);
  void issue(const Call& call, GLenum mode, const DrawQueue& queue) const;

  GpuBuffer entries_;
  GpuBuffer sharedBuffer_;
  GpuBuffer commandBuffer_;
  /// For each shared run: where its entries start, and its item.
  MirroredArray<Entry> shared_;
  MirroredArray<Command> commands_;
  std::vector<Call> calls_;
  std::uint64_t queueVersion_ = 0;
  std::uint64_t geometryVersion_ = 0;
  std::uint64_t uploaderVersion_ = 0;
  std::size_t batches_ = 0;
  std::size_t drawCalls_ = 0;
  std::size_t triangles_ = 0;
  bool hasBlended_ = false;
  bool hasGlass_ = false;
};

/// A list with the GPU's copy of it.
struct GpuList {
  explicit GpuList(GpuMemoryStats& memoryStats) : queue(memoryStats) {}
  void draw(Device& device, const Pass& pass) { queue.draw(device, list.queue(), pass); }

  DrawList list;
  GpuQueue queue;
};

}  // namespace diorama::render
