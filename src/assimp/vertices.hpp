/// A mesh's vertices, in glTF's conventions and as rows of floats.
#pragma once

#include <assimp/mesh.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "assimp/skin.hpp"

namespace diorama::model_import {

struct Attribute {
  /// As glTF spells it.
  std::string name;
  std::size_t width = 0;
  /// Where it starts in a row.
  std::size_t offset = 0;
  /// The morph target that it belongs to, if any.
  std::optional<std::size_t> target;
};

class Vertices {
 public:
  /// `matrix` takes the mesh's positions to the part's converted space. `influences` is empty without a skin.
  /// The mesh gets `targets` morph targets, of which those that it lacks move nothing.
  Vertices(const aiMesh& mesh, Format format, const glm::dmat4& matrix,
           std::span<const Influences> influences, std::size_t targets);

  const std::vector<Attribute>& attributes() const { return attributes_; }
  bool hasColors() const;
  bool hasFinitePosition(std::uint32_t vertex) const;

  /// Returns one vertex for each distinct row that the indices use, and makes the indices count those.
  std::vector<std::uint32_t> weld(std::vector<std::uint32_t>& indices) const;
  /// One attribute of these vertices.
  std::vector<float> column(const Attribute& attribute, std::span<const std::uint32_t> vertices) const;

 private:
  std::vector<Attribute> attributes_;
  std::size_t stride_ = 0;
  std::vector<float> rows_;
};

}  // namespace diorama::model_import
