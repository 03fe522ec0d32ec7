#include "assets/animation/deform.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "assets/content_pool.hpp"
#include "core/float4.hpp"
#include "core/jobs.hpp"

namespace diorama {
namespace {

constexpr std::size_t kVerticesPerJob = 16'384;

/// An Affine by columns, so that a product with a vector needs no sum across lanes.
struct JointColumns {
  Float4 x;
  Float4 y;
  Float4 z;
  Float4 position;

  void add(const JointColumns& joint, float share) {
    x += joint.x * share;
    y += joint.y * share;
    z += joint.z * share;
    position += joint.position * share;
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
Float4 stretchedNormal(Vec3 x, Vec3 y, Vec3 z, const Vec3& normal) {
  const Vec3 yz = glm::cross(y, z);
  const Vec3 result = yz * normal.x + glm::cross(z, x) * normal.y + glm::cross(x, y) * normal.z;
  return toFloat4(glm::dot(x, yz) < 0 ? -result : result);
}

/// Gives the X, Y and Z of each a length of one, unless they have none. A pass of its own can take four
/// roots at once, and keeps their latency out of the loop that skins.
template <class Vector>
void makeUnit(std::span<Vector> vectors) {
  const auto squared = [](const Vector& v) { return v.x * v.x + v.y * v.y + v.z * v.z; };
  const auto scale = [](Vector& v, float by) {
    v.x *= by;
    v.y *= by;
    v.z *= by;
  };
  constexpr float kLeastSquare = 1e-36F;
  std::size_t i = 0;
  for (; i + 4 <= vectors.size(); i += 4) {
    Vector* four = &vectors[i];
    const Float4 s =
        Float4{squared(four[0]), squared(four[1]), squared(four[2]), squared(four[3])} + kLeastSquare;
    const Float4 by = 1.F / Float4{std::sqrt(s[0]), std::sqrt(s[1]), std::sqrt(s[2]), std::sqrt(s[3])};
    scale(four[0], by[0]);
    scale(four[1], by[1]);
    scale(four[2], by[2]);
    scale(four[3], by[3]);
  }
  for (; i < vectors.size(); ++i) scale(vectors[i], 1 / std::sqrt(squared(vectors[i]) + kLeastSquare));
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
    const JointColumns& first = joints_[named[0]];
    JointColumns sum{first.x * share.x, first.y * share.x, first.z * share.x, first.position * share.x};
    sum.add(joints_[named[1]], share.y);
    if (share.z + share.w > 0) {
      sum.add(joints_[named[2]], share.z);
      sum.add(joints_[named[3]], share.w);
    }
    return sum;
  }

  template <class MatrixOf>
  Bounds skin(std::size_t first, std::size_t end, const MatrixOf& matrixOf) const {
    const std::span positions(posed_.positions);
    const std::span normals(posed_.normals);
    const std::span tangents(posed_.tangents);
    Float4 low = splat(kInfinity);
    Float4 high = splat(-kInfinity);
    for (std::size_t i = first; i < end; ++i) {
      JointColumns matrix = matrixOf(i);
      const Float4 position = matrix.direction(positions[i]) + matrix.position;
      positions[i] = toVec3(position);
      low = least(low, position);
      high = greatest(high, position);
      if (!normals.empty()) {
        normals[i] = toVec3(
            stretches_ ? stretchedNormal(toVec3(matrix.x), toVec3(matrix.y), toVec3(matrix.z), normals[i])
                       : matrix.direction(normals[i]));
      }
      if (!tangents.empty()) tangents[i] = Vec4(toVec3(matrix.direction(Vec3(tangents[i]))), tangents[i].w);
    }
    if (!normals.empty()) makeUnit(normals.subspan(first, end - first));
    if (!tangents.empty()) makeUnit(tangents.subspan(first, end - first));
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
  parallelFor(boxes.size(), [&](std::size_t job) {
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
    whole->moreUvs = rest->moreUvs;
    whole->colors = rest->colors;
    seal(*whole);
    primitive.geometry = whole;
  }
  return result;
}

}  // namespace diorama
