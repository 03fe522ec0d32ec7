#include "project/export/mesh_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "assets/material_table.hpp"

namespace diorama {
namespace {

std::size_t uvSetsNeededBy(const Material& material) {
  std::size_t sets = 0;
  for (const MaterialMap& map : kMaterialMaps) {
    if (const Texture& texture = material.*map.member; texture.image)
      sets = std::max<std::size_t>(sets, texture.uvSet + 1);
  }
  return sets;
}

}  // namespace

Value MeshWriter::attributes(const Geometry& geometry, bool rigged, std::size_t uvSets) {
  constexpr AccessorUse kUse = AccessorUse::Attribute;
  const Geometry& rest = geometry.unposed();
  Value json = Value::Object{{"POSITION", glb_.floats(geometry.positions, AccessorUse::Positions)}};
  if (!geometry.normals.empty()) json.set("NORMAL", glb_.floats(geometry.normals, kUse));
  if (!geometry.tangents.empty()) json.set("TANGENT", glb_.floats(geometry.tangents, kUse));
  // glTF numbers the sets without gaps.
  for (std::size_t set = uvSets; set < kUvSets; ++set) uvSets = rest.uvSet(set).empty() ? uvSets : set + 1;
  for (std::size_t set = 0; set < uvSets; ++set) {
    std::vector<Vec2> uvs = rest.uvSet(set);
    uvs.resize(geometry.positions.size(), Vec2(0));
    json.set(fmt::format("TEXCOORD_{}", set), glb_.floats(uvs, kUse));
  }
  if (!rest.colors.empty()) {
    std::vector<Vec4> colors = rest.colors;
    for (Vec4& color : colors) color = glm::clamp(color, 0.F, 1.F);
    json.set("COLOR_0", glb_.floats(colors, kUse));
  }
  if (rigged && !rest.joints.empty()) {
    json.set("JOINTS_0", glb_.accessor(GlbBuilder::bytesIn(rest.joints), GltfScalar::Uint16, 4, kUse));
    json.set("WEIGHTS_0", glb_.floats(rest.weights, kUse));
  }
  return json;
}

Value MeshWriter::morphTarget(const Geometry& geometry, std::size_t index) {
  MorphTarget target = index < geometry.targets.size() ? geometry.targets[index] : MorphTarget{};
  // glTF has no empty target.
  target.positions.resize(geometry.positions.size(), Vec3(0));
  Value json = Value::Object{{"POSITION", glb_.floats(target.positions, AccessorUse::Positions)}};
  if (!target.normals.empty()) json.set("NORMAL", glb_.floats(target.normals, AccessorUse::Attribute));
  if (!target.tangents.empty()) json.set("TANGENT", glb_.floats(target.tangents, AccessorUse::Attribute));
  return json;
}

const Value& MeshWriter::primitive(const Geometry& geometry, bool rigged, std::size_t uvSets,
                                   std::size_t targets) {
  Value& json = primitives_[{&geometry, rigged, uvSets, targets}];
  if (!json.isNull()) return json;
  const Geometry& rest = geometry.unposed();
  json.set("attributes", attributes(geometry, rigged, uvSets));
  // The highest value of an index type means a restart, and names no vertex.
  if (geometry.positions.size() <= std::numeric_limits<std::uint16_t>::max()) {
    const std::vector<std::uint16_t> narrow(rest.indices.begin(), rest.indices.end());
    json.set("indices",
             glb_.accessor(GlbBuilder::bytesIn(narrow), GltfScalar::Uint16, 1, AccessorUse::Indices));
  } else {
    json.set("indices",
             glb_.accessor(GlbBuilder::bytesIn(rest.indices), GltfScalar::Uint32, 1, AccessorUse::Indices));
  }
  if (rest.topology != Topology::Triangles) json.set("mode", rest.topology == Topology::Points ? 0 : 1);
  Value::Array morphs;
  for (std::size_t target = 0; target < targets; ++target) morphs.push_back(morphTarget(geometry, target));
  if (targets > 0) json.set("targets", std::move(morphs));
  return json;
}

std::size_t MeshWriter::material(const Look& look, std::size_t primitive, const Model* model) {
  const Material drawn = look.material(primitive);
  std::vector<std::size_t> animated;
  for (std::size_t factor = 0; model != nullptr && factor < materialFactors().size(); ++factor) {
    if (model->animatedFactors.contains({drawn.inFile.index, factor})) animated.push_back(factor);
  }
  return materials_.write(drawn, animated);
}

std::optional<std::size_t> MeshWriter::write(const Look& look, const Mesh* rig, const Model* model) {
  const bool rigged = rig != nullptr;
  const auto [entry, added] = looks_.try_emplace({&look, rigged});
  if (!added) return entry->second;
  const Mesh& mesh = rigged ? *rig : *look.posedMesh();
  std::size_t targets = 0;
  for (const Primitive& each : mesh.primitives) {
    if (rigged) targets = std::max(targets, each.geometry->targets.size());
  }
  Value::Array primitives;
  for (std::size_t index = 0; index < mesh.primitives.size(); ++index) {
    const Geometry& current = *mesh.primitives[index].geometry;
    if (current.unposed().indices.empty()) continue;
    primitives.push_back(primitive(current, rigged, uvSetsNeededBy(look.material(index)), targets));
    primitives.back().set("material", material(look, index, model));
  }
  if (primitives.empty()) return std::nullopt;
  Value json = Value::Object{};
  if (!mesh.name.empty()) json.set("name", mesh.name);
  json.set("primitives", std::move(primitives));
  return entry->second = glb_.share("meshes", json);
}

Value MeshWriter::instancing(std::span<const Affine> instances) {
  std::vector<Vec3> positions;
  std::vector<Vec4> rotations;
  std::vector<Vec3> scales;
  for (const Affine& instance : instances) {
    const Transform parts = decompose(instance);
    positions.push_back(parts.position);
    rotations.emplace_back(parts.rotation.x, parts.rotation.y, parts.rotation.z, parts.rotation.w);
    scales.push_back(parts.scale);
  }
  glb_.useExtension("EXT_mesh_gpu_instancing", true);
  return Value::Object{
      {"attributes", Value::Object{{"TRANSLATION", glb_.floats(positions, AccessorUse::Data)},
                                   {"ROTATION", glb_.floats(rotations, AccessorUse::Data)},
                                   {"SCALE", glb_.floats(scales, AccessorUse::Data)}}}};
}

}  // namespace diorama
