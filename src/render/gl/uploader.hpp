/// Sends the meshes and images of cells to the GPU, a few megabytes in each frame.
///
/// Another thread writes the bytes into a mapped buffer, and in a later frame the GPU is told to copy them
/// from there. That needs no second context, which a host program's could not be asked for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <set>
#include <span>
#include <unordered_set>
#include <vector>

#include "core/jobs.hpp"
#include "render/gl/geometry_store.hpp"
#include "render/gl/texture_store.hpp"

namespace diorama::render {

class Uploader {
 public:
  /// What one frame takes in. Only a single mesh that is larger goes over it.
  static constexpr std::size_t kBytesInFrame = 4 << 20;

  Uploader(BatchTable& batches, GeometryStore& geometry, TextureStore& textures, GpuMemoryStats& memoryStats)
      : batches_(batches), geometry_(geometry), textures_(textures), memoryStats_(memoryStats) {}

  /// Holds back those of these batches that the GPU lacks anything of, and uploads them in this order.
  void add(std::span<const std::uint32_t> batches);
  /// Call it once in each frame. It never waits.
  void advance();
  /// Lets all batches be drawn. The stores then upload what they lack as it is needed.
  void abandon();

  bool holdsBack(std::uint32_t batch) const { return busy() && heldBack_.contains(batch); }
  bool busy() const { return !heldBack_.empty(); }
  /// Increases when `holdsBack` changes.
  std::uint64_t version() const { return version_; }

 private:
  /// A mesh, some rows of an image, or the end of a batch.
  struct Piece {
    std::size_t bytes = 0;
    /// Runs on another thread. Null without bytes.
    std::function<void(std::byte*)> stage;
    std::function<void(StagedBytes)> take;
    /// In the buffer.
    std::size_t offset = 0;
  };

  bool isResident(std::uint32_t batch) const;
  void cutIntoPieces(std::uint32_t batch);
  void cutImage(std::uint32_t shading, int slot);
  void letThrough(std::uint32_t batch);
  void stagePieces();
  void takePieces();

  BatchTable& batches_;
  GeometryStore& geometry_;
  TextureStore& textures_;
  GpuMemoryStats& memoryStats_;
  /// Each counts as a use of its batch, so that the ids stay.
  std::unordered_set<std::uint32_t> heldBack_;
  std::uint64_t version_ = 0;
  /// Those that have yet to be cut into pieces.
  std::deque<std::uint32_t> waiting_;
  std::deque<Piece> pieces_;
  /// The shapes and images that have pieces.
  std::set<std::uint32_t> shapesUnderWay_;
  std::set<TextureStore::Key> imagesUnderWay_;

  /// The pieces that are being written into the buffer. The task is last, so that it ends first.
  std::vector<Piece> staged_;
  GlObject buffer_;
  Task<void> staging_;
};

}  // namespace diorama::render
