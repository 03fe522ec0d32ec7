#include <algorithm>
#include <cmath>
#include <diorama/label.hpp>
#include <diorama/mesh.hpp>
#include <diorama/picture.hpp>
#include <diorama/world.hpp>
#include <glm/ext/matrix_double4x4.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <map>

namespace diorama {
namespace {

NodeId labelledAbove(const World& world, NodeId node) {
  while (node && world.get<Label>(node) == nullptr) node = world.parent(node);
  return node;
}

/// Whether a box stays a box that is parallel to the axes.
bool keepsAxes(const Affine& matrix) {
  return std::ranges::all_of(matrix.rows, [](const Vec4& row) {
    const Vec3 size = glm::abs(Vec3(row));
    return size.x + size.y + size.z <= std::max({size.x, size.y, size.z}) * 1.00001F;
  });
}

void addGeometry(const Geometry& geometry, const Affine& matrix, Bounds& box) {
  if (keepsAxes(matrix)) return box.add(matrix * geometry.bounds);
  for (const Vec3 position : geometry.positions) box.add(matrix.point(position));
}

/// `matrix` leads from the node's space to the object's.
void addToOwnBounds(const World& world, NodeId node, const Affine& matrix, Bounds& box) {
  if (const std::optional<NodeMesh> drawn = world.mesh(node)) {
    const Affine scaled = matrix * toAffine(Transform{.scale = drawn->scale});
    for (const Primitive& primitive : drawn->mesh->primitives) {
      if (drawn->mesh->instances.empty()) addGeometry(*primitive.geometry, scaled, box);
      for (const Affine& copy : drawn->mesh->instances) addGeometry(*primitive.geometry, scaled * copy, box);
    }
  }
  for (const NodeId child : world.children(node)) {
    if (world.visible(child) && world.get<Label>(child) == nullptr)
      addToOwnBounds(world, child, matrix * toAffine(world.transform(child)), box);
  }
}

std::array<double, 9> intrinsicsOf(const Camera& camera, double width, double height) {
  const double focal =
      camera.ortho > 0 ? height / camera.ortho : height / 2 / std::tan(glm::radians<double>(camera.fov) / 2);
  return {focal, 0, width / 2, 0, focal, height / 2, 0, 0, 1};
}

/// The matrix, with the numbers that a reader of its JSON gets.
glm::dmat4 asWritten(const Affine& matrix) {
  const Mat4 floats = toMat4(matrix);
  glm::dmat4 written;
  for (int i = 0; i < 16; ++i) written[i / 4][i % 4] = Value(floats[i / 4][i % 4]).asNumber();
  return written;
}

glm::dmat4 shiftBy(DVec3 offset) { return glm::translate(glm::dmat4(1), offset); }

Value byColumns(const glm::dmat4& matrix) {
  Value numbers;
  for (int i = 0; i < 16; ++i) numbers.push(matrix[i / 4][i % 4] + 0.);
  return numbers;
}

/// Fills the mask, and each object's box and count of pixels. `objectOfId` has the mask's number for each id.
void measureObjects(const Surfaces& surfaces, const std::vector<std::uint32_t>& objectOfId, Labels& labels) {
  std::vector<std::array<int, 4>> spans(labels.objects.size(), {surfaces.width, surfaces.height, 0, 0});
  labels.mask.reserve(surfaces.ids.size());
  for (int y = 0; y < surfaces.height; ++y) {
    for (int x = 0; x < surfaces.width; ++x) {
      const std::uint32_t number = labels.mask.emplace_back(objectOfId[surfaces.ids[labels.mask.size()]]);
      if (number == 0) continue;
      ++labels.objects[number - 1].pixels;
      auto& span = spans[number - 1];
      span = {std::min(span[0], x), std::min(span[1], y), std::max(span[2], x + 1), y + 1};
    }
  }
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const auto [left, top, right, bottom] = spans[i];
    labels.objects[i].box = {left, top, right - left, bottom - top};
  }
}

}  // namespace

Labels labelsOf(const World& world, const View& view, const Surfaces& surfaces) {
  const DVec3 origin = originNear(view.exactPosition());
  Labels labels{.width = surfaces.width,
                .height = surfaces.height,
                .intrinsics = intrinsicsOf(view.camera, surfaces.width, surfaces.height),
                .orthographic = view.camera.ortho > 0,
                .cameraToWorld = toAffine(Transform{view.from(origin).position, view.rotation}),
                .origin = origin};
  labels.worldToCamera =
      toAffine(Transform{.scale = {1, -1, -1}}) * inverse(labels.cameraToWorld).value_or(Affine{});

  const auto precedes = [&](NodeId a, NodeId b) { return world.precedes(a, b); };
  std::map<NodeId, std::vector<std::size_t>, decltype(precedes)> idsOfObject(precedes);
  for (std::size_t i = 0; i < surfaces.nodes.size(); ++i) {
    if (const NodeId object = labelledAbove(world, surfaces.nodes[i])) idsOfObject[object].push_back(i + 1);
  }
  std::vector<std::uint32_t> objectOfId(surfaces.nodes.size() + 1);
  for (const auto& [node, ids] : idsOfObject) {
    LabelledObject& object =
        labels.objects.emplace_back(LabelledObject{.node = node,
                                                   .address = world.address(node),
                                                   .className = world.get<Label>(node)->className,
                                                   .worldMatrix = world.worldMatrixFrom(origin, node)});
    addToOwnBounds(world, node, {}, object.bounds);
    for (const std::size_t id : ids) objectOfId[id] = static_cast<std::uint32_t>(labels.objects.size());
  }
  measureObjects(surfaces, objectOfId, labels);

  world.forEach<Label>([&](NodeId, const Label& label) {
    const auto place = std::ranges::lower_bound(labels.classes, label.className);
    if (place == labels.classes.end() || *place != label.className)
      labels.classes.insert(place, label.className);
  });
  return labels;
}

std::vector<std::uint32_t> Labels::classMask() const {
  std::vector<std::uint32_t> numbers{0};
  for (const LabelledObject& object : objects)
    numbers.push_back(
        static_cast<std::uint32_t>(std::ranges::find(classes, object.className) - classes.begin()) + 1);
  std::vector<std::uint32_t> byClass(mask.size());
  std::ranges::transform(mask, byClass.begin(), [&](std::uint32_t number) { return numbers[number]; });
  return byClass;
}

Value Labels::toJson() const {
  Value::Array listed;
  for (const LabelledObject& object : objects) {
    listed.emplace_back(
        Value::Object{{"id", listed.size() + 1},
                      {"address", object.address},
                      {"class", object.className},
                      {"box", Value::Array(object.box.begin(), object.box.end())},
                      {"pixels", object.pixels},
                      {"worldMatrix", byColumns(shiftBy(origin) * asWritten(object.worldMatrix))},
                      {"bounds", Value::Object{{"min", object.bounds.min}, {"max", object.bounds.max}}}});
  }
  return Value::Object{
      {"camera", Value::Object{{"width", width},
                               {"height", height},
                               {"K", Value::Array(intrinsics.begin(), intrinsics.end())},
                               {"orthographic", orthographic},
                               {"worldMatrix", byColumns(shiftBy(origin) * asWritten(cameraToWorld))},
                               {"worldToCamera", byColumns(asWritten(worldToCamera) * shiftBy(-origin))}}},
      {"classes", Value::Array(classes.begin(), classes.end())},
      {"objects", std::move(listed)}};
}

}  // namespace diorama
