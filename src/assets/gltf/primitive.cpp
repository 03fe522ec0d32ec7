#include "assets/gltf/primitive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "assets/geometry/normals.hpp"
#include "assets/gltf/accessor.hpp"
#include "assets/gltf/compression.hpp"

namespace diorama {
namespace {

enum class GltfMode : std::uint8_t {
  Points,
  Lines,
  LineLoop,
  LineStrip,
  Triangles,
  TriangleStrip,
  TriangleFan
};
using IndexList = std::vector<std::uint32_t>;

/// Separate points, lines or triangles. Indices that complete none are dropped.
IndexList unrolled(IndexList in, GltfMode mode) {
  IndexList out;
  switch (mode) {
    case GltfMode::Points:
      return in;
    case GltfMode::Lines:
    case GltfMode::Triangles:
      in.resize(in.size() - in.size() % (mode == GltfMode::Lines ? 2 : 3));
      return in;
    case GltfMode::LineLoop:
    case GltfMode::LineStrip:
      for (std::size_t i = 1; i < in.size(); ++i) out.insert(out.end(), {in[i - 1], in[i]});
      if (mode == GltfMode::LineLoop && in.size() > 1) out.insert(out.end(), {in.back(), in.front()});
      break;
    case GltfMode::TriangleStrip:
      for (std::size_t i = 0; i + 2 < in.size(); ++i) {
        out.insert(out.end(), {in[i], in[i + 1 + i % 2], in[i + 2 - i % 2]});
      }
      break;
    case GltfMode::TriangleFan:
      for (std::size_t i = 2; i < in.size(); ++i) out.insert(out.end(), {in[i - 1], in[i], in[0]});
      break;
  }
  return out;
}

/// Renumbers the indices to count only the vertices that they use, and returns those, rising. Many primitives
/// may share one large accessor, so the work is in proportion to the indices.
IndexList compactIndices(IndexList& indices) {
  const auto [lowest, highest] = std::ranges::minmax(indices);
  IndexList used;
  if ((highest - lowest) / 8 > indices.size()) {
    used = indices;
    std::ranges::sort(used);
    used.erase(std::unique(used.begin(), used.end()), used.end());
    for (std::uint32_t& index : indices) {
      index = static_cast<std::uint32_t>(std::ranges::lower_bound(used, index) - used.begin());
    }
    return used;
  }
  IndexList slots(std::size_t{highest} - lowest + 1, 0);
  for (const std::uint32_t index : indices) slots[index - lowest] = 1;
  used.reserve(std::min(slots.size(), indices.size()));
  for (std::uint32_t offset = 0; offset < slots.size(); ++offset) {
    if (slots[offset] == 0) continue;
    slots[offset] = static_cast<std::uint32_t>(used.size());
    used.push_back(lowest + offset);
  }
  for (std::uint32_t& index : indices) index = slots[index - lowest];
  return used;
}

/// Puts one more influence among a vertex's four, in place of the lightest if that is lighter.
void addInfluence(std::array<std::uint16_t, 4>& joints, Vec4& weights, float joint, float weight) {
  int lightest = 0;
  for (int slot = 0; slot < 4; ++slot) {
    if (weight > 0 && weights[slot] > 0 && joints[slot] == joint) {
      weights[slot] += weight;
      return;
    }
    if (weights[slot] < weights[lightest]) lightest = slot;
  }
  if (weight <= weights[lightest]) return;
  joints[lightest] = static_cast<std::uint16_t>(joint);
  weights[lightest] = weight;
}

class PrimitiveReader {
 public:
  PrimitiveReader(const GltfFile& file, const Json& json, Geometry& geometry)
      : file_(file), json_(json), geometry_(geometry) {
    if (const Json packed = json["extensions"][kDracoExtension]) draco_.emplace(file, packed);
  }

  /// Reads the primitive's indices. Returns false if there is nothing to draw.
  bool readIndices() {
    vertexCount_ = uncheckedAttribute("POSITION").count;
    const Json modeJson = json_["mode"];
    const auto mode = modeJson && !draco_ ? static_cast<GltfMode>(modeJson.index(7)) : GltfMode::Triangles;
    geometry_.topology = mode == GltfMode::Points     ? Topology::Points
                         : mode < GltfMode::Triangles ? Topology::Lines
                                                      : Topology::Triangles;
    geometry_.indices = unrolled(writtenIndices(), mode);
    if (geometry_.indices.empty()) return false;
    if (const std::uint32_t highest = std::ranges::max(geometry_.indices); highest >= vertexCount_) {
      json_.refuse(fmt::format("uses vertex {}, but has {}", highest, vertexCount_));
    }
    used_ = compactIndices(geometry_.indices);
    if (used_.size() == vertexCount_) used_.clear();
    return true;
  }

  void readVertices(const UvPlan& plan) {
    geometry_.positions = attribute("POSITION")->read<Vec3>(used_);
    // Exporters do write NaNs for the directions and the UVs of degenerate faces, which show nowhere.
    if (const auto normals = attribute("NORMAL")) {
      geometry_.normals = normals->read<Vec3>(used_, NonFinite::Zero);
      if (const auto tangents = attribute("TANGENT"))
        geometry_.tangents = tangents->read<Vec4>(used_, NonFinite::Zero);
    }
    if (const auto uvs = attribute("TEXCOORD_0")) geometry_.uvs[0] = uvs->read<Vec2>(used_, NonFinite::Zero);
    if (const auto uvs = attribute("TEXCOORD_1")) geometry_.uvs[1] = uvs->read<Vec2>(used_, NonFinite::Zero);
    for (std::size_t i = 0; i < plan.moreSets.size(); ++i) {
      if (const auto uvs = attribute(fmt::format("TEXCOORD_{}", plan.moreSets[i])))
        geometry_.moreUvs[i] = uvs->read<Vec2>(used_, NonFinite::Zero);
    }
    if (auto colors = attribute("COLOR_0")) {
      colors->normalized = true;
      geometry_.colors =
          colors->read<Vec4>(used_, NonFinite::Zero, Vec4(0, 0, 0, colors->components == 3), 3);
    }
    readInfluences();
    readTargets();
  }

 private:
  IndexList writtenIndices() const {
    if (draco_) return draco_->triangles();
    if (json_["indices"]) return Accessor::at(file_, json_["indices"]).readIndices();
    file_.spend(json_, vertexCount_ * (sizeof(std::uint32_t) + sizeof(Vec3)));
    IndexList indices(vertexCount_);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
  }

  Accessor uncheckedAttribute(std::string_view name) const {
    Accessor accessor = Accessor::at(file_, json_["attributes"][name]);
    if (draco_) draco_->redirect(name, accessor);
    return accessor;
  }

  Accessor perVertex(const Accessor& accessor) const {
    if (accessor.count != vertexCount_) {
      accessor.json.refuse(fmt::format("has {} elements for {} vertices", accessor.count, vertexCount_));
    }
    return accessor;
  }

  std::optional<Accessor> attribute(std::string_view name) const {
    if (!json_["attributes"][name]) return std::nullopt;
    return perVertex(uncheckedAttribute(name));
  }

  /// Keeps the four heaviest joints of each vertex. An unused slot names joint 0.
  void readInfluences() {
    for (int set = 0;; ++set) {
      auto jointAccessor = attribute(fmt::format("JOINTS_{}", set));
      auto weightAccessor = attribute(fmt::format("WEIGHTS_{}", set));
      if (!jointAccessor || !weightAccessor) break;
      jointAccessor->normalized = false;
      const std::vector<Vec4> joints = jointAccessor->read<Vec4>(used_);
      const std::vector<Vec4> weights = weightAccessor->read<Vec4>(used_);
      geometry_.joints.resize(joints.size());
      geometry_.weights.resize(joints.size(), Vec4(0));
      for (std::size_t vertex = 0; vertex < joints.size(); ++vertex) {
        for (int slot = 0; slot < 4; ++slot) {
          const float joint = joints[vertex][slot];
          if (joint < 0 || joint > 65535) jointAccessor->json.refuse(fmt::format("names joint {}", joint));
          addInfluence(geometry_.joints[vertex], geometry_.weights[vertex], joint, weights[vertex][slot]);
        }
      }
    }
    for (Vec4& weights : geometry_.weights) {
      const float sum = weights.x + weights.y + weights.z + weights.w;
      weights = sum > 0 ? weights / sum : Vec4(1, 0, 0, 0);
    }
  }

  void readTargets() {
    for (const Json& target : json_["targets"].items()) {
      const auto offsets = [&](std::string_view name, bool hasBase, NonFinite nonFinite) {
        return target[name] && hasBase
                   ? perVertex(Accessor::at(file_, target[name])).read<Vec3>(used_, nonFinite)
                   : std::vector<Vec3>();
      };
      geometry_.targets.push_back({offsets("POSITION", true, NonFinite::Refuse),
                                   offsets("NORMAL", !geometry_.normals.empty(), NonFinite::Zero),
                                   offsets("TANGENT", !geometry_.tangents.empty(), NonFinite::Zero)});
    }
  }

  const GltfFile& file_;
  Json json_;
  Geometry& geometry_;
  std::optional<DracoPrimitive> draco_;
  std::size_t vertexCount_ = 0;
  /// Empty when all are used.
  IndexList used_;
};

}  // namespace

std::shared_ptr<Geometry> readGltfGeometry(const GltfFile& file, const Json& primitive, const UvPlan& uvs) {
  if (!primitive["attributes"]["POSITION"]) return nullptr;
  auto geometry = std::make_shared<Geometry>();
  PrimitiveReader reader(file, primitive, *geometry);
  if (!reader.readIndices()) return nullptr;
  reader.readVertices(uvs);

  const bool isSurface = geometry->topology == Topology::Triangles;
  if (isSurface && geometry->normals.empty()) {
    file.spend(primitive, geometry->indices.size() * 2 * sizeof(Vec3) * (1 + geometry->targets.size()));
    addFlatNormals(*geometry);
  } else {
    repairNormals(*geometry);
  }
  if (!repairTangents(*geometry)) {
    geometry->tangents.clear();
    for (MorphTarget& target : geometry->targets) target.tangents.clear();
  }
  if (isSurface && geometry->tangents.empty() && uvs.normalMapSet &&
      !geometry->uvSet(*uvs.normalMapSet).empty()) {
    addTangents(*geometry, *uvs.normalMapSet);
  }
  return geometry;
}

}  // namespace diorama
