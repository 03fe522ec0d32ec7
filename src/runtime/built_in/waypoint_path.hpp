#pragma once

#include <diorama/math.hpp>
#include <vector>

namespace diorama {

/// A line through waypoints, measured along its length.
class WaypointPath {
 public:
  struct Place {
    Vec3 position{0};
    /// Zero on a route without length.
    Vec3 direction{0};
  };

  WaypointPath() = default;
  /// A closed route returns to its first waypoint. A smooth one is a centripetal Catmull-Rom curve.
  WaypointPath(std::vector<Vec3> waypoints, bool closed, bool smooth);

  /// A closed route goes round and round; another stops at its ends. There must be a waypoint.
  Place at(double distance) const;
  /// The corners of the line; on a closed route the first is also the last.
  const std::vector<Vec3>& points() const { return points_; }

 private:
  std::vector<Vec3> points_;
  /// From the start to each point.
  std::vector<double> distances_;
  bool closed_ = false;
  bool smooth_ = false;
};

}  // namespace diorama
