#pragma once

#include <diorama/mesh.hpp>
#include <map>
#include <memory>
#include <optional>
#include <span>

#include "project/export/glb_builder.hpp"

namespace diorama {

/// Writes each material, texture and image once.
class MaterialWriter {
 public:
  explicit MaterialWriter(GlbBuilder& glb) : glb_(glb) {}

  /// Returns the material's index. A map with no 8-bit pixels is left out. `animated` are the indices in
  /// `materialFactors()` of those that a clip changes, which are written even if they have their defaults.
  std::size_t write(Material material, std::span<const std::size_t> animated = {});

 private:
  /// A reference to the texture; null if it cannot be written.
  Value textureJson(const Texture& texture);
  /// glTF's roughness map for a material that has a map of glossiness.
  std::shared_ptr<const Image> roughnessOf(const std::shared_ptr<const Image>& glossiness, float factor);
  std::optional<std::size_t> image(const std::shared_ptr<const Image>& image);

  GlbBuilder& glb_;
  std::map<std::pair<std::shared_ptr<const Image>, float>, std::shared_ptr<const Image>> roughnessMaps_;
  std::map<std::shared_ptr<const Image>, std::optional<std::size_t>> images_;
};

}  // namespace diorama
