/// Phong materials, and the physical values that some files add, as glTF's metal-roughness.
#pragma once

#include <map>
#include <tuple>

#include "assimp/images.hpp"

namespace diorama::model_import {

class Materials {
 public:
  explicit Materials(Job& job) : job_(job), images_(job) {}

  /// The index in the .glb of the mesh's material. It has only the maps for which the mesh has texture
  /// coordinates.
  std::size_t write(const aiMesh& mesh, bool hasColors);

 private:
  Job& job_;
  Images images_;
  std::map<std::tuple<unsigned, unsigned, bool>, std::size_t> written_;
};

}  // namespace diorama::model_import
