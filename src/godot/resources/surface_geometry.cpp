// A surface holds its vertices as the GPU reads them: one buffer with positions, normals and tangents, and
// one with colours and texture coordinates. The bits of `format` say which are there, and how they are
// packed.
#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <numbers>
#include <numeric>

#include "godot/read/bytes.hpp"
#include "godot/resources/geometry.hpp"

namespace diorama::godot {
namespace {

enum FormatBit : std::uint8_t {
  kNormalBit = 1,
  kTangentBit = 2,
  kColorBit = 3,
  kUvBit = 4,
  kFlatBit = 25,
  kCompressedBit = 29,
  /// From Godot 4.2, all positions come before the first normal.
  kSplitBit = 35
};

[[noreturn]] void refuseSurface() {
  throw Unreadable{"the arrays of a surface of this mesh do not fit its format"};
}

float unitAt(std::string_view bytes, std::size_t offset) {
  return numberAt<std::uint16_t>(bytes, offset) / 65535.F;
}

/// A direction that is stored as a point on an unfolded octahedron.
Vec3 directionAt(std::string_view bytes, std::size_t offset) {
  const Vec2 folded = Vec2(unitAt(bytes, offset), unitAt(bytes, offset + 2)) * 2.F - 1.F;
  Vec3 direction(folded, 1 - std::abs(folded.x) - std::abs(folded.y));
  const float below = std::max(-direction.z, 0.F);
  direction.x += direction.x >= 0 ? -below : below;
  direction.y += direction.y >= 0 ? -below : below;
  return glm::normalize(direction);
}

class SurfaceReader {
 public:
  explicit SurfaceReader(const Variant& surface)
      : surface_(surface),
        format_(static_cast<std::uint64_t>(std::max(surface["format"].asNumber(), 0.0))),
        count_(surface["vertex_count"].asInteger(0)) {}

  void readVertices(Geometry& geometry) const {
    const std::string_view bytes = surface_["vertex_data"].text;
    const bool isCompressed = has(kCompressedBit);
    const std::size_t positionSize = isCompressed || has(kFlatBit) ? 8 : 12;
    const std::size_t normalSize = (has(kNormalBit) ? 4 : 0) + (has(kTangentBit) && !isCompressed ? 4 : 0);
    if (count_ == 0 || bytes.size() < count_ * (positionSize + normalSize)) refuseSurface();
    const bool isSplit = has(kSplitBit);
    const std::vector<double>& box = surface_["aabb"].numbers;
    if (isCompressed && box.size() != 6) refuseSurface();

    for (std::size_t index = 0; index < count_; ++index) {
      const std::size_t at = index * (isSplit ? positionSize : positionSize + normalSize);
      Point position(0);
      for (int axis = 0; axis < (isCompressed || !has(kFlatBit) ? 3 : 2); ++axis) {
        position[axis] = isCompressed ? box[axis] + unitAt(bytes, at + 2 * axis) * box[3 + axis]
                                      : numberAt<float>(bytes, at + 4 * axis);
        if (!isUsable(position[axis])) throw Unreadable{"a position in this mesh is not a finite number"};
      }
      geometry.positions.emplace_back(position);
      if (!has(kNormalBit)) continue;
      Vec3 normal =
          directionAt(bytes, isSplit ? count_ * positionSize + index * normalSize : at + positionSize);
      if (isCompressed) {
        // The direction is the axis of the tangent frame's turn, whose angle is the position's fourth number.
        const float angle = std::abs(unitAt(bytes, at + 6) * 2 - 1) * std::numbers::pi_v<float>;
        normal = glm::angleAxis(-angle, normal) * Vec3(0, 0, 1);
      }
      geometry.normals.push_back(normal);
    }
  }

  void readAttributes(Geometry& geometry, bool withColors) const {
    const std::string_view bytes = surface_["attribute_data"].text;
    const std::size_t stride = bytes.size() / count_;
    const std::size_t uvOffset = has(kColorBit) ? 4 : 0;
    const bool isCompressed = has(kCompressedBit);
    if (stride < uvOffset + (has(kUvBit) ? (isCompressed ? 4 : 8) : 0)) refuseSurface();
    const Vec2 uvRange = surface_["uv_scale"].asVector({});

    for (std::size_t at = 0; at < count_ * stride; at += stride) {
      if (has(kColorBit) && withColors)
        geometry.colors.push_back(Vec4(numberAt<glm::u8vec4>(bytes, at)) / 255.F);
      if (!has(kUvBit)) continue;
      Vec2 uv = isCompressed ? Vec2(unitAt(bytes, at + uvOffset), unitAt(bytes, at + uvOffset + 2))
                             : numberAt<Vec2>(bytes, at + uvOffset);
      if (isCompressed && uvRange != Vec2(0)) uv = (uv - 0.5F) * uvRange;
      geometry.uvs[0].push_back(isUsable(uv.x) && isUsable(uv.y) ? uv : Vec2(0));
    }
  }

  std::vector<std::uint32_t> indices() const {
    const std::string_view bytes = surface_["index_data"].text;
    const std::size_t listed = surface_["index_count"].asInteger(0);
    std::vector<std::uint32_t> indices;
    if (listed == 0) {
      indices.resize(count_);
      std::iota(indices.begin(), indices.end(), 0);
    } else if (bytes.size() != 2 * listed && bytes.size() != 4 * listed) {
      refuseSurface();
    }
    for (std::size_t index = 0; index < listed; ++index) {
      indices.push_back(bytes.size() == 2 * listed ? numberAt<std::uint16_t>(bytes, 2 * index)
                                                   : numberAt<std::uint32_t>(bytes, 4 * index));
      if (indices.back() >= count_) throw Unreadable{"an index of this mesh is past its last vertex"};
    }
    return indices;
  }

 private:
  bool has(FormatBit bit) const { return (format_ >> bit & 1U) != 0; }

  const Variant& surface_;
  std::uint64_t format_;
  std::size_t count_;
};

}  // namespace

void addMissingNormals(Geometry& geometry) {
  if (geometry.topology != Topology::Triangles || !geometry.normals.empty()) return;
  std::vector<Point> sums(geometry.positions.size(), Point(0));
  for (std::size_t first = 0; first < geometry.indices.size(); first += 3) {
    const auto corner = [&](std::size_t offset) {
      return Point(geometry.positions[geometry.indices[first + offset]]);
    };
    const Point face = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
    for (std::size_t offset = 0; offset < 3; ++offset) sums[geometry.indices[first + offset]] += face;
  }
  for (const Point& sum : sums)
    geometry.normals.emplace_back(glm::length(sum) > 1e-30 ? glm::normalize(sum) : Point(0, 1, 0));
}

std::shared_ptr<Geometry> surfaceGeometry(const Variant& surface, bool withColors) {
  enum Kind : std::uint8_t { Points, Lines, LineStrip, Triangles, TriangleStrip };
  const SurfaceReader reader(surface);
  auto geometry = std::make_shared<Geometry>();
  reader.readVertices(*geometry);
  reader.readAttributes(*geometry, withColors);

  const std::vector<std::uint32_t> indices = reader.indices();
  const int kind = surface["primitive"].asInteger(Triangles, Points, TriangleStrip);
  geometry->topology = kind == Points     ? Topology::Points
                       : kind < Triangles ? Topology::Lines
                                          : Topology::Triangles;
  const std::size_t corners = static_cast<std::size_t>(geometry->topology) + 1;
  const std::size_t step = kind == LineStrip || kind == TriangleStrip ? 1 : corners;
  for (std::size_t first = 0; first + corners <= indices.size(); first += step) {
    geometry->indices.insert(geometry->indices.end(), &indices[first], &indices[first] + corners);
    if (kind == Triangles || (kind == TriangleStrip && first % 2 == 0))
      std::swap(geometry->indices.rbegin()[0], geometry->indices.rbegin()[1]);
  }
  if (geometry->indices.empty()) refuseSurface();
  addMissingNormals(*geometry);
  return geometry;
}

}  // namespace diorama::godot
