#include "assimp/nodes.hpp"

#include <fmt/core.h>

#include <cmath>
#include <glm/gtc/type_ptr.hpp>

#include "assimp/clips.hpp"

namespace diorama::model_import {
namespace {

/// Files hold single-precision numbers, so smaller differences are noise.
constexpr double kNoise = 1e-6;

Value floatList(std::span<const double> numbers) {
  Value list;
  for (const double number : numbers) list.push(static_cast<float>(number) + 0.F);
  return list;
}

bool hasShear(const glm::dmat4& matrix, const Pose& pose) {
  const glm::dmat4 rebuilt = pose.matrix();
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
    return glm::distance(rebuilt[axis], matrix[axis]) > 100 * kNoise * glm::length(matrix[axis]);
  });
}

/// glTF lets no clip move a node that has a `matrix`.
void setTransform(Value& node, const glm::dmat4& matrix, bool isAnimated) {
  const Pose pose = Pose::of(matrix);
  if (!isAnimated && hasShear(matrix, pose)) {
    node.set("matrix", floatList({glm::value_ptr(matrix), 16}));
    return;
  }
  const glm::dquat& turn = pose.rotation;
  if (pose.position != glm::dvec3(0)) node.set("translation", floatList({glm::value_ptr(pose.position), 3}));
  if (std::hypot(turn.x, turn.y, turn.z) > kNoise)
    node.set("rotation", floatList(std::array{turn.x, turn.y, turn.z, turn.w}));
  if (glm::distance(pose.scale, glm::dvec3(1)) > kNoise)
    node.set("scale", floatList({glm::value_ptr(pose.scale), 3}));
}

}  // namespace

void writeNodes(Job& job) {
  const std::vector<Part>& parts = job.hierarchy.parts;
  Meshes meshes(job);
  std::vector<Drawing> drawings;
  drawings.reserve(parts.size());
  for (std::size_t index = 0; index < parts.size(); ++index) drawings.push_back(meshes.write(index));
  const std::set<std::size_t> animated = writeClips(job, drawings);

  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Part& part = parts[index];
    Value node = Value::Object{};
    if (!part.name.empty()) node.set("name", part.name);
    const glm::dmat4 matrix = job.space.convert(part.restMatrix());
    if (std::ranges::all_of(std::span(glm::value_ptr(matrix), 16),
                            [](double value) { return std::isfinite(static_cast<float>(value)); })) {
      setTransform(node, matrix, animated.contains(index));
    } else {
      job.warn("model-flaw",
               fmt::format("the transform of \"{}\" is not finite, so it stays at its parent", part.name));
    }
    if (drawings[index].mesh) node.set("mesh", *drawings[index].mesh);
    if (drawings[index].skin) node.set("skin", *drawings[index].skin);
    if (!part.children.empty())
      node.set("children", Value::Array(part.children.begin(), part.children.end()));
    job.glb.add("nodes", std::move(node));
  }
  const std::vector<std::size_t>& roots = job.hierarchy.roots;
  job.glb.add("scenes", Value::Object{{"nodes", Value::Array(roots.begin(), roots.end())}});
}

}  // namespace diorama::model_import
