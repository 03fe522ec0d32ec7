/// The one skin that glTF gives all the meshes of a node.
#pragma once

#include <vector>

#include "assimp/job.hpp"

namespace diorama::model_import {

/// A vertex's four heaviest joints, whose weights add up to 1.
struct Influences {
  Vec4 joints{0};
  Vec4 weights{0};
};

class Skin {
 public:
  /// `owner` is the part that draws the meshes. It carries the vertices that no joint does.
  Skin(Job& job, std::size_t owner) : job_(job), owner_(owner) {}

  /// Adds the mesh's joints, and returns an entry for each vertex.
  std::vector<Influences> bind(const aiMesh& mesh);
  /// Returns the skin's index in the .glb.
  std::size_t write();

 private:
  struct Joint {
    std::size_t part = 0;
    Mat4 inverseBind{1};

    bool operator==(const Joint&) const = default;
  };

  float placeOf(std::size_t part, const glm::dmat4& inverseBind);

  Job& job_;
  std::size_t owner_;
  std::vector<Joint> joints_;
};

}  // namespace diorama::model_import
