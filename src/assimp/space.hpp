/// From a file's axes and unit to Y up and metres.
#pragma once

#include <assimp/scene.h>

#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>

#include "assimp/source_file.hpp"

namespace diorama::model_import {

glm::dmat4 toGlm(const aiMatrix4x4& matrix);
inline glm::dvec3 toGlm(const aiVector3D& vector) { return {vector.x, vector.y, vector.z}; }

/// A matrix as T·R·S.
struct Pose {
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  glm::dvec3 scale{1};

  /// Drops any shear.
  static Pose of(const glm::dmat4& matrix);
  glm::dmat4 matrix() const;
};

/// The change applies to every node's own space, so that no node needs a turn or a scale to make up for it.
class Space {
 public:
  Space(const aiScene& scene, Format format);

  /// Takes a point of the file to Diorama's axes and unit.
  glm::dmat4 points() const { return {turn_ * metres_}; }
  /// The same transform, between converted spaces.
  glm::dmat4 convert(const glm::dmat4& transform) const;
  Pose convert(const Pose& pose) const;

 private:
  /// Each axis goes onto an axis. It mirrors if the file is left-handed.
  glm::dmat3 turn_{1};
  double metres_ = 1;
};

}  // namespace diorama::model_import
