#include "render/scene/levels.hpp"

#include <meshoptimizer.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <glm/geometric.hpp>

#include "assets/parallel.hpp"

namespace diorama::render {
namespace {

using IndexList = std::vector<std::uint32_t>;

constexpr std::size_t kFewestIndices = 3 * 8;

float areaOfTriangles(const Geometry& geometry, const IndexList& indices) {
  double area = 0;
  for (std::size_t corner = 0; corner + 2 < indices.size(); corner += 3) {
    const Vec3 a = geometry.positions[indices[corner]];
    area += glm::length(
        glm::cross(geometry.positions[indices[corner + 1]] - a, geometry.positions[indices[corner + 2]] - a));
  }
  return static_cast<float>(area / 2);
}

class Simplifier {
 public:
  explicit Simplifier(const Geometry& geometry)
      : geometry_(geometry),
        points_(&geometry.positions[0].x),
        extent_(meshopt_simplifyScale(points_, geometry.positions.size(), sizeof(Vec3))),
        area_(areaOfTriangles(geometry, geometry.indices)) {}

  /// Seams of normals and texture coordinates stay where they are. Small steps keep the error low, and
  /// large ones let a dense mesh reach few triangles in the levels that there are.
  void addFaithfulLevels(std::size_t most) {
    const double whole = static_cast<double>(geometry_.indices.size()) / kFewestIndices;
    const double step = std::max(2., std::pow(whole, 1. / static_cast<double>(most)));
    while (levels_.indices.size() < most && last().size() > kFewestIndices) {
      const auto target =
          std::max(kFewestIndices, static_cast<std::size_t>(static_cast<double>(last().size()) / step));
      if (!add(last(), target, error_, 0)) return;
    }
  }

  /// For when the whole thing covers a few pixels. It ignores seams, so it also reduces what has only flat
  /// faces.
  void addOutlineLevels() {
    IndexList welded(geometry_.indices.size());
    meshopt_generateShadowIndexBuffer(welded.data(), geometry_.indices.data(), welded.size(), points_,
                                      geometry_.positions.size(), sizeof(Vec3), sizeof(Vec3));
    add(welded, std::max(kFewestIndices * 3, last().size() / 6), 0, extent_ / 12);
    add(welded, std::max(kFewestIndices * 3 / 2, last().size() / 6), 0, extent_ / 5);
  }

  Levels take() { return std::move(levels_); }

 private:
  const IndexList& last() const {
    return levels_.indices.empty() ? geometry_.indices : levels_.indices.back();
  }

  bool add(const IndexList& from, std::size_t target, float errorOfFrom, float leastError) {
    IndexList indices(from.size());
    float error = 0;
    indices.resize(meshopt_simplify(indices.data(), from.data(), from.size(), points_,
                                    geometry_.positions.size(), sizeof(Vec3),
                                    std::min(target / 3 * 3, from.size()), 0.25F, 0, &error));
    if (indices.empty() || indices.size() > last().size() * 4 / 5) return false;
    indices.shrink_to_fit();
    error_ = errorOfFrom + error * extent_;
    // The measured error is of the shape alone. What is painted on the vertices is lost in proportion to the
    // size of the triangles, even where the surface is flat.
    const float side = std::sqrt(area_ * 3 / static_cast<float>(indices.size()));
    const float paintError = side / (geometry_.colors.empty() ? 24.F : 4.F);
    const std::size_t level = levels_.indices.size();
    levels_.errors[level] =
        std::max({error_, paintError, leastError, level == 0 ? 0 : levels_.errors[level - 1]});
    levels_.indices.push_back(std::move(indices));
    return true;
  }

  const Geometry& geometry_;
  const float* points_;
  float extent_;
  float area_;
  float error_ = 0;
  Levels levels_;
};

}  // namespace

bool isWorthSimplifying(const Geometry& geometry) {
  return !geometry.rest && geometry.topology == Topology::Triangles &&
         geometry.indices.size() > kFewestIndices * 2 && geometry.indices.size() % 3 == 0;
}

Levels simplify(const Geometry& geometry) {
  Simplifier simplifier(geometry);
  simplifier.addFaithfulLevels(kLevelCount - 3);
  simplifier.addOutlineLevels();
  return simplifier.take();
}

void LevelWorker::start(std::vector<LevelJob> jobs, bool background) {
  result_ = std::async(background ? std::launch::async : std::launch::deferred,
                       [this, jobs = std::move(jobs)]() mutable {
                         onAllCores(jobs.size(), [&](std::size_t job) {
                           if (!cancelled_) jobs[job].levels = simplify(*jobs[job].geometry);
                         });
                         return std::move(jobs);
                       });
}

bool LevelWorker::finished() const {
  return busy() && result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

std::vector<LevelJob> LevelWorker::take() { return busy() ? result_.get() : std::vector<LevelJob>{}; }

}  // namespace diorama::render
