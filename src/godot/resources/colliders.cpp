#include "godot/resources/colliders.hpp"

#include <algorithm>
#include <glm/geometric.hpp>

#include "godot/resources/geometry.hpp"
#include "godot/resources/meshes.hpp"
#include "godot/values.hpp"

namespace diorama::godot {
namespace {

/// A WorldBoundaryShape3D has no end. A slab this wide and a tenth as deep stands for it.
constexpr double kBoundaryWidth = 1000;

/// A size of 0 would mean "fit the meshes".
double solid(double metres) { return std::max(metres, 0.001); }

std::vector<Point> pointsIn(const Variant& list) {
  std::vector<Point> points;
  if (!std::ranges::all_of(list.numbers, isUsable)) return points;
  for (std::size_t at = 0; at + 2 < list.numbers.size(); at += 3)
    points.emplace_back(list.numbers[at], list.numbers[at + 1], list.numbers[at + 2]);
  return points;
}

std::shared_ptr<Geometry> withPoints(const std::vector<Point>& points) {
  auto geometry = std::make_shared<Geometry>();
  geometry->positions.assign(points.begin(), points.end());
  return geometry;
}

/// Triangles that use every point. Only their hull counts.
std::shared_ptr<Geometry> hullGeometry(const std::vector<Point>& points) {
  std::shared_ptr<Geometry> geometry = withPoints(points);
  for (std::uint32_t index = 2; index < points.size(); ++index)
    geometry->indices.insert(geometry->indices.end(), {index - 2, index - 1, index});
  return geometry;
}

std::shared_ptr<Geometry> facesGeometry(const std::vector<Point>& corners) {
  auto geometry = std::make_shared<Geometry>();
  std::map<std::array<double, 3>, std::uint32_t> known;
  for (std::size_t first = 0; first + 2 < corners.size(); first += 3) {
    for (const Point& corner : {corners[first], corners[first + 2], corners[first + 1]}) {
      const auto [entry, isNew] = known.try_emplace({corner.x, corner.y, corner.z}, known.size());
      if (isNew) geometry->positions.emplace_back(corner);
      geometry->indices.push_back(entry->second);
    }
  }
  return geometry;
}

std::shared_ptr<Geometry> terrainGeometry(const Properties& properties) {
  const std::uint32_t width = properties["map_width"].asInteger(2, 1, 1 << 15);
  const std::uint32_t depth = properties["map_depth"].asInteger(2, 1, 1 << 15);
  const std::vector<double> heights =
      properties.has("map_data") ? properties["map_data"].numbers : std::vector<double>(4);
  auto geometry = std::make_shared<Geometry>();
  if (heights.size() != std::size_t{width} * depth) return geometry;
  for (std::uint32_t at = 0; at < heights.size(); ++at) {
    const std::uint32_t x = at % width;
    const std::uint32_t z = at / width;
    geometry->positions.emplace_back(x - (width - 1) / 2.0, isUsable(heights[at]) ? heights[at] : 0,
                                     z - (depth - 1) / 2.0);
    // A height that is NaN makes a hole.
    const auto addTriangle = [&](std::initializer_list<std::uint32_t> corners) {
      if (std::ranges::all_of(corners, [&](std::uint32_t corner) { return isUsable(heights[corner]); }))
        geometry->indices.insert(geometry->indices.end(), corners);
    };
    if (x == 0 || z == 0) continue;
    addTriangle({at - width - 1, at - 1, at - width});
    addTriangle({at - width, at - 1, at});
  }
  return geometry;
}

std::vector<Point> slabCorners(const Point& normal, double distance) {
  const Point across =
      glm::normalize(glm::cross(normal, std::abs(normal.x) < 0.9 ? Point(1, 0, 0) : Point(0, 0, 1)));
  std::vector<Point> corners;
  for (int corner = 0; corner < 8; ++corner) {
    const Point signs = Point(corner & 1, corner >> 1 & 1, corner >> 2) - Point(0.5, 0.5, 1);
    corners.push_back(normal * distance +
                      (across * signs.x + glm::cross(normal, across) * signs.y + normal * signs.z / 10.0) *
                          kBoundaryWidth);
  }
  return corners;
}

Value fromFile(Context& context, const std::string& path, const char* kind,
               const std::shared_ptr<Geometry>& geometry) {
  addMissingNormals(*geometry);
  const Value file = addMeshFile(context, path, {{geometry, {}}});
  return file.isNull() ? Value() : Value::Object{{"shape", kind}, {"model", Value::Object{{"$asset", file}}}};
}

/// Whether the outline turns the same way at every corner.
bool isConvex(const std::vector<glm::dvec2>& outline) {
  std::set<bool> turns;
  for (std::size_t index = 0; index < outline.size(); ++index) {
    const glm::dvec2 in = outline[(index + 1) % outline.size()] - outline[index];
    const glm::dvec2 out = outline[(index + 2) % outline.size()] - outline[(index + 1) % outline.size()];
    if (const double turn = in.x * out.y - in.y * out.x; std::abs(turn) > 1e-9) turns.insert(turn > 0);
  }
  return turns.size() < 2;
}

Value fromGeometry(Context& context, const Resource& shape, const char* kind,
                   const std::shared_ptr<Geometry>& geometry) {
  if (geometry->indices.empty()) {
    context.leaveOut("collision shapes with no points", shape);
    return {};
  }
  return fromFile(context, context.outputPath(shape, ".glb"), kind, geometry);
}

Value boundary(Context& context, const Resource& shape) {
  const glm::dvec4 plane = shape.properties["plane"].asVector({0, 1, 0, 0});
  if (glm::length(Point(plane)) > 1e-6 && Point(plane) != Point(0, 1, 0))
    return fromGeometry(context, shape, "hull",
                        hullGeometry(slabCorners(glm::normalize(Point(plane)), plane.w)));
  const Point size = Point(1, 0.1, 1) * kBoundaryWidth;
  return Value::Object{
      {"shape", "box"}, {"size", pointValue(size)}, {"offset", pointValue({0, plane.w - size.y / 2, 0})}};
}

Value convertShape(Context& context, const Resource& shape) {
  const Properties& properties = shape.properties;
  const Value radius = numberValue(solid(properties["radius"].asNumber(0.5)));
  const Value height = numberValue(solid(properties["height"].asNumber(2)));
  if (shape.type == "BoxShape3D")
    return Value::Object{{"shape", "box"},
                         {"size", pointValue(glm::max(properties["size"].asPoint(Point(1)), solid(0)))}};
  if (shape.type == "SphereShape3D") return Value::Object{{"shape", "sphere"}, {"radius", radius}};
  if (shape.type == "CapsuleShape3D")
    return Value::Object{{"shape", "capsule"}, {"radius", radius}, {"height", height}};
  if (shape.type == "CylinderShape3D")
    return Value::Object{{"shape", "cylinder"}, {"radius", radius}, {"height", height}};
  if (shape.type == "ConvexPolygonShape3D")
    return fromGeometry(context, shape, "hull", hullGeometry(pointsIn(properties["points"])));
  if (shape.type == "ConcavePolygonShape3D")
    return fromGeometry(context, shape, "mesh", facesGeometry(pointsIn(properties["data"])));
  if (shape.type == "HeightMapShape3D")
    return fromGeometry(context, shape, "mesh", terrainGeometry(properties));
  if (shape.type == "WorldBoundaryShape3D") return boundary(context, shape);
  context.leaveOut("collision shapes of other kinds", shape);
  return {};
}

}  // namespace

const Value& colliderOf(Context& context, const Variant& shape) {
  const Resource* resource = context.resolve(shape);
  const auto [known, isNew] = context.shapes.try_emplace(resource);
  if (isNew && resource != nullptr) known->second = convertShape(context, *resource);
  return known->second;
}

Value prismCollider(Context& context, const Properties& polygon, const std::string& place) {
  const std::vector<double>& numbers = polygon["polygon"].numbers;
  if (numbers.size() < 6 || !std::ranges::all_of(numbers, isUsable)) return {};
  std::vector<glm::dvec2> outline;
  std::vector<Point> corners;
  for (std::size_t at = 0; at + 1 < numbers.size(); at += 2) {
    outline.emplace_back(numbers[at], numbers[at + 1]);
    for (const double side : {-0.5, 0.5})
      corners.emplace_back(outline.back(), side * polygon["depth"].asNumber(1));
  }
  if (!isConvex(outline)) context.leaveOut("hollows of collision polygons", place);
  return fromFile(context, context.partPath(place, ".glb"), "hull", hullGeometry(corners));
}

std::vector<Point> extremesOf(Context& context, const Variant& shape) {
  const Resource* resource = context.resolve(shape);
  if (resource == nullptr) return {};
  const Properties& properties = resource->properties;
  const double radius = properties["radius"].asNumber(0.5);
  Point half(radius, resource->type == "SphereShape3D" ? radius : properties["height"].asNumber(2) / 2,
             radius);
  if (resource->type == "BoxShape3D") {
    half = properties["size"].asPoint(Point(1)) / 2.0;
  } else if (resource->type != "SphereShape3D" && resource->type != "CapsuleShape3D" &&
             resource->type != "CylinderShape3D") {
    return pointsIn(properties["points"]);
  }
  std::vector<Point> ends;
  for (int axis = 0; axis < 3; ++axis) {
    for (const double side : {-1, 1}) ends.emplace_back(0)[axis] = side * half[axis];
  }
  return ends;
}

}  // namespace diorama::godot
