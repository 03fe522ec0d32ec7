#include "render/gl/geometry_store.hpp"

#include <cstddef>
#include <cstring>

#include "render/scene/draw_queue.hpp"

namespace diorama::render {
namespace {

struct PlainVertex {
  Vec3 position;
  Vec3 normal;
  Vec2 uv;
};

struct RichVertex {
  PlainVertex plain;
  Vec2 secondUv;
  /// Zero where there is none.
  Vec4 tangent;
  Vec4 color;
};

struct FullVertex {
  RichVertex rich;
  Vec4 moreUvs;
  Vec4 weights;
  std::array<std::uint16_t, 4> joints;
};

template <class T>
T attributeOr(const std::vector<T>& values, std::size_t vertex, T missing) {
  return vertex < values.size() ? values[vertex] : missing;
}

PlainVertex plainVertex(const Geometry& geometry, std::size_t vertex) {
  return {geometry.positions[vertex], attributeOr(geometry.normals, vertex, Vec3(0)),
          attributeOr(geometry.unposed().uvs[0], vertex, Vec2(0))};
}

RichVertex richVertex(const Geometry& geometry, std::size_t vertex) {
  return {plainVertex(geometry, vertex), attributeOr(geometry.unposed().uvs[1], vertex, Vec2(0)),
          attributeOr(geometry.tangents, vertex, Vec4(0)),
          attributeOr(geometry.unposed().colors, vertex, Vec4(1))};
}

FullVertex fullVertex(const Geometry& geometry, std::size_t vertex) {
  const Geometry& rest = geometry.unposed();
  return {richVertex(geometry, vertex),
          Vec4(attributeOr(rest.moreUvs[0], vertex, Vec2(0)), attributeOr(rest.moreUvs[1], vertex, Vec2(0))),
          attributeOr(rest.weights, vertex, Vec4(0)), attributeOr(rest.joints, vertex, {})};
}

template <auto read>
void interleave(const Geometry& geometry, std::byte* to) {
  for (std::size_t index = 0; index < geometry.positions.size(); ++index) {
    const auto vertex = read(geometry, index);
    std::memcpy(to + index * sizeof(vertex), &vertex, sizeof(vertex));
  }
}

/// By VertexLayout.
constexpr std::array kVertexSizes{sizeof(PlainVertex), sizeof(RichVertex), sizeof(FullVertex)};
constexpr std::array kInterleavers{interleave<plainVertex>, interleave<richVertex>, interleave<fullVertex>};

std::size_t sizeOfVertices(const Geometry& geometry) {
  return geometry.positions.size() * kVertexSizes[static_cast<std::size_t>(vertexLayoutOf(geometry))];
}

void writeVertices(const Geometry& geometry, std::byte* to) {
  kInterleavers[static_cast<std::size_t>(vertexLayoutOf(geometry))](geometry, to);
}

/// With the first `attributes` of those that the vertex shader declares.
GlObject makeVertexLayout(GLuint attributes) {
  constexpr GLuint kJointsLocation = 8;
  constexpr GLuint kEntryLocation = 9;
  constexpr std::array<std::pair<GLint, std::size_t>, kEntryLocation> kAttributes{
      {{3, offsetof(PlainVertex, position)},
       {3, offsetof(PlainVertex, normal)},
       {2, offsetof(PlainVertex, uv)},
       {2, offsetof(RichVertex, secondUv)},
       {4, offsetof(RichVertex, tangent)},
       {4, offsetof(RichVertex, color)},
       {4, offsetof(FullVertex, moreUvs)},
       {4, offsetof(FullVertex, weights)},
       {4, offsetof(FullVertex, joints)}}};
  GlObject layout = GlObject::vertexArray();
  for (GLuint location = 0; location < attributes; ++location) {
    const auto [size, offset] = kAttributes[location];
    glEnableVertexArrayAttrib(layout.name(), location);
    if (location == kJointsLocation) {
      glVertexArrayAttribIFormat(layout.name(), location, size, GL_UNSIGNED_SHORT,
                                 static_cast<GLuint>(offset));
    } else {
      glVertexArrayAttribFormat(layout.name(), location, size, GL_FLOAT, GL_FALSE,
                                static_cast<GLuint>(offset));
    }
    glVertexArrayAttribBinding(layout.name(), location, 0);
  }
  glEnableVertexArrayAttrib(layout.name(), kEntryLocation);
  glVertexArrayAttribIFormat(layout.name(), kEntryLocation, 2, GL_UNSIGNED_INT, 0);
  glVertexArrayAttribBinding(layout.name(), kEntryLocation, 1);
  return layout;
}

}  // namespace

template <class Bytes>
Range GeometryStore::Pool::add(std::size_t count, Bytes bytes) {
  if (count > ~0U / 2 - places.end()) throw GlFailure{outOfGpuMemory().value()};
  const Range range = places.take(static_cast<std::uint32_t>(count));
  buffer.reserve(places.end() * stride);
  buffer.write(range.first * stride, bytes);
  return range;
}

GeometryStore::GeometryStore(GpuMemoryStats& memoryStats)
    : vertices_{{{GpuBuffer(memoryStats), kVertexSizes[0]},
                 {GpuBuffer(memoryStats), kVertexSizes[1]},
                 {GpuBuffer(memoryStats), kVertexSizes[2]}}},
      layouts_{makeVertexLayout(3), makeVertexLayout(6), makeVertexLayout(9)},
      indices_{GpuBuffer(memoryStats), sizeof(std::uint32_t)} {}

template <class Bytes>
void GeometryStore::addVertices(std::uint32_t id, const Shape& shape, Bytes bytes) {
  if (id >= residents_.size()) residents_.resize(id + 1);
  Resident& resident = residents_[id];
  const Geometry& geometry = *shape.geometry;
  resident.layout = vertexLayoutOf(geometry);
  resident.vertices = poolOf(resident.layout).add(geometry.positions.size(), bytes);
  resident.indexSet = indexSets_.acquire({ContentKey::of(geometry.unposed()), shape.textured},
                                         [](std::uint32_t) { return IndexSet{}; });
}

GeometryStore::Place GeometryStore::place(std::uint32_t id, const Shape& shape, std::uint32_t level) {
  if (shape.geometry->positions.empty()) return {};
  if (!holds(id)) {
    std::vector<std::byte> vertices(sizeOfVertices(*shape.geometry));
    writeVertices(*shape.geometry, vertices.data());
    addVertices(id, shape, std::span<const std::byte>(vertices));
  }
  Range& indices = indexSets_[residents_[id].indexSet][level];
  const std::span<const std::uint32_t> values = shape.indices(level);
  if (indices.count == 0) indices = indices_.add(values.size(), std::as_bytes(values));
  return {indices, residents_[id].vertices.first};
}

std::size_t GeometryStore::stagedSize(const Geometry& geometry) {
  return sizeOfVertices(geometry) + std::span(geometry.unposed().indices).size_bytes();
}

void GeometryStore::stage(const Geometry& geometry, std::byte* to) {
  writeVertices(geometry, to);
  const std::span<const std::uint32_t> indices = geometry.unposed().indices;
  std::memcpy(to + sizeOfVertices(geometry), indices.data(), indices.size_bytes());
}

void GeometryStore::placeStaged(std::uint32_t id, const Shape& shape, StagedBytes bytes) {
  if (holds(id) || shape.geometry->positions.empty()) return;
  const std::size_t split = sizeOfVertices(*shape.geometry);
  addVertices(id, shape, StagedBytes{bytes.buffer, bytes.offset, split});
  Range& indices = indexSets_[residents_[id].indexSet][0];
  if (indices.count == 0) {
    indices = indices_.add(shape.indices(0).size(),
                           StagedBytes{bytes.buffer, bytes.offset + split, bytes.size - split});
  }
}

void GeometryStore::drop(std::span<const std::uint32_t> shapes) {
  if (shapes.empty()) return;
  for (const std::uint32_t id : shapes) {
    if (!holds(id)) continue;
    const Resident resident = std::exchange(residents_[id], {});
    poolOf(resident.layout).places.give(resident.vertices);
    indexSets_.release(resident.indexSet);
  }
  indexSets_.collect([&](std::uint32_t set) {
    for (const Range level : indexSets_[set]) indices_.places.give(level);
  });
  if (std::ranges::any_of(vertices_, [](const Pool& pool) { return pool.places.sparse(); }) ||
      indices_.places.sparse())
    dropAll();
}

void GeometryStore::trim() {
  for (Pool* pool : {&vertices_[0], &vertices_[1], &vertices_[2], &indices_})
    pool->buffer.fit(pool->places.end() * pool->stride);
}

void GeometryStore::dropAll() {
  residents_.clear();
  indexSets_ = {};
  for (Pool& pool : vertices_) pool.places = {};
  indices_.places = {};
  ++version_;
}

void GeometryStore::bind(VertexLayout vertices, GLuint entries, bool shared) {
  constexpr GLuint kBeyondAnyCount = 1U << 27U;
  const GLuint layout = layouts_[static_cast<std::size_t>(vertices)].name();
  const Pool& pool = poolOf(vertices);
  setVertexBuffer(layout, 0, pool.buffer.name(), pool.stride);
  setVertexBuffer(layout, 1, entries, sizeof(Entry));
  glVertexArrayBindingDivisor(layout, 1, shared ? kBeyondAnyCount : 1);
  glVertexArrayElementBuffer(layout, indices_.buffer.name());
  glBindVertexArray(layout);
}

}  // namespace diorama::render
