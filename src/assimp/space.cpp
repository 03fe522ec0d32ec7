#include "assimp/space.hpp"

#include <array>
#include <cmath>
#include <glm/gtc/matrix_transform.hpp>

namespace diorama::model_import {
namespace {

/// assimp's versions differ in the types that they give these.
double fbxSetting(const aiScene& scene, const std::string& key, double fallback) {
  if (scene.mMetaData == nullptr) return fallback;
  if (std::int32_t whole = 0; scene.mMetaData->Get(key, whole)) return whole;
  if (float single = 0; scene.mMetaData->Get(key, single)) return single;
  double number = 0;
  return scene.mMetaData->Get(key, number) ? number : fallback;
}

glm::dmat3 fbxAxes(const aiScene& scene) {
  const std::array<std::string, 3> names{"CoordAxis", "UpAxis", "FrontAxis"};
  glm::dmat3 turn(0);
  for (int axis = 0; axis < 3; ++axis) {
    const double own = fbxSetting(scene, names[axis], axis);
    if (own >= 0 && own <= 2)
      turn[static_cast<int>(own)][axis] = fbxSetting(scene, names[axis] + "Sign", 1) < 0 ? -1 : 1;
  }
  return turn;
}

}  // namespace

glm::dmat4 toGlm(const aiMatrix4x4& matrix) {
  glm::dmat4 converted(1);
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) converted[column][row] = matrix[row][column];
  }
  return converted;
}

Pose Pose::of(const glm::dmat4& matrix) {
  glm::dmat3 axes(matrix);
  Pose pose{.position = matrix[3],
            .scale = {glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2])}};
  if (glm::determinant(axes) < 0) {
    // Mirroring the axis that points most backwards leaves the least to turn.
    int mirrored = 0;
    for (const int axis : {1, 2}) {
      if (axes[axis][axis] / pose.scale[axis] < axes[mirrored][mirrored] / pose.scale[mirrored])
        mirrored = axis;
    }
    pose.scale[mirrored] *= -1;
  }
  if (pose.scale.x * pose.scale.y * pose.scale.z == 0) return pose;
  for (int axis = 0; axis < 3; ++axis) axes[axis] /= pose.scale[axis];
  pose.rotation = glm::normalize(glm::quat_cast(axes));
  return pose;
}

glm::dmat4 Pose::matrix() const {
  return glm::scale(glm::translate(glm::dmat4(1), position) * glm::mat4_cast(rotation), scale);
}

Space::Space(const aiScene& scene, Format format) {
  if (format == Format::Fbx) {
    turn_ = fbxAxes(scene);
    metres_ = fbxSetting(scene, "UnitScaleFactor", 1) / 100;
  } else if (format == Format::Collada) {
    // assimp states Collada's unit and up axis as the root's transform.
    const glm::dmat3 root(toGlm(scene.mRootNode->mTransformation));
    metres_ = glm::length(root[0]);
    for (int axis = 0; axis < 3; ++axis) turn_[axis] = glm::round(root[axis] / metres_);
  }
  if (std::abs(glm::determinant(turn_)) != 1) turn_ = glm::dmat3(1);
  if (!std::isnormal(metres_) || metres_ < 0) metres_ = 1;
}

glm::dmat4 Space::convert(const glm::dmat4& transform) const {
  glm::dmat4 converted(turn_ * glm::dmat3(transform) * glm::transpose(turn_));
  converted[3] = points() * transform[3];
  return converted;
}

Pose Space::convert(const Pose& pose) const {
  const glm::dvec3 axis =
      glm::determinant(turn_) * (turn_ * glm::dvec3(pose.rotation.x, pose.rotation.y, pose.rotation.z));
  return {turn_ * pose.position * metres_, glm::dquat(pose.rotation.w, axis),
          glm::matrixCompMult(turn_, turn_) * pose.scale};
}

}  // namespace diorama::model_import
