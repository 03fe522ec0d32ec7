/// The nodes that the artist made, without those that assimp adds.
#pragma once

#include <assimp/scene.h>

#include <glm/mat4x4.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "assimp/source_file.hpp"

namespace diorama::model_import {

struct Part {
  std::string name;
  const aiNode* node = nullptr;
  /// The nodes whose product is its transform, outermost first. assimp makes one for each pivot, offset and
  /// pre-rotation of an FBX node.
  std::vector<const aiNode*> chain;
  /// An FBX node's geometric transform, which moves its meshes but not its children.
  glm::dmat4 meshMatrix{1};
  std::vector<std::size_t> children;

  /// In the file's own axes and unit.
  glm::dmat4 restMatrix() const;
};

struct Hierarchy {
  /// Depth first, as the nodes of the .glb.
  std::vector<Part> parts;
  std::vector<std::size_t> roots;
  /// By assimp's name, of the part's node or of any in its chain.
  std::map<std::string, std::size_t, std::less<>> byName;

  std::optional<std::size_t> find(std::string_view name) const;
};

/// A node that the format gives no name takes the file's.
Hierarchy hierarchyOf(const aiScene& scene, const SourceFile& file);

}  // namespace diorama::model_import
