#include "assets/deform.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "assets/content.hpp"
#include "assets/parallel.hpp"
#include "core/float4.hpp"

namespace diorama {
namespace {

constexpr std::size_t kVerticesPerJob = 16'384;

/// An Affine by columns, so that a product with a vector needs no sum across lanes.
struct JointColumns {
  Float4 x;
  Float4 y;
  Float4 z;
  Float4 position;

  JointColumns operator*(float by) const { return {x * by, y * by, z * by, position * by}; }
  JointColumns operator+(const JointColumns& o) const {
    return {x + o.x, y + o.y, z + o.z, position + o.position};
  }
  Float4 direction(const Vec3& v) const { return x * v.x + y * v.y + z * v.z; }
};

JointColumns columnsOf(const Affine& m) {
  return {toFloat4(m.axis(0)), toFloat4(m.axis(1)), toFloat4(m.axis(2)), toFloat4(m.position())};
}

/// Whether it scales alike in all directions, so that it can turn normals as it does tangents.
bool keepsAngles(const Affine& m) {
  const Vec3 x = m.axis(0);
  const Vec3 y = m.axis(1);
  const Vec3 z = m.axis(2);
  const float size = glm::dot(x, x);
  const float error = std::abs(glm::dot(y, y) - size) + std::abs(glm::dot(z, z) - size) +
                      std::abs(glm::dot(x, y)) + std::abs(glm::dot(y, z)) + std::abs(glm::dot(z, x));
  return error <= 0.01F * size;
}

/// Along the product with the inverse transpose, and defined even where there is no inverse.
Float4 stretchedNormal(const JointColumns& m, const Vec3& normal) {
  const Vec3 x = toVec3(m.x);
  const Vec3 y = toVec3(m.y);
  const Vec3 z = toVec3(m.z);
  const Vec3 yz = glm::cross(y, z);
  const Vec3 result = yz * normal.x + glm::cross(z, x) * normal.y + glm::cross(x, y) * normal.z;
  return toFloat4(glm::dot(x, yz) < 0 ? -result : result);
}

inline Vec3 unitOrUp(Float4 v) {
  const Float4 squares = v * v;
  const float length = std::sqrt(squares[0] + squares[1] + squares[2]);
  return length > 0 ? toVec3(v / length) : Vec3(0, 1, 0);
}

/// Deforms one geometry, a range of vertices at a time. Ranges may run side by side.
class Deformer {
 public:
  Deformer(const Geometry& rest, std::span<const Affine> joints, std::span<const float> weights,
           Geometry& posed)
      : rest_(rest), weights_(weights), posed_(posed) {
    if (rest.joints.empty()) return;
    joints_.resize(joints.size());
    std::ranges::transform(joints, joints_.begin(), columnsOf);
    stretches_ = !std::ranges::all_of(joints, keepsAngles);
  }

  Bounds run(std::size_t first, std::size_t end) const {
    for (std::size_t target = 0; target < std::min(weights_.size(), rest_.targets.size()); ++target) {
      if (weights_[target] != 0) morph(rest_.targets[target], weights_[target], first, end);
    }
    if (!joints_.empty()) {
      return skin(first, end, [&](std::size_t vertex) { return blendedJoints(vertex); });
    }
    // Morphed vertices too need their normals made unit, and their box.
    return skin(first, end, [identity = columnsOf({})](std::size_t) { return identity; });
  }

 private:
  void morph(const MorphTarget& target, float weight, std::size_t first, std::size_t end) const {
    const auto add = [&](auto& values, const std::vector<Vec3>& offsets) {
      if (values.empty() || offsets.empty()) return;
      for (std::size_t i = first; i < end; ++i) {
        values[i].x += offsets[i].x * weight;
        values[i].y += offsets[i].y * weight;
        values[i].z += offsets[i].z * weight;
      }
    };
    add(posed_.positions, target.positions);
    add(posed_.normals, target.normals);
    add(posed_.tangents, target.tangents);
  }

  JointColumns blendedJoints(std::size_t vertex) const {
    const std::array<std::uint16_t, 4>& named = rest_.joints[vertex];
    const Vec4& share = rest_.weights[vertex];
    const JointColumns two = joints_[named[0]] * share.x + joints_[named[1]] * share.y;
    if (share.z == 0 && share.w == 0) return two;
    return two + joints_[named[2]] * share.z + joints_[named[3]] * share.w;
  }

  template <class MatrixOf>
  Bounds skin(std::size_t first, std::size_t end, const MatrixOf& matrixOf) const {
    const std::span positions(posed_.positions);
    const std::span normals(posed_.normals);
    const std::span tangents(posed_.tangents);
    Float4 low = splat(kInfinity);
    Float4 high = splat(-kInfinity);
    for (std::size_t i = first; i < end; ++i) {
      const JointColumns matrix = matrixOf(i);
      const Float4 position = matrix.direction(positions[i]) + matrix.position;
      positions[i] = toVec3(position);
      low = least(low, position);
      high = greatest(high, position);
      if (!normals.empty()) {
        normals[i] =
            unitOrUp(stretches_ ? stretchedNormal(matrix, normals[i]) : matrix.direction(normals[i]));
      }
      if (!tangents.empty()) tangents[i] = Vec4(unitOrUp(matrix.direction(Vec3(tangents[i]))), tangents[i].w);
    }
    return {toVec3(low), toVec3(high)};
  }

  const Geometry& rest_;
  std::span<const float> weights_;
  Geometry& posed_;
  std::vector<JointColumns> joints_;
  bool stretches_ = false;
};

std::shared_ptr<Geometry> copyOfPosable(const Geometry& from) {
  auto copy = std::make_shared<Geometry>();
  copy->topology = from.topology;
  copy->positions = from.positions;
  copy->normals = from.normals;
  copy->tangents = from.tangents;
  return copy;
}

std::shared_ptr<const Geometry> deformedGeometry(const std::shared_ptr<const Geometry>& rest,
                                                 std::span<const Affine> joints,
                                                 std::span<const float> weights) {
  const bool morphs = !rest->targets.empty() && std::ranges::any_of(weights, [](float w) { return w != 0; });
  if (!morphs && (joints.empty() || rest->joints.empty())) return rest;
  const std::shared_ptr<Geometry> posed = copyOfPosable(*rest);
  posed->rest = rest;
  const Deformer deformer(*rest, joints, weights, *posed);
  const std::size_t count = rest->positions.size();
  std::vector<Bounds> boxes((count + kVerticesPerJob - 1) / kVerticesPerJob);
  onAllCores(boxes.size(), [&](std::size_t job) {
    boxes[job] = deformer.run(job * kVerticesPerJob, std::min(count, (job + 1) * kVerticesPerJob));
  });
  for (const Bounds& box : boxes) posed->bounds.add(box);
  return posed;
}

}  // namespace

std::shared_ptr<const Mesh> deformed(const Mesh& mesh, std::span<const Affine> joints,
                                     std::span<const float> weights) {
  auto result = std::make_shared<Mesh>(mesh);
  result->weights.assign(weights.begin(), weights.end());
  for (Primitive& primitive : result->primitives) {
    primitive.geometry = deformedGeometry(primitive.geometry, joints, weights);
  }
  seal(*result);
  return result;
}

std::shared_ptr<const Mesh> frozen(const Mesh& posed) {
  auto result = std::make_shared<Mesh>(posed);
  for (Primitive& primitive : result->primitives) {
    const Geometry* rest = primitive.geometry->rest.get();
    if (rest == nullptr) continue;
    const std::shared_ptr<Geometry> whole = copyOfPosable(*primitive.geometry);
    whole->indices = rest->indices;
    whole->uvs = rest->uvs;
    whole->colors = rest->colors;
    seal(*whole);
    primitive.geometry = whole;
  }
  return result;
}

}  // namespace diorama
