#include "render/light/shadow_views.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>

namespace diorama::render {
namespace {

struct Cube {
  /// The cube's centre, in the sun's axes.
  Vec3 center{0};
  float halfSize = 0;
};

glm::mat3 axesFacing(Vec3 forward) {
  return glm::mat3_cast(lookRotation(forward, std::abs(forward.y) < 0.999F ? Vec3(0, 1, 0) : Vec3(0, 0, -1)));
}

Cube snapped(Cube cube, float step) { return {glm::round(cube.center / step) * step, cube.halfSize}; }

/// A little larger, from few sizes and places, so that a small change of the input leaves it as it is.
Cube steadied(Cube cube) {
  cube.halfSize = std::exp2(std::ceil(std::log2(std::max(cube.halfSize, 1e-4F) * 1.06F) * 4) / 4);
  return snapped(cube, cube.halfSize / 16);
}

Cube cubeAround(const Bounds& scene, const glm::mat3& axes) {
  const Bounds turned = toAffine(Mat4(glm::transpose(axes))) * scene;
  const Vec3 size = turned.size();
  return steadied({turned.center(), std::max({size.x, size.y, size.z}) / 2});
}

/// Around the smallest ball that holds what a perspective view sees up to a depth.
Cube cubeUpTo(float depth, const Lens& lens, const glm::mat3& axes, int mapSize) {
  const float spread = glm::length(lens.halfSize);
  const float middle = depth * std::min(1.F, (1 + spread * spread) / 2);
  const float radius = std::hypot(depth - middle, depth * spread);
  return snapped({(lens.eye() + lens.forward() * middle) * axes, radius},
                 2 * radius / static_cast<float>(mapSize));
}

/// A cube around the part of an orthographic view that passes through the scene.
Cube cubeAlong(const Lens& lens, const Bounds& scene, const glm::mat3& axes) {
  const Vec3 margin = glm::abs(lens.axes[0]) * lens.halfSize.x + glm::abs(lens.axes[1]) * lens.halfSize.y;
  float near = 0;
  float far = farthestIn(scene, lens.eye());
  for (int axis = 0; axis < 3; ++axis) {
    const float speed = lens.forward()[axis];
    if (std::abs(speed) < 1e-6F) continue;
    const float a = (scene.min[axis] - margin[axis] - lens.eye()[axis]) / speed;
    const float b = (scene.max[axis] + margin[axis] - lens.eye()[axis]) / speed;
    near = std::max(near, std::min(a, b));
    far = std::min(far, std::max(a, b));
  }
  const Vec3 middle = lens.eye() + lens.forward() * ((near + far) / 2);
  return steadied({middle * axes, std::hypot(glm::length(lens.halfSize), std::max(far - near, 0.F) / 2)});
}

/// The depths at which cascades end are the powers of three.
std::vector<float> cascadeEnds(float nearest, float farthest) {
  const auto rung = [](float depth) {
    return static_cast<int>(
        std::ceil(std::log(depth > 1e-4F ? std::min(depth, 1e15F) : 1e-4F) / std::log(3.F)));
  };
  const int top = rung(farthest);
  const int first = std::min(top, std::max(rung(nearest), std::min(top - 2, 2)));
  std::vector<float> ends;
  for (int step = first; step <= top && ends.size() < kMaxCascades; ++step) {
    const bool stretched = ends.size() + 1 == kMaxCascades && step < top;
    ends.push_back(std::pow(3.F, static_cast<float>(stretched ? step + 1 : step)));
  }
  return ends;
}

ShadowView viewOfCube(const Cube& cube, const glm::mat3& axes) {
  const float half = cube.halfSize;
  ShadowView view{axes * cube.center,
                  clipFromEyeOf(glm::quat_cast(axes), {.near = -half, .far = half, .ortho = 2 * half}, 1),
                  {},
                  half};
  // It is open towards the sun: the pass flattens what is nearer onto the cube's face.
  for (int axis = 0; axis < 3; ++axis) {
    view.frustum.add(Vec4(axes[axis], half - cube.center[axis]));
    if (axis < 2) view.frustum.add(Vec4(-axes[axis], half + cube.center[axis]));
  }
  return view;
}

}  // namespace

Cascades fitCascades(const Lens& lens, Vec3 towardsSun, const Bounds& scene, int mapSize) {
  Cascades cascades{axesFacing(-towardsSun)};
  if (scene.empty()) return cascades;
  const Cube whole = cubeAround(scene, cascades.axes);
  std::vector<Cube> cubes;
  if (lens.orthographic()) {
    cubes.push_back(cubeAlong(lens, scene, cascades.axes));
  } else {
    const float farthest = std::min(lens.view.camera.far, farthestIn(scene, lens.eye()));
    for (const float end : cascadeEnds(nearestIn(scene, lens.eye()), farthest)) {
      cubes.push_back(cubeUpTo(end, lens, cascades.axes, mapSize));
      cascades.fades = end < farthest;
    }
  }
  for (const Cube& cube : cubes) {
    const bool isLast = !(cube.halfSize < whole.halfSize * 0.8F);
    cascades.views.push_back(viewOfCube(isLast ? whole : cube, cascades.axes));
    if (isLast) {
      cascades.fades = false;
      break;
    }
  }
  return cascades;
}

ShadowView fitSpot(const LocalLight& spot) {
  const float halfAngle = std::clamp(spot.placed.light.angle + 1, 2.F, 80.F);
  const glm::mat3 axes = axesFacing(spot.placed.direction);
  const View view{spot.placed.position,
                  glm::quat_cast(axes),
                  {2 * halfAngle, std::min(0.05F, spot.reach / 100), spot.reach}};
  const float spread = std::tan(glm::radians(halfAngle));
  return {view.position, clipFromEyeOf(view.rotation, view.camera, 1), Frustum::of(view, 1), spread};
}

ShadowView fitPointFace(LocalLight point, int face) {
  point.placed.direction = Vec3(0);
  point.placed.direction[face / 2] = face % 2 == 0 ? 1 : -1;
  point.placed.light.angle = 45;
  return fitSpot(point);
}

}  // namespace diorama::render
