#include "assimp/vertices.hpp"

#include <cmath>
#include <functional>
#include <glm/gtc/color_space.hpp>
#include <glm/gtc/matrix_inverse.hpp>
#include <unordered_map>

namespace diorama::model_import {
namespace {

bool isDirection(const aiVector3D& normal) { return std::isnormal(normal.SquareLength()); }

/// For each vertex its own normal, or its face's where that is zero; empty if the mesh has none to use.
std::vector<glm::dvec3> usableNormals(const aiMesh& mesh, Format format) {
  // An STL's normals are only those of its faces, and often wrong.
  if (!mesh.HasNormals() || format == Format::Stl) return {};
  const std::span stated(mesh.mNormals, mesh.mNumVertices);
  if (std::ranges::none_of(stated, isDirection)) return {};
  std::vector<glm::dvec3> normals;
  for (const aiVector3D& normal : stated)
    normals.push_back(isDirection(normal) ? toGlm(normal) : glm::dvec3(0, 1, 0));
  for (const aiFace& face : std::span(mesh.mFaces, mesh.HasFaces() ? mesh.mNumFaces : 0)) {
    if (face.mNumIndices != 3) continue;
    const auto corner = [&](int index) { return mesh.mVertices[face.mIndices[index]]; };
    for (const unsigned vertex : std::span(face.mIndices, 3)) {
      if (isDirection(stated[vertex])) continue;
      const aiVector3D across = (corner(1) - corner(0)) ^ (corner(2) - corner(0));
      if (isDirection(across)) normals[vertex] = toGlm(across);
    }
  }
  return normals;
}

bool showsColors(const aiMesh& mesh, Format format) {
  if (!mesh.HasVertexColors(0)) return false;
  // Modelling programs export a colour set that was never painted, and hide it themselves.
  const auto isBlack = [](const aiColor4D& color) { return color.r == 0 && color.g == 0 && color.b == 0; };
  return format == Format::Ply ||
         !std::ranges::all_of(std::span(mesh.mColors[0], mesh.mNumVertices), isBlack);
}

/// The value of a channel at its brightest: some OBJ exporters count to 255.
float fullColorOf(const aiMesh& mesh) {
  const auto exceeds = [](const aiColor4D& color) { return std::max({color.r, color.g, color.b}) >= 2; };
  return std::ranges::any_of(std::span(mesh.mColors[0], mesh.mNumVertices), exceeds) ? 255 : 1;
}

}  // namespace

Vertices::Vertices(const aiMesh& mesh, Format format, const glm::dmat4& matrix,
                   std::span<const Influences> influences, std::size_t targets) {
  std::vector<std::function<Vec4(std::size_t)>> readers;
  const auto add = [&](std::string name, std::size_t width, auto reader,
                       std::optional<std::size_t> target = {}) {
    attributes_.push_back({std::move(name), width, stride_, target});
    stride_ += width;
    readers.emplace_back(reader);
  };
  const glm::dmat3 normalMatrix = glm::inverseTranspose(glm::dmat3(matrix));
  const auto point = [&](const aiVector3D& at) { return Vec4(matrix * glm::dvec4(toGlm(at), 1)); };
  const auto direction = [&](const glm::dvec3& normal) {
    return Vec4(glm::normalize(normalMatrix * normal), 0);
  };
  const std::vector<glm::dvec3> normals = usableNormals(mesh, format);

  add("POSITION", 3, [&](std::size_t at) { return point(mesh.mVertices[at]); });
  if (!normals.empty()) add("NORMAL", 3, [&](std::size_t at) { return direction(normals[at]); });
  for (unsigned set = 0; set < mesh.GetNumUVChannels() && mesh.HasTextureCoords(set); ++set) {
    const aiVector3D* const uvs = mesh.mTextureCoords[set];
    add("TEXCOORD_" + std::to_string(set), 2,
        [uvs](std::size_t at) { return Vec4(uvs[at].x, 1 - uvs[at].y, 0, 0); });
  }
  if (showsColors(mesh, format)) {
    add("COLOR_0", 3, [&, full = fullColorOf(mesh)](std::size_t at) {
      const aiColor4D& color = mesh.mColors[0][at];
      return Vec4(glm::convertSRGBToLinear(glm::clamp(Vec3(color.r, color.g, color.b) / full, 0.F, 1.F)), 1);
    });
  }
  if (!influences.empty()) {
    add("JOINTS_0", 4, [&](std::size_t at) { return influences[at].joints; });
    add("WEIGHTS_0", 4, [&](std::size_t at) { return influences[at].weights; });
  }
  for (std::size_t target = 0; target < targets; ++target) {
    const aiAnimMesh* const shape = target < mesh.mNumAnimMeshes ? mesh.mAnimMeshes[target] : nullptr;
    const bool fits = shape != nullptr && shape->HasPositions() && shape->mNumVertices == mesh.mNumVertices;
    const aiVector3D* const moved = fits ? shape->mVertices : mesh.mVertices;
    add(
        "POSITION", 3, [&, moved](std::size_t at) { return point(moved[at]) - point(mesh.mVertices[at]); },
        target);
    if (normals.empty() || !fits || !shape->HasNormals()) continue;
    add(
        "NORMAL", 3,
        [&, shape](std::size_t at) { return direction(toGlm(shape->mNormals[at])) - direction(normals[at]); },
        target);
  }

  rows_.reserve(stride_ * mesh.mNumVertices);
  for (std::size_t vertex = 0; vertex < mesh.mNumVertices; ++vertex) {
    for (std::size_t index = 0; index < readers.size(); ++index) {
      // Adding zero makes -0 and 0 the same bytes. A bad position stays, since it costs its faces.
      const Vec4 value = readers[index](vertex) + 0.F;
      for (int axis = 0; axis < static_cast<int>(attributes_[index].width); ++axis)
        rows_.push_back(index == 0 || std::isfinite(value[axis]) ? value[axis] : 0);
    }
  }
}

bool Vertices::hasColors() const { return std::ranges::count(attributes_, "COLOR_0", &Attribute::name) > 0; }

bool Vertices::hasFinitePosition(std::uint32_t vertex) const {
  return std::ranges::all_of(std::span(&rows_[vertex * stride_], 3),
                             [](float value) { return std::isfinite(value); });
}

std::vector<std::uint32_t> Vertices::weld(std::vector<std::uint32_t>& indices) const {
  std::vector<std::uint32_t> kept;
  std::unordered_map<std::string_view, std::uint32_t> places(rows_.size() / stride_);
  for (std::uint32_t& index : indices) {
    const std::string_view row(reinterpret_cast<const char*>(&rows_[index * stride_]),
                               stride_ * sizeof(float));
    const auto [place, isNew] = places.try_emplace(row, kept.size());
    if (isNew) kept.push_back(index);
    index = place->second;
  }
  return kept;
}

std::vector<float> Vertices::column(const Attribute& attribute,
                                    std::span<const std::uint32_t> vertices) const {
  std::vector<float> values;
  values.reserve(vertices.size() * attribute.width);
  for (const std::uint32_t vertex : vertices)
    std::copy_n(&rows_[vertex * stride_ + attribute.offset], attribute.width, std::back_inserter(values));
  return values;
}

}  // namespace diorama::model_import
