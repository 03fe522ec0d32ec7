// GridMap, MultiMesh and Path3D keep in one array what Diorama has as nodes.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <glm/gtc/matrix_transform.hpp>

#include "godot/resources/colliders.hpp"
#include "godot/resources/materials.hpp"
#include "godot/resources/meshes.hpp"
#include "godot/scenes/describe.hpp"
#include "godot/scenes/difference.hpp"
#include "godot/values.hpp"

namespace diorama::godot {

struct ItemPrefab {
  std::string path;
  /// The addresses of its colliders, where "" is the root.
  std::vector<std::string> colliders;
};

namespace {

/// A curve between two points of a path becomes this many straight pieces.
constexpr int kStepsOfACurve = 6;

Value drawingFields(Context& context, const Drawable& drawable, const Properties& overrides) {
  Value fields = drawable.source;
  paint(context, drawable, overrides, fields);
  return fields;
}

/// A prefab whose root has the fields of the pieces that stand at its origin. The others are its nodes.
Value prefabOf(const std::vector<Piece>& pieces, std::vector<std::string>& colliders) {
  Value root = Value::Object{};
  Value::Object nodes;
  for (const Piece& piece : pieces) {
    const auto has = [&](const char* key) { return piece.fields.find(key) != nullptr; };
    const bool fitsRoot = piece.under.empty() && !piece.name.ends_with("shear") && !has("position") &&
                          !has("eulerAngles") && !has("scale") &&
                          !(has("components") && root.find("components") != nullptr);
    if (has("components")) colliders.push_back(fitsRoot ? "" : piece.name);
    if (fitsRoot) {
      setAll(root, withoutDefaults(piece.fields));
    } else if (piece.under.empty()) {
      nodes.emplace_back(piece.name, inUsualOrder(withoutDefaults(piece.fields)));
    } else {
      objectAt(nodes.back().second, "children").set(piece.name, withoutDefaults(piece.fields));
    }
  }
  Value document = Value::Object{{"diorama", 2}, {"root", std::move(root)}};
  if (!nodes.empty()) document.set("nodes", std::move(nodes));
  return document;
}

std::shared_ptr<ItemPrefab> convertItem(Context& context, const std::string& path, const Properties& item) {
  std::vector<Piece> pieces;
  if (const Drawable* drawable = drawableOf(context, item["mesh"])) {
    Value fields = drawingFields(context, *drawable, {});
    if (item["mesh_cast_shadow"].asInteger(1) == 0) fields.set("castShadows", false);
    addPiece(pieces, "shape", std::move(fields), item["mesh_transform"].asMatrix() * drawable->placement);
  }
  const std::vector<Variant>& shapes = item["shapes"].items;
  for (std::size_t index = 0; index < shapes.size(); index += 2) {
    Value collider = colliderOf(context, shapes[index]);
    if (collider.isNull()) continue;
    // A shape that is only moved needs no node of its own in each cell.
    Matrix place = index + 1 < shapes.size() ? shapes[index + 1].asMatrix() : Matrix(1);
    if (glm::dmat3(place) == glm::dmat3(1) && place != Matrix(1) && collider.find("offset") == nullptr)
      collider.set("offset", pointValue(std::exchange(place, Matrix(1))[3]));
    addPiece(pieces, index == 0 ? "collider" : fmt::format("collider{}", index / 2 + 1),
             Value::Object{{"components", Value::Object{{"Collider", collider}}}}, place);
  }
  auto prefab = std::make_shared<ItemPrefab>(ItemPrefab{path});
  context.addDocument(path, prefabOf(pieces, prefab->colliders));
  context.count("items of mesh libraries, as prefabs");
  return prefab;
}

/// One of the 24 ways to turn a cube: one of six that choose its Z axis, and then quarter turns about the
/// world's.
Matrix cellTurn(std::uint32_t index) {
  static const std::array<Vec3, 6> kFirstTurns{
      {{0, 0, 0}, {90, 0, 0}, {180, 0, 0}, {270, 0, 0}, {0, 90, 0}, {180, -90, 0}}};
  Matrix turn = toMat4(toAffine(Transform{.rotation = fromEuler(Vec3(0, 0, 90 * (index % 4))) *
                                                      fromEuler(kFirstTurns[index / 4 % 6])}));
  for (int axis = 0; axis < 3; ++axis) turn[axis] = glm::round(turn[axis]);
  return turn;
}

/// What a cell must say of its colliders, since the library does not know the GridMap's layers.
Value contactOverrides(const ItemPrefab& item, const Value& contacts) {
  Value fields = Value::Object{{"prefab", fileAt(item.path)}};
  const Value change = Value::Object{{"components", Value::Object{{"Collider", contacts}}}};
  for (const std::string& address : contacts.size() > 0 ? item.colliders : std::vector<std::string>())
    setAll(address.empty() ? fields : objectAt(objectAt(fields, "overrides"), address), change);
  return fields;
}

}  // namespace

void addPiece(std::vector<Piece>& pieces, const std::string& name, Value fields, const Matrix& matrix) {
  Placement placement = placementOfMatrix(matrix);
  const std::string under = placement.parent.isNull() ? "" : name + "_shear";
  if (!under.empty()) pieces.push_back({under, "", std::move(placement.parent)});
  setAll(fields, placement.node);
  pieces.push_back({name, under, std::move(fields)});
}

void convertLibrary(Context& context, const Resource& library) {
  const auto [known, isNew] = context.libraries.try_emplace(&library);
  if (!isNew) return;
  std::map<int, Properties> items;
  for (const auto& [name, value] : library.properties.own) {
    const std::vector<std::string> words = namesIn(name);
    int id = -1;
    if (words.size() == 3 && words[0] == "item")
      std::from_chars(words[1].data(), words[1].data() + words[1].size(), id);
    if (id >= 0) items[id].own.push_back({words[2], value});
  }
  const std::string folder = context.outputPath(library, "");
  for (const auto& [id, item] : items) {
    const std::string name =
        item["name"].text.empty() ? fmt::format("item{}", id) : fileNameFrom(item["name"].text);
    known->second[id] =
        convertItem(context,
                    context.claim(fmt::format("{}/{}", folder, name), ".scene.json",
                                  fmt::format("{}::{}:{}", library.file->path, library.id, id)),
                    item);
  }
}

std::vector<Piece> cellsOf(Context& context, const Scene& scene, const Node& gridMap) {
  const Properties& properties = gridMap.properties;
  const Resource* library = context.resolve(properties["mesh_library"]);
  if (library == nullptr || library->type != "MeshLibrary") return {};
  convertLibrary(context, *library);
  const auto& items = context.libraries[library];

  const Point size = properties["cell_size"].asPoint(Point(2));
  const Point center(properties["cell_center_x"].asBool(true), properties["cell_center_y"].asBool(true),
                     properties["cell_center_z"].asBool(true));
  const Value contacts = withoutComponentDefaults("Collider", contactFields(context, gridMap));

  // A cell is three integers: X and Y, Z, and the item and its turn, in 16 bits each.
  std::map<std::array<std::int16_t, 3>, std::uint32_t> cells;
  const std::vector<double>& numbers = properties["data"]["cells"].numbers;
  const auto bits = [&](std::size_t at) {
    return isUsable(numbers[at]) ? static_cast<std::uint32_t>(static_cast<std::int64_t>(numbers[at])) : 0;
  };
  for (std::size_t at = 0; at + 2 < numbers.size(); at += 3)
    cells[{static_cast<std::int16_t>(bits(at)), static_cast<std::int16_t>(bits(at) >> 16U),
           static_cast<std::int16_t>(bits(at + 1))}] = bits(at + 2);

  std::vector<Piece> pieces;
  for (const auto& [at, content] : cells) {
    const auto item = items.find(static_cast<int>(content & 0xFFFFU));
    if (item == items.end()) {
      context.leaveOut("cells whose items are not in the library", placeOf(scene, gridMap));
      continue;
    }
    Matrix matrix = glm::scale(cellTurn(content >> 16U & 0x1FU), Point(properties["cell_scale"].asNumber(1)));
    matrix[3] = {(Point(at[0], at[1], at[2]) + center / 2.0) * size, 1};
    addPiece(pieces, fmt::format("{}_{}_{}", at[0], at[1], at[2]), contactOverrides(*item->second, contacts),
             matrix);
  }
  return pieces;
}

std::vector<Piece> copiesOf(Context& context, const Scene& scene, const Node& multiMesh) {
  const Resource* copies = context.resolve(multiMesh.properties["multimesh"]);
  if (copies == nullptr) return {};
  const Properties& properties = copies->properties;
  const Drawable* drawable = drawableOf(context, properties["mesh"], multiMesh.properties);
  if (drawable == nullptr) return {};
  if (properties["transform_format"].asInteger(0) == 0) {
    context.leaveOut("MultiMeshes with 2D transforms", placeOf(scene, multiMesh));
    return {};
  }

  // A node with a material of its own needs a prefab of its own.
  const Resource* material = context.resolve(multiMesh.properties["material_override"]);
  const std::string path = material == nullptr ? context.outputPath(*copies, ".scene.json")
                                               : context.partPath(placeOf(scene, multiMesh), ".scene.json");
  context.addDocument(
      path,
      Value::Object{{"diorama", 2},
                    {"root", withoutDefaults(drawingFields(context, *drawable, multiMesh.properties))}});
  if (material == nullptr && !drawable->surfaces.empty()) material = drawable->surfaces[0].material;
  const bool hasColors = properties["use_colors"].asBool();
  const bool showsColors =
      hasColors && material != nullptr && material->properties["vertex_color_use_as_albedo"].asBool();
  if (showsColors && drawable->surfaces.size() > 1)
    context.leaveOut("colours of MultiMeshes with several materials", placeOf(scene, multiMesh));

  const std::vector<double>& buffer = properties["buffer"].numbers;
  const std::size_t stride = 12 + (hasColors ? 4 : 0) + (properties["use_custom_data"].asBool() ? 4 : 0);
  std::size_t count =
      std::min<std::size_t>(properties["instance_count"].asInteger(0), buffer.size() / stride);
  if (const int visible = properties["visible_instance_count"].asInteger(-1, -1); visible >= 0)
    count = std::min<std::size_t>(count, visible);
  std::vector<Piece> pieces;
  for (std::size_t index = 0; index < count; ++index) {
    const double* numbers = &buffer[index * stride];
    Matrix matrix(1);
    for (int entry = 0; entry < 12; ++entry) matrix[entry % 4][entry / 4] = numbers[entry];
    Value fields = Value::Object{{"prefab", fileAt(path)}};
    if (showsColors && drawable->surfaces.size() == 1 && std::all_of(numbers + 12, numbers + 15, isUsable)) {
      Vec3 tint = glm::clamp(Point(numbers[12], numbers[13], numbers[14]), 0.0, 1.0);
      if (material->properties["vertex_color_is_srgb"].asBool()) tint = srgbToLinear(tint);
      const Vec3 own = materialOf(context, material).keys["color"].asColor().value_or(Vec3(1));
      fields.set("material", Value::Object{{"color", colorValue(linearToSrgb(tint * srgbToLinear(own)))}});
    }
    addPiece(pieces, std::to_string(index), std::move(fields), matrix * drawable->placement);
  }
  return pieces;
}

std::vector<Piece> waypointsOf(Context& context, const Node& path) {
  const Resource* curve = context.resolve(path.properties["curve"]);
  if (curve == nullptr) return {};
  // A point is its handle in, its handle out and its position.
  const std::vector<double>& numbers = curve->properties["_data"]["points"].numbers;
  const std::size_t count = numbers.size() / 9;
  const auto vector = [&](std::size_t point, int which) {
    const double* first = &numbers[9 * (point % count) + 3 * which];
    return Point(first[0], first[1], first[2]);
  };

  // FollowPath takes all the children of a node for waypoints.
  const Node* definition = &path;
  while (definition->base != nullptr) definition = definition->base;
  const std::string under = definition->children.empty() ? "" : "route";
  std::vector<Piece> pieces;
  if (!under.empty()) pieces.push_back({under, "", Value::Object{}});
  const auto add = [&](const std::string& name, const Point& position) {
    pieces.push_back({name, under, placementOfMatrix(glm::translate(Matrix(1), position)).node});
  };
  for (std::size_t point = 0; point < count; ++point) {
    const Point from = vector(point, 2);
    add(std::to_string(point), from);
    const bool goesOn = point + 1 < count || curve->properties["closed"].asBool();
    if (!goesOn || (vector(point, 1) == Point(0) && vector(point + 1, 0) == Point(0))) continue;
    const Point to = vector(point + 1, 2);
    for (int step = 1; step < kStepsOfACurve; ++step) {
      const double t = static_cast<double>(step) / kStepsOfACurve;
      const double s = 1 - t;
      add(fmt::format("{}_{}", point, step), s * s * s * from + 3 * s * s * t * (from + vector(point, 1)) +
                                                 3 * s * t * t * (to + vector(point + 1, 0)) +
                                                 t * t * t * to);
    }
  }
  return pieces;
}

}  // namespace diorama::godot
