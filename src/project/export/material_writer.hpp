#pragma once

#include <diorama/mesh.hpp>
#include <map>
#include <memory>
#include <optional>

#include "project/export/glb_builder.hpp"

namespace diorama {

/// Writes each material, texture and image once.
class MaterialWriter {
 public:
  explicit MaterialWriter(GlbBuilder& glb) : glb_(glb) {}

  /// Returns the material's index. A map with no 8-bit pixels is left out.
  std::size_t write(const Material& material);

 private:
  /// Writes a texture reference into `holder[slot]` and returns it; null if nothing was written.
  Value* setTexture(Value& holder, std::string_view slot, const Texture& texture);
  std::optional<std::size_t> image(const std::shared_ptr<const Image>& image);

  GlbBuilder& glb_;
  std::map<std::shared_ptr<const Image>, std::optional<std::size_t>> images_;
};

}  // namespace diorama
