#include "assimp/codecs.hpp"

#include <diorama/import.hpp>
#include <diorama/world.hpp>

#include "assimp/glb.hpp"

namespace diorama::model_import {

Result<SharedImage> decodeImageFile(std::string bytes) {
  // The least model that uses an image: one point, whose accessors are all zeroes.
  constexpr std::string_view kHolder = R"({
    "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"mode": 0, "attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
    "accessors": [{"componentType": 5126, "count": 1, "type": "VEC3"}, {"componentType": 5126, "count": 1, "type": "VEC2"}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    "textures": [{"source": 0}], "images": [{"uri": "image"}]})";
  const auto files = std::make_shared<MemoryFiles>();
  files->write("holder.gltf", std::string(kHolder));
  files->write("image", std::move(bytes));
  return World({.files = files})
      .modelMeshes("holder.gltf")
      .and_then([](const std::vector<ModelMesh>& meshes) -> Result<SharedImage> {
        const SharedImage& image = meshes.at(0).mesh->primitives.at(0).material.colorMap.image;
        if (image && !image->rgba.empty()) return image;
        return fail(
            "bad-asset",
            "the file is damaged, or is not PNG, JPEG, WebP or TGA; put a PNG of the same name beside it");
      });
}

Result<std::string> encodeImageFile(const SharedImage& image) {
  if (!image->encoded.empty()) return image->encoded;
  const auto point = std::make_shared<Geometry>();
  point->topology = Topology::Points;
  point->indices = {0};
  point->positions = {Vec3(0)};
  point->uvs[0] = {Vec2(0)};
  seal(*point);
  Mesh holder{.primitives = {{point, {.colorMap = {.image = image}}}}};
  seal(holder);
  return encodeGlb(std::make_shared<const Mesh>(std::move(holder))).map(Glb::firstImageOf);
}

SharedImage shareImage(Image image) {
  seal(image);
  return std::make_shared<const Image>(std::move(image));
}

}  // namespace diorama::model_import
