#include <cmath>
#include <numbers>

#include "world/spatial/markers.hpp"

namespace diorama {
namespace {

using MarkerShape = std::vector<Vec3>;
constexpr Vec3 kAlongX{1, 0, 0};
constexpr Vec3 kAlongY{0, 1, 0};
constexpr Vec3 kAlongZ{0, 0, 1};

void addMarkerLine(MarkerShape& shape, Vec3 from, Vec3 to) { shape.insert(shape.end(), {from, to}); }

Vec3 aroundRing(Vec3 u, Vec3 v, int step, int steps) {
  const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(step) / static_cast<float>(steps);
  return u * std::cos(angle) + v * std::sin(angle);
}

void addMarkerRing(MarkerShape& shape, Vec3 center, Vec3 u, Vec3 v, float radius) {
  constexpr int kSteps = 16;
  for (int step = 0; step < kSteps; ++step) {
    addMarkerLine(shape, center + aroundRing(u, v, step, kSteps) * radius,
                  center + aroundRing(u, v, step + 1, kSteps) * radius);
  }
}

MarkerShape emptyMarkerShape() {
  MarkerShape shape;
  for (const Vec3 axis : {kAlongX, kAlongY, kAlongZ}) addMarkerLine(shape, axis * -0.25F, axis * 0.25F);
  return shape;
}

/// A pyramid that opens the way the camera looks, with a triangle on its top edge.
MarkerShape cameraMarkerShape() {
  constexpr float kDepth = -0.5F;
  const std::array<Vec3, 4> corners{Vec3{-0.3F, -0.2F, kDepth}, Vec3{0.3F, -0.2F, kDepth},
                                    Vec3{0.3F, 0.2F, kDepth}, Vec3{-0.3F, 0.2F, kDepth}};
  MarkerShape shape;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    addMarkerLine(shape, Vec3(0), corners[i]);
    addMarkerLine(shape, corners[i], corners[(i + 1) % corners.size()]);
  }
  for (const float x : {-0.12F, 0.12F}) addMarkerLine(shape, {x, 0.2F, kDepth}, {0, 0.34F, kDepth});
  return shape;
}

/// A disc with parallel rays.
MarkerShape sunMarkerShape() {
  MarkerShape shape;
  addMarkerRing(shape, Vec3(0), kAlongX, kAlongY, 0.2F);
  for (int ray = 0; ray < 8; ++ray) {
    const Vec3 start = aroundRing(kAlongX, kAlongY, ray, 8) * 0.2F;
    addMarkerLine(shape, start, start - kAlongZ * 0.45F);
  }
  addMarkerLine(shape, Vec3(0), kAlongZ * -0.7F);
  return shape;
}

MarkerShape pointLightMarkerShape() {
  MarkerShape shape;
  addMarkerRing(shape, Vec3(0), kAlongX, kAlongY, 0.18F);
  addMarkerRing(shape, Vec3(0), kAlongY, kAlongZ, 0.18F);
  addMarkerRing(shape, Vec3(0), kAlongZ, kAlongX, 0.18F);
  return shape;
}

MarkerShape spotLightMarkerShape() {
  const Vec3 mouth = kAlongZ * -0.55F;
  MarkerShape shape;
  addMarkerRing(shape, mouth, kAlongX, kAlongY, 0.28F);
  for (int edge = 0; edge < 4; ++edge) {
    addMarkerLine(shape, Vec3(0), mouth + aroundRing(kAlongX, kAlongY, edge, 4) * 0.28F);
  }
  return shape;
}

}  // namespace

std::span<const Vec3> markerLines(MarkerKind kind) {
  static const std::array<MarkerShape, kMarkerKinds> shapes{emptyMarkerShape(), cameraMarkerShape(),
                                                            sunMarkerShape(), pointLightMarkerShape(),
                                                            spotLightMarkerShape()};
  return shapes[static_cast<std::size_t>(kind)];
}

}  // namespace diorama
