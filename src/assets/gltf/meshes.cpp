#include "assets/gltf/meshes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "assets/gltf/compression.hpp"
#include "assets/gltf/material.hpp"
#include "assets/gltf/primitive.hpp"
#include "core/jobs.hpp"

namespace diorama {
namespace {

/// Finds what the meshes need, decodes each such thing once, and then puts the meshes together.
class MeshReader {
 public:
  MeshReader(const GltfFile& file, ContentPool& pool)
      : file_(file), pool_(pool), plans_(file.meshes.size()) {}

  void plan(std::size_t mesh, std::vector<GltfFault>& notes) {
    for (const Json& primitive : file_.meshes[mesh]["primitives"].items()) {
      const Json reference = primitive["material"];
      const std::size_t material = reference ? reference.index(file_.materials.size()) : kDefaultMaterial;
      if (materials_.try_emplace(material).second) planMaterial(materialJson(material), notes);
      plans_[mesh].push_back({planGeometry(primitive, materialJson(material)["normalTexture"]), material});
    }
  }

  void decode(std::vector<std::string>& used, std::vector<GltfFault>& notes) {
    // Images take longest, so they start first.
    std::vector<std::pair<const std::size_t, ImageJob>*> images;
    images.reserve(images_.size());
    for (auto& entry : images_) images.push_back(&entry);
    parallelFor(images.size() + geometries_.size(), [&](std::size_t job) {
      if (job < images.size()) return readImage(file_.images[images[job]->first], images[job]->second);
      GeometryJob& work = geometries_[job - images.size()];
      if (const auto geometry = readGltfGeometry(file_, work.primitive, work.normalMapUvs)) {
        work.result = pool_.share(geometry);
      }
    });
    for (const auto& [index, job] : images_) {
      if (!job.path.empty()) used.push_back(job.path);
      if (job.fault) notes.push_back(*job.fault);
    }
    for (auto& [index, material] : materials_) {
      material = readGltfMaterial(file_, materialJson(index),
                                  [&](std::size_t image) { return images_[image].result; });
    }
  }

  std::shared_ptr<const Mesh> assemble(std::size_t index) const {
    const Json& json = file_.meshes[index];
    Mesh mesh;
    for (const PrimitivePlan& plan : plans_[index]) {
      const GeometryJob& job = geometries_[plan.geometry];
      if (!job.result) continue;
      const std::size_t targets = job.result->targets.size();
      if (targets > 0 && !mesh.weights.empty() && targets != mesh.weights.size()) {
        json.refuse("has primitives with different numbers of morph targets");
      }
      if (targets > 0) mesh.weights.resize(targets);
      mesh.primitives.push_back({job.result, materials_.at(plan.material)});
    }
    if (mesh.primitives.empty()) return nullptr;
    mesh.name = json["name"].string("");
    if (!mesh.weights.empty()) json["weights"].numbers(mesh.weights);
    seal(mesh);
    return std::make_shared<const Mesh>(std::move(mesh));
  }

 private:
  static constexpr std::size_t kDefaultMaterial = ~std::size_t{0};

  struct ImageJob {
    std::string path;
    std::shared_ptr<const Image> result;
    std::optional<GltfFault> fault;
  };
  struct GeometryJob {
    Json primitive;
    std::optional<int> normalMapUvs;
    std::shared_ptr<const Geometry> result;
  };
  struct PrimitivePlan {
    std::size_t geometry;
    std::size_t material;
  };

  Json materialJson(std::size_t index) const {
    return index == kDefaultMaterial ? Json() : file_.materials[index];
  }

  void planMaterial(const Json& json, std::vector<GltfFault>& notes) {
    readGltfMaterial(file_, json, [&](std::size_t image) { return images_[image].result; });
    const Json pbr = json["pbrMetallicRoughness"];
    for (const Json& slot : {pbr["baseColorTexture"], pbr["metallicRoughnessTexture"], json["normalTexture"],
                             json["occlusionTexture"], json["emissiveTexture"]}) {
      if (uvSetOf(slot) < 2) continue;
      notes.push_back(
          {slot, "is left out, because only UV sets 0 and 1 are read", "unsupported", Severity::Warning});
    }
  }

  /// Primitives that differ only in their material are one job.
  std::size_t planGeometry(const Json& primitive, const Json& normalMap) {
    std::optional<int> uvSet;
    if (normalMap && uvSetOf(normalMap) < 2) uvSet = static_cast<int>(uvSetOf(normalMap));
    std::string key = std::to_string(uvSet.value_or(-1));
    for (const Json& part : {primitive["attributes"], primitive["indices"], primitive["mode"],
                             primitive["targets"], primitive["extensions"][kDracoExtension]}) {
      key.append(";").append(part.text());
    }
    const auto [known, added] = geometryByKey_.try_emplace(std::move(key), geometries_.size());
    if (added) geometries_.push_back({primitive, uvSet});
    return known->second;
  }

  void readImage(const Json& json, ImageJob& job) const try {
    std::string fetched;
    if (json["uri"]) {
      job.path = pathOfUri(json["uri"], file_.path);
      fetched = file_.fetch(json["uri"]);
    }
    auto image = pool_.image(json["uri"] ? fetched : json["bufferView"].in(file_.views).bytes);
    if (image && !(*image)->rgba.empty()) {
      job.result = std::move(*image);
    } else {
      const std::string name = job.path.empty() ? "" : fmt::format("(\"{}\") ", job.path);
      job.fault = {json,
                   fmt::format("{}is left out: {}", name,
                               image ? "a texture cannot be HDR" : image.error().first().message),
                   image ? "bad-asset" : image.error().first().code};
    }
  } catch (const GltfFault& fault) {
    job.fault = fault;
  }

  const GltfFile& file_;
  ContentPool& pool_;
  std::vector<std::vector<PrimitivePlan>> plans_;
  std::map<std::size_t, Material> materials_;
  std::map<std::size_t, ImageJob> images_;
  std::vector<GeometryJob> geometries_;
  std::unordered_map<std::string, std::size_t> geometryByKey_;
};

}  // namespace

std::vector<std::shared_ptr<const Mesh>> readGltfMeshes(const GltfFile& file, const std::vector<bool>& wanted,
                                                        ContentPool& pool, std::vector<std::string>& used,
                                                        std::vector<GltfFault>& notes) {
  MeshReader reader(file, pool);
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (wanted[index]) reader.plan(index, notes);
  }
  reader.decode(used, notes);
  std::vector<std::shared_ptr<const Mesh>> meshes(wanted.size());
  for (std::size_t index = 0; index < meshes.size(); ++index) meshes[index] = reader.assemble(index);
  return meshes;
}

}  // namespace diorama
