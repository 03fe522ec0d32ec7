/// The handles that move, rotate and scale: their shapes in a picture, and what dragging one means.
#pragma once

#include <QPointF>
#include <QPolygonF>
#include <array>
#include <cstdint>
#include <diorama/view.hpp>
#include <optional>
#include <vector>

class QPainter;

namespace diorama::editor {

/// What the left button does in a viewport. Those after Scale have no gizmo: a ViewTool serves each.
enum class Tool : std::uint8_t {
  Select,
  Move,
  Rotate,
  Scale,
  Stamp,
  Tiles,
  Scatter,
  Surface,
  Vertex,
  Route,
  Collider
};

struct Handle {
  /// A Plane is across its axis. Centre is the view's own plane, or all three axes for scaling.
  enum class Kind : std::uint8_t { Axis, Plane, Centre };
  Kind kind = Kind::Axis;
  int axis = 0;

  bool operator==(const Handle&) const = default;
};

/// The steps that a drag keeps to; 0 is free.
struct Snap {
  float metres = 0;
  float degrees = 0;
  float factor = 0;
};

/// What a drag has done so far, in world space.
struct Motion {
  Vec3 offset{0};
  Vec3 axis{0, 1, 0};
  float degrees = 0;
  /// Along each node's own axes.
  Vec3 scale{1};
};

/// A gizmo as one view sees it. It has the same size in pixels at any distance.
class Gizmo {
 public:
  Gizmo(Tool tool, Vec3 origin, Quat orientation, const View& view, Vec2 size);

  Tool tool() const { return tool_; }
  Vec3 origin() const { return origin_; }

  std::optional<Handle> handleAt(Vec2 pixel) const;
  /// A pixel at which a handle can be taken; nothing when it is seen end on.
  std::optional<Vec2> grip(Handle handle) const;
  /// Nothing when the pointer has left the handle's plane, as over the horizon. An angle is taken to be the
  /// nearest to `last`, so that a drag can go round and round. `anchor` is the point that a snapped move
  /// puts on the grid.
  std::optional<Motion> drag(Handle handle, Vec2 from, Vec2 to, const Snap& snap, Vec3 anchor,
                             const Motion& last) const;

  /// While a handle is `held`, it alone is drawn.
  void paint(QPainter& painter, std::optional<Handle> hot, bool held) const;
  /// The angle that a drag from this pixel has swept.
  void paintSweep(QPainter& painter, Handle handle, Vec2 from, const Motion& motion) const;

 private:
  struct Shape {
    Handle handle;
    QPolygonF points;
    /// Its inside takes the pointer too.
    bool solid = false;
  };

  QPointF project(Vec3 point) const;
  Vec3 normalOf(Handle handle) const;
  QPolygonF arc(Vec3 normal, Vec3 start, float radius, float degrees) const;
  void addArrows();
  void addPlanes();
  void addRings();
  void paintTip(QPainter& painter, const Shape& shape) const;
  std::optional<Vec3> onHandle(Handle handle, Vec2 pixel) const;
  std::optional<Motion> move(Handle handle, Vec2 from, Vec2 to, float step, Vec3 anchor) const;
  Motion rotate(Handle handle, Vec2 from, Vec2 to, float step, float last) const;
  Motion scale(Handle handle, Vec2 from, Vec2 to, float step) const;

  Tool tool_;
  Vec3 origin_;
  std::array<Vec3, 3> axes_;
  bool alongWorld_;
  View view_;
  Vec2 size_;
  Vec3 toEye_;
  /// Of an arrow, in metres.
  float length_;
  /// In the order in which they take the pointer.
  std::vector<Shape> shapes_;
};

}  // namespace diorama::editor
