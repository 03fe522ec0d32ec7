#include "assets/gltf/meshes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "assets/gltf/compression.hpp"
#include "assets/gltf/material.hpp"
#include "assets/gltf/primitive.hpp"
#include "assets/material_table.hpp"
#include "core/jobs.hpp"

namespace diorama {
namespace {

/// Finds what the meshes need, decodes each such thing once, and then puts the meshes together.
class MeshReader {
 public:
  MeshReader(const GltfFile& file, std::size_t variants, ContentPool& pool, GltfNotes& notes)
      : file_(file), variants_(variants), pool_(pool), notes_(notes), plans_(file.meshes.size()) {}

  void plan(std::size_t mesh) {
    for (const Json& primitive : file_.meshes[mesh]["primitives"].items()) {
      PrimitivePlan& plan = plans_[mesh].emplace_back();
      notes_.attempt("the default material is drawn", [&] {
        if (primitive["material"]) plan.material = primitive["material"].index(file_.materials.size());
      });
      notes_.attempt("the primitive keeps its own material", [&] { planVariants(primitive, plan); });
      UvPlan uvs;
      planMaterial(plan.material, uvs);
      for (const auto& [variant, material] : plan.inVariant) planMaterial(material, uvs);
      plan.geometry = planGeometry(primitive, uvs);
    }
  }

  void decode(std::vector<std::string>& used) {
    // Images take longest, so they start first.
    std::vector<std::pair<const std::size_t, ImageJob>*> images;
    images.reserve(images_.size());
    for (auto& entry : images_) images.push_back(&entry);
    parallelFor(images.size() + geometries_.size(), [&](std::size_t job) {
      if (job < images.size()) return readImage(file_.images[images[job]->first], images[job]->second);
      GeometryJob& work = geometries_[job - images.size()];
      if (const auto geometry = readGltfGeometry(file_, work.primitive, work.uvs)) {
        work.result = pool_.share(geometry);
      }
    });
    for (const auto& [index, job] : images_) {
      if (!job.path.empty()) used.push_back(job.path);
      notes_.faults.insert(notes_.faults.end(), job.notes.faults.begin(), job.notes.faults.end());
    }
    GltfNotes repeated;
    for (auto& [index, material] : materials_) {
      material = readGltfMaterial(
          file_, materialJson(index), [&](std::size_t image) { return images_[image].result; }, repeated);
      material.inFile.index = index == kDefaultMaterial ? -1 : static_cast<int>(index);
    }
  }

  GltfMesh assemble(std::size_t index) const {
    const Json& json = file_.meshes[index];
    Mesh mesh;
    std::vector<const PrimitivePlan*> drawn;
    for (const PrimitivePlan& plan : plans_[index]) {
      const GeometryJob& job = geometries_[plan.geometry];
      if (!job.result) continue;
      const std::size_t targets = job.result->targets.size();
      if (targets > 0 && !mesh.weights.empty() && targets != mesh.weights.size()) {
        json.refuse("has primitives with different numbers of morph targets");
      }
      if (targets > 0) mesh.weights.resize(targets);
      mesh.primitives.push_back({job.result, materialFor(plan.material, job.uvs)});
      drawn.push_back(&plan);
    }
    if (mesh.primitives.empty()) return {};
    mesh.name = notes_.nameOf(json);
    if (!mesh.weights.empty())
      notes_.attempt("they are zero", [&] { json["weights"].numbers(mesh.weights); });
    seal(mesh);
    GltfMesh result{std::make_shared<const Mesh>(std::move(mesh))};
    if (std::ranges::all_of(drawn, [](const PrimitivePlan* plan) { return plan->inVariant.empty(); }))
      return result;
    file_.spend(json, variants_ * (sizeof(Mesh) + drawn.size() * sizeof(Primitive)));
    for (std::size_t variant = 0; variant < variants_; ++variant) {
      auto other = std::make_shared<Mesh>(*result.plain);
      for (std::size_t i = 0; i < drawn.size(); ++i) {
        if (const auto found = drawn[i]->inVariant.find(variant); found != drawn[i]->inVariant.end())
          other->primitives[i].material = materialFor(found->second, geometries_[drawn[i]->geometry].uvs);
      }
      result.variants.push_back(std::move(other));
    }
    return result;
  }

 private:
  static constexpr std::size_t kDefaultMaterial = ~std::size_t{0};

  struct ImageJob {
    std::string path;
    std::shared_ptr<const Image> result;
    GltfNotes notes;
  };
  struct GeometryJob {
    Json primitive;
    UvPlan uvs;
    std::shared_ptr<const Geometry> result;
  };
  struct PrimitivePlan {
    std::size_t geometry = 0;
    std::size_t material = kDefaultMaterial;
    /// The material in each variant that gives it another.
    std::map<std::size_t, std::size_t> inVariant;
  };

  Json materialJson(std::size_t index) const {
    return index == kDefaultMaterial ? Json() : file_.materials[index];
  }

  void planVariants(const Json& primitive, PrimitivePlan& plan) const {
    for (const Json& mapping : primitive.at("extensions/KHR_materials_variants/mappings").items()) {
      const std::size_t material = mapping["material"].index(file_.materials.size());
      for (const Json& variant : mapping["variants"].items())
        plan.inVariant.emplace(variant.index(variants_), material);
    }
  }

  /// The set in a Geometry that holds this set of the file; kUvSets if none does.
  static std::uint8_t placeOfSet(std::uint8_t set, const UvPlan& uvs) {
    if (set < 2) return set;
    const auto found = std::ranges::find(uvs.moreSets, set);
    return found == uvs.moreSets.end() ? kUvSets : 2 + (found - uvs.moreSets.begin());
  }

  /// Notes the images and the texture coordinates that a material needs.
  void planMaterial(std::size_t index, UvPlan& uvs) {
    static const auto kNotYetRead = std::make_shared<const Image>();
    const auto [entry, isNew] = materials_.try_emplace(index);
    const auto want = [&](std::size_t image) {
      images_.try_emplace(image);
      return kNotYetRead;
    };
    if (isNew) entry->second = readGltfMaterial(file_, materialJson(index), want, notes_);
    for (const MaterialMap& map : kMaterialMaps) {
      const Texture& texture = entry->second.*map.member;
      if (!texture.image) continue;
      if (placeOfSet(texture.uvSet, uvs) == kUvSets && 2 + uvs.moreSets.size() < kUvSets)
        uvs.moreSets.push_back(texture.uvSet);
      const std::uint8_t place = placeOfSet(texture.uvSet, uvs);
      if (place == kUvSets) {
        notes_.ignored.emplace("the maps that need a third UV set above TEXCOORD_1 in one primitive");
      } else if (map.member == &Material::normalMap && !uvs.normalMapSet) {
        uvs.normalMapSet = place;
      }
    }
  }

  Material materialFor(std::size_t index, const UvPlan& uvs) const {
    Material material = materials_.at(index);
    for (const MaterialMap& map : kMaterialMaps) {
      Texture& texture = material.*map.member;
      texture.uvSet = placeOfSet(texture.uvSet, uvs);
      if (texture.uvSet == kUvSets) texture = {};
    }
    return material;
  }

  /// Primitives that differ only in their material are one job.
  std::size_t planGeometry(const Json& primitive, const UvPlan& uvs) {
    std::string key = fmt::format("{} {}", uvs.normalMapSet.value_or(-1), fmt::join(uvs.moreSets, " "));
    for (const Json& part : {primitive["attributes"], primitive["indices"], primitive["mode"],
                             primitive["targets"], primitive["extensions"][kDracoExtension]}) {
      key.append(";").append(part.text());
    }
    const auto [known, added] = geometryByKey_.try_emplace(std::move(key), geometries_.size());
    if (added) geometries_.push_back({primitive, uvs});
    return known->second;
  }

  /// A fault in the image's own file is an error of that file, which the model outlasts.
  void readImage(const Json& json, ImageJob& job) const try {
    std::string fetched;
    std::string_view bytes;
    const bool isNamed = job.notes.attempt("the model is drawn without that image", [&] {
      if (!json["uri"]) bytes = file_.view(json["bufferView"]).bytes;
      (void)json["uri"].string("");
    });
    if (!isNamed) return;
    if (json["uri"]) {
      job.path = pathOfUri(json["uri"], file_.path);
      bytes = fetched = file_.fetch(json["uri"]);
    }
    auto image = pool_.image(bytes);
    if (image && !(*image)->rgba.empty()) {
      job.result = std::move(*image);
      return;
    }
    const std::string name = job.path.empty() ? "" : fmt::format("(\"{}\") ", job.path);
    job.notes.faults.push_back(
        {json,
         fmt::format("{}is left out: {}", name,
                     image ? "a texture cannot be HDR" : image.error().first().message),
         image ? "bad-asset" : image.error().first().code});
  } catch (const GltfFault& fault) {
    job.notes.faults.push_back(fault);
  }

  const GltfFile& file_;
  std::size_t variants_;
  ContentPool& pool_;
  GltfNotes& notes_;
  std::vector<std::vector<PrimitivePlan>> plans_;
  std::map<std::size_t, Material> materials_;
  std::map<std::size_t, ImageJob> images_;
  std::vector<GeometryJob> geometries_;
  std::unordered_map<std::string, std::size_t> geometryByKey_;
};

}  // namespace

std::vector<GltfMesh> readGltfMeshes(const GltfFile& file, const std::vector<bool>& wanted,
                                     std::size_t variants, ContentPool& pool, std::vector<std::string>& used,
                                     GltfNotes& notes) {
  MeshReader reader(file, variants, pool, notes);
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (wanted[index]) reader.plan(index);
  }
  reader.decode(used);
  std::vector<GltfMesh> meshes(wanted.size());
  for (std::size_t index = 0; index < meshes.size(); ++index) meshes[index] = reader.assemble(index);
  return meshes;
}

}  // namespace diorama
