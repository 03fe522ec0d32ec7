/// Levels of detail: fewer triangles over the same vertices.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <diorama/mesh.hpp>
#include <memory>
#include <vector>

#include "core/jobs.hpp"

namespace diorama::render {

/// The number of levels, including the full geometry as level 0.
inline constexpr std::uint32_t kLevelCount = 8;

struct Levels {
  /// The indices of levels 1 and up, each with fewer triangles than the one before.
  std::vector<std::vector<std::uint32_t>> indices;
  /// Each level's distance from the full geometry, in the geometry's units. They ascend, and are infinite for
  /// a missing level.
  std::array<float, kLevelCount - 1> errors{kInfinity, kInfinity, kInfinity, kInfinity,
                                            kInfinity, kInfinity, kInfinity};

  /// The coarsest level whose error is less than `allowed`.
  std::uint32_t within(float allowed) const {
    std::uint32_t level = 0;
    while (level < errors.size() && errors[level] < allowed) ++level;
    return level;
  }
};

bool isWorthSimplifying(const Geometry& geometry);
/// Computes levels of detail, deterministically. Geometry that is not `textured` can be simplified further.
Levels simplify(const Geometry& geometry, bool textured);

struct LevelJob {
  std::uint32_t shape = 0;
  std::shared_ptr<const Geometry> geometry;
  bool textured = false;
  Levels levels{};
};

/// Runs one list of jobs at a time, on all cores.
class LevelWorker {
 public:
  LevelWorker() = default;
  LevelWorker(const LevelWorker&) = delete;
  LevelWorker& operator=(const LevelWorker&) = delete;
  /// Cancels the jobs that have not begun, and waits for the others.
  ~LevelWorker() { cancelled_ = true; }

  void start(std::vector<LevelJob> jobs);
  bool busy() const { return result_.valid(); }
  bool finished() const { return result_.ready(); }
  /// Waits for the jobs, if there are any, and returns them with their results.
  std::vector<LevelJob> take();

 private:
  std::atomic<bool> cancelled_ = false;
  Task<std::vector<LevelJob>> result_;
};

}  // namespace diorama::render
