#include "render/gl/geometry_store.hpp"

#include <cstddef>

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

template <class Vertex>
std::vector<Vertex> interleave(const Geometry& geometry, Vertex (*read)(const Geometry&, std::size_t)) {
  std::vector<Vertex> vertices;
  vertices.reserve(geometry.positions.size());
  for (std::size_t vertex = 0; vertex < geometry.positions.size(); ++vertex)
    vertices.push_back(read(geometry, vertex));
  return vertices;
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

template <class T>
Range GeometryStore::Pool::add(std::span<const T> values) {
  if (values.size() > ~0U / 2 - places.end()) throw GlFailure{outOfGpuMemory().value()};
  const Range range = places.take(static_cast<std::uint32_t>(values.size()));
  buffer.reserve(places.end() * stride);
  buffer.write(range.first * stride, std::as_bytes(values));
  return range;
}

GeometryStore::GeometryStore(GpuMemoryStats& memoryStats)
    : vertices_{{{GpuBuffer(memoryStats), sizeof(PlainVertex)},
                 {GpuBuffer(memoryStats), sizeof(RichVertex)},
                 {GpuBuffer(memoryStats), sizeof(FullVertex)}}},
      layouts_{makeVertexLayout(3), makeVertexLayout(6), makeVertexLayout(9)},
      indices_{GpuBuffer(memoryStats), sizeof(std::uint32_t)} {}

GeometryStore::Place GeometryStore::place(std::uint32_t id, const Shape& shape, std::uint32_t level) {
  if (id >= residents_.size()) residents_.resize(id + 1);
  Resident& resident = residents_[id];
  const Geometry& geometry = *shape.geometry;
  if (resident.vertices.count == 0) {
    if (geometry.positions.empty()) return {};
    resident.layout = vertexLayoutOf(geometry);
    Pool& pool = poolOf(resident.layout);
    resident.vertices =
        resident.layout == VertexLayout::Full   ? pool.add<FullVertex>(interleave(geometry, fullVertex))
        : resident.layout == VertexLayout::Rich ? pool.add<RichVertex>(interleave(geometry, richVertex))
                                                : pool.add<PlainVertex>(interleave(geometry, plainVertex));
    resident.indexSet = indexSets_.acquire({ContentKey::of(geometry.unposed()), shape.textured},
                                           [](std::uint32_t) { return IndexSet{}; });
  }
  Range& indices = indexSets_[resident.indexSet][level];
  if (indices.count == 0) indices = indices_.add<std::uint32_t>(shape.indices(level));
  return {indices, resident.vertices.first};
}

void GeometryStore::drop(std::span<const std::uint32_t> shapes) {
  if (shapes.empty()) return;
  for (const std::uint32_t id : shapes) {
    if (id >= residents_.size() || residents_[id].vertices.count == 0) continue;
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
