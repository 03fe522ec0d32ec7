#include "view/snapping.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace diorama::editor {
namespace {

constexpr float kGridTolerance = 1e-3F;

bool isOnGrid(float value, float step) { return std::abs(value - snapTo(value, step)) < kGridTolerance; }

}  // namespace

float snapTo(float value, float step) { return step > 0 ? std::round(value / step) * step : value; }

Vec3 gridAnchor(std::span<const Vec3> positions, float step) {
  Vec3 anchor = positions.empty() ? Vec3(0) : positions.back();
  for (int axis = 0; axis < 3; ++axis) {
    const auto found = std::ranges::find_if(positions, [&](Vec3 at) { return isOnGrid(at[axis], step); });
    if (found != positions.end()) anchor[axis] = (*found)[axis];
  }
  return anchor;
}

Vec3 shiftOntoGrid(std::span<const Vec3> before, std::span<const Vec3> after, float step) {
  // An axis along which nothing moved does not count, such as the height of tiles that turn on the ground.
  glm::bvec3 moved(false);
  for (std::size_t i = 0; i < before.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      moved[axis] = moved[axis] || std::abs(after[i][axis] - before[i][axis]) >= kGridTolerance;
    }
  }
  const auto fits = [&](Vec3 point) {
    return std::ranges::all_of(std::initializer_list<int>{0, 1, 2},
                               [&](int axis) { return !moved[axis] || isOnGrid(point[axis], step); });
  };
  Vec3 shift(0);
  int onGrid = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (!fits(before[i])) continue;
    // The first node that was on the grid decides the shift, which must then suit the others.
    for (int axis = 0; axis < 3 && onGrid == 0; ++axis) {
      if (moved[axis]) shift[axis] = snapTo(after[i][axis], step) - after[i][axis];
    }
    if (!fits(after[i] + shift)) return Vec3(0);
    ++onGrid;
  }
  // One node alone could be put on the grid after any turn, which would make the others jump about.
  return onGrid > 1 ? shift : Vec3(0);
}

}  // namespace diorama::editor
