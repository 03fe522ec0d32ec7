#include "assets/geometry/normals.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <numeric>
#include <optional>
#include <span>

namespace diorama {
namespace {

/// What already has unit length keeps its bits, so that a model reads back the same after an export.
std::optional<Vec3> unitOrNothing(Vec3 vector) {
  if (std::abs(glm::dot(vector, vector) - 1) < 1e-5F) return vector;
  const glm::dvec3 wide(vector);
  const double length = glm::length(wide);
  if (length == 0 || !std::isfinite(length)) return std::nullopt;
  return Vec3(wide / length);
}

Vec3 faceNormalOf(Vec3 a, Vec3 b, Vec3 c) {
  return unitOrNothing(glm::cross(b - a, c - a)).value_or(Vec3(0, 1, 0));
}

/// Vertex `i` becomes a copy of the former vertex `sources[i]`.
void regatherVertices(Geometry& geometry, std::span<const std::uint32_t> sources) {
  const auto regather = [&]<class T>(std::vector<T>& values) {
    if (values.empty()) return;
    std::vector<T> gathered(sources.size());
    std::ranges::transform(sources, gathered.begin(), [&](std::uint32_t source) { return values[source]; });
    values = std::move(gathered);
  };
  regather(geometry.positions);
  regather(geometry.normals);
  regather(geometry.tangents);
  for (auto& uvs : geometry.uvs) regather(uvs);
  for (auto& uvs : geometry.moreUvs) regather(uvs);
  regather(geometry.colors);
  regather(geometry.joints);
  regather(geometry.weights);
  for (MorphTarget& target : geometry.targets) {
    regather(target.positions);
    regather(target.normals);
    regather(target.tangents);
  }
}

struct FaceTangent {
  Vec3 alongU{0};
  /// 0 when the triangle has no area in the map.
  float sign = 0;
};

FaceTangent faceTangentOf(const Geometry& geometry, const std::vector<Vec2>& uvs, std::size_t first) {
  const std::uint32_t* corner = &geometry.indices[first];
  const Vec3 edge1 = geometry.positions[corner[1]] - geometry.positions[corner[0]];
  const Vec3 edge2 = geometry.positions[corner[2]] - geometry.positions[corner[0]];
  const Vec2 step1 = uvs[corner[1]] - uvs[corner[0]];
  const Vec2 step2 = uvs[corner[2]] - uvs[corner[0]];
  const float area = step1.x * step2.y - step2.x * step1.y;
  if (area == 0) return {};
  // V runs down a glTF image and the bitangent up it, so a map that is not mirrored has a negative area.
  return {(edge1 * step2.y - edge2 * step1.y) * std::copysign(1.F, area), area < 0 ? 1.F : -1.F};
}

/// The sign of each vertex, after giving those that faces of both signs share a twin.
std::vector<float> splitMirrorSeams(Geometry& geometry, const std::vector<FaceTangent>& faces) {
  std::vector<float> signs(geometry.positions.size(), 0);
  std::vector<std::uint32_t> twins(signs.size(), 0);
  std::vector<std::uint32_t> sources(signs.size());
  std::iota(sources.begin(), sources.end(), 0);
  for (std::size_t corner = 0; corner < geometry.indices.size(); ++corner) {
    std::uint32_t& vertex = geometry.indices[corner];
    const float sign = faces[corner / 3].sign;
    if (signs[vertex] == 0) signs[vertex] = sign;
    if (signs[vertex] * sign >= 0) continue;
    if (twins[vertex] == 0) {
      twins[vertex] = static_cast<std::uint32_t>(sources.size());
      sources.push_back(vertex);
      signs.push_back(sign);
    }
    vertex = twins[vertex];
  }
  if (sources.size() > twins.size()) regatherVertices(geometry, sources);
  return signs;
}

float angleAtCorner(const Geometry& geometry, std::size_t corner) {
  const auto at = [&](std::size_t step) {
    return geometry.positions[geometry.indices[corner / 3 * 3 + (corner + step) % 3]];
  };
  const std::optional<Vec3> a = unitOrNothing(at(1) - at(0));
  const std::optional<Vec3> b = unitOrNothing(at(2) - at(0));
  return a && b ? std::acos(std::clamp(glm::dot(*a, *b), -1.F, 1.F)) : 0;
}

}  // namespace

void addFlatNormals(Geometry& triangles) {
  regatherVertices(triangles, triangles.indices);
  std::iota(triangles.indices.begin(), triangles.indices.end(), 0);
  const std::vector<Vec3>& at = triangles.positions;
  triangles.normals.resize(at.size());
  for (MorphTarget& target : triangles.targets) target.normals.assign(target.positions.size(), Vec3(0));
  for (std::size_t first = 0; first < at.size(); first += 3) {
    const Vec3 normal = faceNormalOf(at[first], at[first + 1], at[first + 2]);
    std::fill_n(&triangles.normals[first], 3, normal);
    for (MorphTarget& target : triangles.targets) {
      if (target.positions.empty()) continue;
      const auto moved = [&](std::size_t corner) {
        return at[first + corner] + target.positions[first + corner];
      };
      std::fill_n(&target.normals[first], 3, faceNormalOf(moved(0), moved(1), moved(2)) - normal);
    }
  }
}

void repairNormals(Geometry& geometry) {
  bool complete = true;
  for (Vec3& normal : geometry.normals) {
    const std::optional<Vec3> unit = unitOrNothing(normal);
    normal = unit.value_or(geometry.topology == Topology::Triangles ? Vec3(0) : Vec3(0, 1, 0));
    complete = complete && unit;
  }
  if (complete || geometry.topology != Topology::Triangles) return;
  for (std::size_t corner = 0; corner < geometry.indices.size(); ++corner) {
    const auto at = [&](std::size_t step) {
      return geometry.positions[geometry.indices[corner / 3 * 3 + step]];
    };
    Vec3& normal = geometry.normals[geometry.indices[corner]];
    if (normal == Vec3(0)) normal = faceNormalOf(at(0), at(1), at(2));
  }
}

void addTangents(Geometry& triangles, int uvSet) {
  triangles.tangents.clear();
  std::vector<FaceTangent> faces(triangles.indices.size() / 3);
  for (std::size_t face = 0; face < faces.size(); ++face) {
    faces[face] = faceTangentOf(triangles, triangles.uvSet(uvSet), face * 3);
  }
  const std::vector<float> signs = splitMirrorSeams(triangles, faces);
  const auto flattened = [&](Vec3 direction, std::size_t vertex) {
    return unitOrNothing(direction -
                         triangles.normals[vertex] * glm::dot(triangles.normals[vertex], direction));
  };
  std::vector<Vec3> sums(signs.size(), Vec3(0));
  for (std::size_t corner = 0; corner < triangles.indices.size(); ++corner) {
    const std::uint32_t vertex = triangles.indices[corner];
    sums[vertex] +=
        flattened(faces[corner / 3].alongU, vertex).value_or(Vec3(0)) * angleAtCorner(triangles, corner);
  }
  triangles.tangents.reserve(sums.size());
  for (std::size_t vertex = 0; vertex < sums.size(); ++vertex) {
    std::optional<Vec3> tangent = unitOrNothing(sums[vertex]);
    if (!tangent) {
      tangent =
          flattened(std::abs(triangles.normals[vertex].x) < 0.9F ? Vec3(1, 0, 0) : Vec3(0, 1, 0), vertex);
    }
    triangles.tangents.emplace_back(tangent.value_or(Vec3(1, 0, 0)), signs[vertex] < 0 ? -1.F : 1.F);
  }
}

bool repairTangents(Geometry& geometry) {
  for (Vec4& tangent : geometry.tangents) {
    const std::optional<Vec3> unit = unitOrNothing(Vec3(tangent));
    if (!unit) return false;
    tangent = Vec4(*unit, tangent.w < 0 ? -1.F : 1.F);
  }
  return true;
}

}  // namespace diorama
