#include "runtime/built_in/waypoint_path.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>

namespace diorama {
namespace {

constexpr int kStepsBetweenWaypoints = 24;

/// The point at `share` of the way from p[1] to p[2], by the pyramid of Barry and Goldman.
Vec3 curvePoint(const std::array<Vec3, 4>& p, float share) {
  std::array<float, 4> knots{};
  for (std::size_t i = 1; i < 4; ++i) knots[i] = knots[i - 1] + std::sqrt(glm::distance(p[i - 1], p[i]));
  const float t = knots[1] + share * (knots[2] - knots[1]);
  const auto blend = [&](Vec3 a, Vec3 b, int from, int to) {
    return knots[to] > knots[from] ? glm::mix(a, b, (t - knots[from]) / (knots[to] - knots[from])) : a;
  };
  const Vec3 middle = blend(p[1], p[2], 1, 2);
  return blend(blend(blend(p[0], p[1], 0, 1), middle, 0, 2), blend(middle, blend(p[2], p[3], 2, 3), 1, 3), 1,
               2);
}

/// On a closed line the first point is also the last.
std::vector<Vec3> smoothed(const std::vector<Vec3>& line, bool closed) {
  const std::size_t last = line.size() - 1;
  const Vec3 beforeFirst = closed ? line[last - 1] : 2.F * line[0] - line[1];
  const Vec3 afterLast = closed ? line[1] : 2.F * line[last] - line[last - 1];
  std::vector<Vec3> points;
  for (std::size_t i = 0; i < last; ++i) {
    const std::array<Vec3, 4> around{i > 0 ? line[i - 1] : beforeFirst, line[i], line[i + 1],
                                     i + 1 < last ? line[i + 2] : afterLast};
    points.push_back(line[i]);
    for (int step = 1; step < kStepsBetweenWaypoints; ++step) {
      points.push_back(curvePoint(around, static_cast<float>(step) / kStepsBetweenWaypoints));
    }
  }
  points.push_back(line[last]);
  return points;
}

void dropRepeats(std::vector<Vec3>& points) {
  points.erase(
      std::unique(points.begin(), points.end(), [](Vec3 a, Vec3 b) { return glm::distance(a, b) == 0; }),
      points.end());
}

}  // namespace

WaypointPath::WaypointPath(std::vector<Vec3> waypoints, bool closed, bool smooth)
    : points_(std::move(waypoints)), closed_(closed), smooth_(smooth) {
  if (points_.empty()) return;
  if (closed) points_.push_back(points_.front());
  dropRepeats(points_);
  if (smooth && points_.size() > 2) {
    points_ = smoothed(points_, closed);
    dropRepeats(points_);
  }
  distances_.push_back(0);
  for (std::size_t i = 1; i < points_.size(); ++i) {
    distances_.push_back(distances_.back() + glm::distance(points_[i - 1], points_[i]));
  }
}

WaypointPath::Place WaypointPath::at(double distance) const {
  const double length = distances_.back();
  if (!(length > 0) || !std::isfinite(length + distance)) return {points_.front()};
  distance = closed_ ? distance - length * std::floor(distance / length) : std::clamp(distance, 0.0, length);
  const std::size_t legs = points_.size() - 1;
  const std::size_t leg =
      std::upper_bound(distances_.begin() + 1, distances_.end() - 1, distance) - distances_.begin() - 1;
  const double span = distances_[leg + 1] - distances_[leg];
  const auto share = static_cast<float>(span > 0 ? (distance - distances_[leg]) / span : 0);
  const auto heading = [&](std::size_t of) { return glm::normalize(points_[of + 1] - points_[of]); };
  Place place{glm::mix(points_[leg], points_[leg + 1], share), heading(leg)};
  // On a curve the heading turns evenly, not at the corners of the line that stands for it.
  const bool early = share < 0.5F;
  if (smooth_ && (closed_ || (early ? leg > 0 : leg + 1 < legs))) {
    place.direction =
        glm::mix(place.direction, heading((leg + (early ? legs - 1 : 1)) % legs), std::abs(share - 0.5F));
  }
  return place;
}

}  // namespace diorama
