#include "assimp/meshes.hpp"

#include <array>
#include <glm/gtc/type_ptr.hpp>

namespace diorama::model_import {
namespace {

/// By the number of a face's corners, less one.
constexpr std::array<int, 3> kPrimitiveModes{0, 1, 4};
constexpr std::array<const char*, 3> kFaceKinds{"points", "lines", "triangles"};

/// The indices of the points, of the lines and of the triangles.
std::array<std::vector<std::uint32_t>, 3> indicesByKind(const aiMesh& mesh, const Vertices& vertices,
                                                        Job& job) {
  std::array<std::vector<std::uint32_t>, 3> indices;
  bool dropped = false;
  const auto add = [&](std::span<const unsigned> corners) {
    if (corners.empty() || corners.size() > 3) return;
    if (std::ranges::all_of(corners, [&](unsigned vertex) { return vertices.hasFinitePosition(vertex); })) {
      std::ranges::copy(corners, std::back_inserter(indices[corners.size() - 1]));
    } else {
      dropped = true;
    }
  };
  if (mesh.HasFaces()) {
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) add({face.mIndices, face.mNumIndices});
  } else {
    for (unsigned vertex = 0; vertex < mesh.mNumVertices; ++vertex) add({&vertex, 1});
  }
  if (dropped)
    job.warn("model-flaw", "some positions are not finite numbers; the faces and points there are left out");
  return indices;
}

std::size_t writeAttribute(Glb& glb, const Attribute& attribute, const std::vector<float>& values) {
  if (attribute.name == "JOINTS_0")
    return glb.joints(std::vector<std::uint16_t>(values.begin(), values.end()));
  return glb.floats(values, attribute.width, attribute.name == "POSITION" ? Use::Positions : Use::Attribute);
}

}  // namespace

void Meshes::addPrimitives(const aiMesh& mesh, const Vertices& vertices, bool mirrored,
                           Value::Array& primitives) {
  auto kinds = indicesByKind(mesh, vertices, job_);
  for (std::size_t at = 0; mirrored && at < kinds[2].size(); at += 3)
    std::swap(kinds[2][at + 1], kinds[2][at + 2]);
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    std::vector<std::uint32_t>& indices = kinds[kind];
    if (indices.empty()) continue;
    job_.count(kFaceKinds[kind], indices.size() / (kind + 1));
    const bool arePoints = kind == 0;
    const std::vector<std::uint32_t> used = arePoints ? indices : vertices.weld(indices);
    Value attributes;
    Value::Array targets;
    for (const Attribute& attribute : vertices.attributes()) {
      if (attribute.target) targets.resize(*attribute.target + 1);
      (attribute.target ? targets.back() : attributes)
          .set(attribute.name, writeAttribute(job_.glb, attribute, vertices.column(attribute, used)));
    }
    Value& primitive = primitives.emplace_back(
        Value::Object{{"attributes", std::move(attributes)}, {"mode", kPrimitiveModes[kind]}});
    if (!arePoints) primitive.set("indices", job_.glb.indices(indices));
    if (!targets.empty()) primitive.set("targets", std::move(targets));
    primitive.set("material", materials_.write(mesh, vertices.hasColors()));
  }
}

Drawing Meshes::writeNew(std::size_t part) {
  const Part& owner = job_.hierarchy.parts[part];
  std::vector<const aiMesh*> meshes;
  Value::Array targetNames;
  for (const unsigned number : std::span(owner.node->mMeshes, owner.node->mNumMeshes)) {
    const aiMesh* const mesh = job_.scene.mMeshes[number];
    if (!mesh->HasPositions()) continue;
    meshes.push_back(mesh);
    while (targetNames.size() < mesh->mNumAnimMeshes)
      targetNames.emplace_back(mesh->mAnimMeshes[targetNames.size()]->mName.C_Str());
  }
  // assimp puts a skinned mesh's geometric transform into its joints' matrices.
  const bool isSkinned = std::ranges::any_of(meshes, &aiMesh::HasBones);
  const glm::dmat4 matrix = job_.space.points() * (isSkinned ? glm::dmat4(1) : owner.meshMatrix);
  Skin skin(job_, part);
  Value::Array primitives;
  for (const aiMesh* mesh : meshes) {
    const Vertices vertices(*mesh, job_.file.format, matrix,
                            isSkinned ? skin.bind(*mesh) : std::vector<Influences>(), targetNames.size());
    addPrimitives(*mesh, vertices, glm::determinant(matrix) < 0, primitives);
  }
  if (primitives.empty()) return {};
  Value json = Value::Object{{"name", owner.name}, {"primitives", std::move(primitives)}};
  if (!targetNames.empty()) json.set("extras", Value::Object{{"targetNames", targetNames}});
  job_.count("morph targets", targetNames.size());
  return {job_.glb.add("meshes", std::move(json)), isSkinned ? std::optional(skin.write()) : std::nullopt,
          targetNames.size()};
}

Drawing Meshes::write(std::size_t part) {
  const Part& owner = job_.hierarchy.parts[part];
  const double* const matrix = glm::value_ptr(owner.meshMatrix);
  const auto [entry, isNew] = written_.try_emplace(
      {{owner.node->mMeshes, owner.node->mMeshes + owner.node->mNumMeshes}, {matrix, matrix + 16}});
  if (isNew || entry->second.skin) entry->second = writeNew(part);
  return entry->second;
}

}  // namespace diorama::model_import
