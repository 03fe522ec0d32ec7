/// The vertices and indices of every shape, in a few large buffers, so that one call can draw many shapes.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "render/gl/objects.hpp"
#include "render/range_allocator.hpp"
#include "render/scene/batch_table.hpp"

namespace diorama::render {

class GeometryStore {
 public:
  struct Place {
    Range indices;
    std::uint32_t baseVertex = 0;
  };

  explicit GeometryStore(GpuMemoryStats& memoryStats);

  /// Where one level of a shape lies in the buffers. It is uploaded on first use.
  Place place(std::uint32_t id, const Shape& shape, std::uint32_t level);
  bool holds(std::uint32_t id) const { return id < residents_.size() && residents_[id].vertices.count > 0; }

  /// The bytes of a geometry's vertices and full indices, and a way for any thread to write them.
  static std::size_t stagedSize(const Geometry& geometry);
  static void stage(const Geometry& geometry, std::byte* to);
  /// Takes a shape from there, unless it holds it already.
  void placeStaged(std::uint32_t id, const Shape& shape, StagedBytes bytes);

  void drop(std::span<const std::uint32_t> shapes);
  /// Frees the memory that `drop` released and `place` has not reused. Call it at the end of a frame, so that
  /// posed meshes, which are dropped and placed in every frame, keep their buffer.
  void trim();
  /// Increases when the places returned so far become invalid.
  std::uint64_t version() const { return version_; }

  /// Binds the vertices of one layout, with a buffer of Entry as the instances. With `shared`, all
  /// instances of a command read its first entry.
  void bind(VertexLayout vertices, GLuint entries, bool shared);

 private:
  struct Pool {
    GpuBuffer buffer;
    std::size_t stride;
    RangeAllocator places{};

    /// `Bytes` is what GpuBuffer::write takes.
    template <class Bytes>
    Range add(std::size_t count, Bytes bytes);
  };
  struct Resident {
    Range vertices;
    VertexLayout layout = VertexLayout::Plain;
    /// The shape's entry in `indexSets_`. A posed mesh shares the indices of its geometry at rest.
    std::uint32_t indexSet = 0;
  };
  using IndexSet = std::array<Range, kLevelCount>;

  template <class Bytes>
  void addVertices(std::uint32_t id, const Shape& shape, Bytes bytes);
  void dropAll();

  Pool& poolOf(VertexLayout layout) { return vertices_[static_cast<std::size_t>(layout)]; }

  /// By VertexLayout.
  std::array<Pool, 3> vertices_;
  std::array<GlObject, 3> layouts_;
  Pool indices_;
  std::vector<Resident> residents_;
  Registry<std::pair<ContentKey, bool>, IndexSet> indexSets_;
  std::uint64_t version_ = 1;
};

}  // namespace diorama::render
