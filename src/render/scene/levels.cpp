#include "render/scene/levels.hpp"

#include <meshoptimizer.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>
#include <unordered_map>

#include "core/jobs.hpp"

namespace diorama::render {
namespace {

using IndexList = std::vector<std::uint32_t>;

constexpr std::size_t kFewestIndices = 3 * 8;

/// A triangle's normal, with twice its area as the length.
Vec3 areaVector(const Geometry& geometry, const IndexList& indices, std::size_t first) {
  const Vec3 a = geometry.positions[indices[first]];
  return glm::cross(geometry.positions[indices[first + 1]] - a, geometry.positions[indices[first + 2]] - a);
}

float areaOfTriangles(const Geometry& geometry, const IndexList& indices) {
  double area = 0;
  for (std::size_t first = 0; first < indices.size(); first += 3)
    area += glm::length(areaVector(geometry, indices, first));
  return static_cast<float>(area / 2);
}

/// The geometry's indices, with one vertex standing for all those that are equal in `streams`.
IndexList weldedIndices(const Geometry& geometry, const std::vector<meshopt_Stream>& streams) {
  IndexList welded(geometry.indices.size());
  meshopt_generateShadowIndexBufferMulti(welded.data(), geometry.indices.data(), welded.size(),
                                         geometry.positions.size(), streams.data(), streams.size());
  return welded;
}

template <class T>
void addStream(std::vector<meshopt_Stream>& streams, const std::vector<T>& values) {
  if (!values.empty()) streams.push_back({values.data(), sizeof(T), sizeof(T)});
}

/// An icosahedron whose corners are moved to the vertices that lie farthest in their directions. Collapsing
/// edges shrinks a round shape long before it gets to so few triangles.
IndexList wrapInIcosahedron(const Geometry& geometry, const IndexList& vertices) {
  std::array<Vec3, 12> directions{};
  std::array<std::uint32_t, 12> corners{};
  for (int corner = 0; corner < 12; ++corner) {
    directions[corner][corner % 3] = corner / 3 % 2 == 0 ? 1 : -1;
    directions[corner][(corner + 1) % 3] = std::numbers::phi_v<float> * (corner < 6 ? 1.F : -1.F);
    corners[corner] = std::ranges::max(vertices, {}, [&](std::uint32_t vertex) {
      return glm::dot(geometry.positions[vertex], directions[corner]);
    });
  }
  const auto joined = [&](int a, int b) {
    return glm::dot(directions[a], directions[b]) > 0 && corners[a] != corners[b];
  };
  IndexList indices;
  for (int a = 0; a < 12; ++a) {
    for (int b = a + 1; b < 12; ++b) {
      for (int c = a + 1; c < 12; ++c) {
        const bool outward = glm::dot(directions[a], glm::cross(directions[b], directions[c])) > 0;
        if (outward && joined(a, b) && joined(b, c) && joined(c, a))
          indices.insert(indices.end(), {corners[a], corners[b], corners[c]});
      }
    }
  }
  return indices;
}

class Simplifier {
 public:
  explicit Simplifier(const Geometry& geometry)
      : geometry_(geometry),
        points_(&geometry.positions[0].x),
        extent_(meshopt_simplifyScale(points_, geometry.positions.size(), sizeof(Vec3))),
        area_(areaOfTriangles(geometry, geometry.indices)) {}

  /// Creases stay, and so do the seams of colours and of texture coordinates that are in use.
  void addFaithfulLevels(std::size_t most, bool textured) {
    std::vector<meshopt_Stream> streams;
    addStream(streams, geometry_.positions);
    addStream(streams, geometry_.normals);
    addStream(streams, geometry_.colors);
    if (textured) {
      for (const auto& uvs : geometry_.uvs) addStream(streams, uvs);
      addStream(streams, geometry_.tangents);
    }
    const IndexList whole = weldedIndices(geometry_, streams);
    const double ratio = static_cast<double>(whole.size()) / (kFewestIndices * 3);
    const double step = std::max(2., std::pow(ratio, 1. / static_cast<double>(most)));
    float error = 0;
    while (levels_.indices.size() < most && last().size() > kFewestIndices) {
      const auto target = static_cast<std::size_t>(static_cast<double>(last().size()) / step);
      // Past this error the seams, which cannot move, pull the shape out of true.
      IndexList next = reduced(levels_.indices.empty() ? whole : last(), target, 0.1F, error);
      if (!keep(std::move(next), error)) return;
    }
  }

  /// For when the whole thing covers a few pixels. They ignore seams, so they also reduce flat faces.
  void addOutlineLevels() {
    std::vector<meshopt_Stream> streams;
    addStream(streams, geometry_.positions);
    const IndexList whole = weldedIndices(geometry_, streams);
    const auto add = [&](IndexList indices, float error) {
      // The area that a thing covers is what shows of it at this size.
      const float area = areaOfTriangles(geometry_, indices);
      if (area < area_ * 0.6F || area > area_ * 1.3F) return;
      restoreCreases(indices, whole);
      keep(std::move(indices), error);
    };
    float error = 0;
    IndexList coarse = reduced(whole, std::max(kFewestIndices * 6, last().size() / 6), 0.2F, error);
    add(std::move(coarse), std::max(error, extent_ / 12));
    add(wrapInIcosahedron(geometry_, whole), extent_ / 4);
  }

  Levels take() { return std::move(levels_); }

 private:
  const IndexList& last() const {
    return levels_.indices.empty() ? geometry_.indices : levels_.indices.back();
  }

  /// Adds the error that it makes to `error`. `largestError` is a share of the extent.
  IndexList reduced(const IndexList& from, std::size_t target, float largestError, float& error) const {
    IndexList indices(from.size());
    float share = 0;
    indices.resize(meshopt_simplify(indices.data(), from.data(), from.size(), points_,
                                    geometry_.positions.size(), sizeof(Vec3),
                                    std::min(target / 3 * 3, from.size()), largestError, 0, &share));
    indices.shrink_to_fit();
    error += share * extent_;
    return indices;
  }

  /// Makes it the next level, if it saves enough.
  bool keep(IndexList indices, float error) {
    if (indices.empty() || indices.size() > last().size() * 4 / 5) return false;
    // The measured error is of the shape alone. What is painted on the vertices is lost in proportion to the
    // size of the triangles, even where the surface is flat.
    const float side = std::sqrt(area_ * 3 / static_cast<float>(indices.size()));
    const float paintError = side / (geometry_.colors.empty() ? 24.F : 4.F);
    const std::size_t level = levels_.indices.size();
    levels_.errors[level] = std::max({error, paintError, level == 0 ? 0 : levels_.errors[level - 1]});
    levels_.indices.push_back(std::move(indices));
    return true;
  }

  /// Of the vertices that were welded into each corner, takes the one whose normal suits its triangle best.
  void restoreCreases(IndexList& indices, const IndexList& welded) const {
    if (geometry_.normals.empty()) return;
    std::unordered_map<std::uint32_t, IndexList> alike;
    for (const std::uint32_t vertex : indices) alike.try_emplace(vertex);
    for (std::size_t corner = 0; corner < welded.size(); ++corner) {
      if (const auto found = alike.find(welded[corner]); found != alike.end())
        found->second.push_back(geometry_.indices[corner]);
    }
    for (std::size_t first = 0; first < indices.size(); first += 3) {
      const Vec3 facing = areaVector(geometry_, indices, first);
      for (std::size_t corner = first; corner < first + 3; ++corner) {
        indices[corner] = std::ranges::max(alike[indices[corner]], {}, [&](std::uint32_t vertex) {
          return glm::dot(geometry_.normals[vertex], facing);
        });
      }
    }
  }

  const Geometry& geometry_;
  const float* points_;
  float extent_;
  float area_;
  Levels levels_;
};

}  // namespace

bool isWorthSimplifying(const Geometry& geometry) {
  return !geometry.rest && geometry.topology == Topology::Triangles &&
         geometry.indices.size() > kFewestIndices * 2 && geometry.indices.size() % 3 == 0;
}

Levels simplify(const Geometry& geometry, bool textured) {
  Simplifier simplifier(geometry);
  simplifier.addFaithfulLevels(kLevelCount - 3, textured);
  simplifier.addOutlineLevels();
  return simplifier.take();
}

void LevelWorker::start(std::vector<LevelJob> jobs) {
  result_ = Task<std::vector<LevelJob>>([this, jobs = std::move(jobs)]() mutable {
    parallelFor(jobs.size(), [&](std::size_t job) {
      if (!cancelled_) jobs[job].levels = simplify(*jobs[job].geometry, jobs[job].textured);
    });
    return std::move(jobs);
  });
}

std::vector<LevelJob> LevelWorker::take() { return busy() ? result_.get() : std::vector<LevelJob>{}; }

}  // namespace diorama::render
