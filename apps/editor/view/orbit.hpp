/// The editor's own camera: it looks at a pivot from a distance.
#pragma once

#include <array>
#include <diorama/view.hpp>
#include <optional>

namespace diorama::editor {

class Orbit {
 public:
  /// All its state, for storing.
  using Numbers = std::array<double, 8>;
  Numbers numbers() const;
  /// Nothing for numbers that no orbit has.
  static std::optional<Orbit> fromNumbers(const Numbers& numbers);

  View view() const;
  DVec3 pivot() const { return pivot_; }
  float distance() const { return distance_; }

  /// Starts from another view, with the pivot this far ahead. Roll is dropped.
  void adopt(const View& view, float distance);
  /// These three follow a pointer that moved by so many pixels; `look` turns on the spot.
  void orbit(Vec2 pixels);
  void look(Vec2 pixels);
  void pan(Vec2 pixels, float viewHeight);
  /// Moves to or from a point, which stays where it is in the picture.
  void zoom(float factor, DVec3 towards);
  /// Along the view's own axes, in metres.
  void fly(Vec3 offset);
  /// Fits the box, which is measured from `origin`, without turning.
  void frame(const Bounds& bounds, float aspect, DVec3 origin);
  /// Looks at the pivot from this direction.
  void lookFrom(Vec3 direction);
  void toggleOrthographic() { orthographic_ = !orthographic_; }

 private:
  Quat rotation() const { return fromEuler({pitch_, yaw_, 0}); }
  /// A vector along the view's own axes, in the world.
  DVec3 turned(Vec3 offset) const;

  DVec3 pivot_{0};
  float distance_ = 12;
  float pitch_ = -30;
  float yaw_ = 35;
  float fov_ = 50;
  bool orthographic_ = false;
};

/// How many metres a pixel spans at a point.
float metresPerPixel(const View& view, Vec3 point, float viewHeight);
/// Nothing when the ray runs along the plane, or away from it.
std::optional<Vec3> hitPlane(const Ray& ray, Vec3 point, Vec3 normal);

}  // namespace diorama::editor
