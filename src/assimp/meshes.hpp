/// Writes what each part draws. assimp has a mesh for each material, and those become one mesh's primitives.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "assimp/materials.hpp"
#include "assimp/vertices.hpp"

namespace diorama::model_import {

/// Indices into the .glb's lists.
struct Drawing {
  std::optional<std::size_t> mesh;
  std::optional<std::size_t> skin;
  /// How many morph targets the mesh has.
  std::size_t targets = 0;
};

class Meshes {
 public:
  explicit Meshes(Job& job) : job_(job), materials_(job) {}

  /// Parts with the same meshes and no skin share one.
  Drawing write(std::size_t part);

 private:
  Drawing writeNew(std::size_t part);
  void addPrimitives(const aiMesh& mesh, const Vertices& vertices, bool mirrored, Value::Array& primitives);

  Job& job_;
  Materials materials_;
  /// By assimp's mesh numbers, and the part's mesh matrix.
  std::map<std::pair<std::vector<unsigned>, std::vector<double>>, Drawing> written_;
};

}  // namespace diorama::model_import
