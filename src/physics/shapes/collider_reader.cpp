#include "physics/shapes/collider_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace diorama::physics {
namespace {

using Wanted = Collider::Shape;
using SpecKind = ShapeSpec::Kind;

constexpr std::string_view kColliderTopic = "Collider";
/// A plane is a box of this depth below its surface, in metres.
constexpr float kPlaneDepth = 0.1F;
constexpr float kSmallestSize = 1e-4F;
constexpr float kLargestSize = 1e7F;

bool isSimple(Wanted shape) {
  return shape != Wanted::Auto && shape != Wanted::Hull && shape != Wanted::Mesh;
}

/// With sizes but no shape, it is the shape that those are the sizes of.
Collider withShape(const World& world, NodeId node, Collider collider) {
  if (collider.shape != Wanted::Auto) return collider;
  if (collider.radius > 0) collider.shape = Wanted::Sphere;
  if (collider.radius > 0 || collider.height > 0) {
    const std::string_view own = world.mesh(node).value_or(NodeMesh{}).shape;
    if (collider.height > 0 || own == "cylinder" || own == "capsule")
      collider.shape = own == "cylinder" ? Wanted::Cylinder : Wanted::Capsule;
  }
  if (collider.size != Vec3(0)) collider.shape = Wanted::Box;
  return collider;
}

/// A size that is given, and that its shape does not have; else "".
std::string_view unusedSize(const Collider& collider) {
  const bool isRound = isSimple(collider.shape) && collider.shape != Wanted::Box;
  if (collider.size != Vec3(0) && collider.shape != Wanted::Box) return "size";
  if (collider.radius > 0 && !isRound) return "radius";
  return collider.height > 0 && (!isRound || collider.shape == Wanted::Sphere) ? "height" : "";
}

/// Whether its fields give all its sizes.
bool isSized(const Collider& collider) {
  if (collider.shape == Wanted::Box) return glm::all(glm::greaterThan(collider.size, Vec3(0)));
  return isSimple(collider.shape) && collider.radius > 0 &&
         (collider.shape == Wanted::Sphere || collider.height > 0);
}

/// Why its numbers make no sense, with the field; nothing if they do.
std::optional<std::string_view> wrongField(const Collider& collider) {
  const auto isSize = [](float number) { return number >= 0 && number <= kLargestSize; };
  if (!isSize(collider.size.x) || !isSize(collider.size.y) || !isSize(collider.size.z)) return "size";
  if (!isSize(collider.radius)) return "radius";
  if (!isSize(collider.height)) return "height";
  if (!isSize(glm::length(collider.offset))) return "offset";
  if (!isSize(collider.friction)) return "friction";
  return isSize(collider.bounce) ? std::nullopt : std::optional<std::string_view>("bounce");
}

Affine scaledBy(const Affine& matrix, Vec3 scale) { return matrix * toAffine(Transform{.scale = scale}); }

/// A pose has no hash, and changes in every frame, so a skinned mesh collides at rest.
template <class Visit>
void forEachSurface(const Mesh& mesh, const Affine& matrix, Visit visit) {
  for (std::size_t copy = 0; copy < std::max<std::size_t>(mesh.instances.size(), 1); ++copy) {
    for (const Primitive& primitive : mesh.primitives) {
      const std::shared_ptr<const Geometry>& geometry =
          primitive.geometry->rest ? primitive.geometry->rest : primitive.geometry;
      if (geometry->topology == Topology::Triangles && geometry->indices.size() >= 3)
        visit(geometry, mesh.instances.empty() ? matrix : matrix * mesh.instances[copy]);
    }
  }
}

Vec3 lengthsOfAxes(const Affine& matrix) {
  return {glm::length(matrix.axis(0)), glm::length(matrix.axis(1)), glm::length(matrix.axis(2))};
}

/// Why a matrix cannot place a shape; empty if it can.
std::string_view faultOfScale(const Affine& matrix) {
  const Vec3 lengths = lengthsOfAxes(matrix);
  if (!glm::all(glm::greaterThan(lengths, Vec3(1e-9F)))) return "a zero scale";
  if (!glm::all(glm::lessThan(lengths, Vec3(kLargestSize))) || !(glm::length(matrix.position()) < 1e12F))
    return "a scale or a position that is too large";
  // A turn under a flattened parent leaves every axis a length.
  return std::abs(determinant(scaledBy(matrix, 1.F / lengths))) > 1e-6F ? "" : "a zero scale";
}

/// Points on the surface of a simple shape, whose hull is that shape or a close likeness.
std::shared_ptr<const Geometry> surfacePointsOf(const ShapeSpec& spec) {
  auto geometry = std::make_shared<Geometry>();
  const bool isBox = spec.kind == SpecKind::Box;
  const bool isDomed = spec.kind == SpecKind::Sphere || spec.kind == SpecKind::Capsule;
  const Vec3 half = spec.size / 2.F;
  const float dome = isDomed ? half.x : 0;
  const int sides = isBox ? 4 : 24;
  const int rings = isDomed ? 6 : 0;
  for (int ring = 0; ring <= rings; ++ring) {
    const float rise = glm::radians(15.F * static_cast<float>(ring));
    for (int side = 0; side < sides; ++side) {
      const float angle = glm::radians(360.F * static_cast<float>(side) / static_cast<float>(sides));
      const Vec2 out = isBox ? Vec2(side < 2 ? 1 : -1, side % 2 == 0 ? 1 : -1)
                             : std::cos(rise) * Vec2(std::cos(angle), std::sin(angle));
      for (const float end : {1.F, -1.F})
        geometry->positions.emplace_back(out.x * half.x, end * (half.y - dome + dome * std::sin(rise)),
                                         out.y * half.z);
    }
  }
  seal(*geometry);
  return geometry;
}

}  // namespace

bool isSheared(const Affine& matrix) {
  constexpr float kMostShear = 2e-3F;
  const Vec3 lengths = lengthsOfAxes(matrix);
  for (int axis = 0; axis < 3; ++axis) {
    const int next = (axis + 1) % 3;
    if (std::abs(glm::dot(matrix.axis(axis), matrix.axis(next))) > kMostShear * lengths[axis] * lengths[next])
      return true;
  }
  return false;
}

std::string_view faultOfMatrix(const Affine& matrix) {
  if (const std::string_view fault = faultOfScale(matrix); !fault.empty()) return fault;
  return isSheared(matrix) ? "a sheared scale, from turning under a parent that is scaled unevenly" : "";
}

bool isOwner(const World& world, NodeId node) {
  return world.get<Body>(node) != nullptr || world.get<Character>(node) != nullptr;
}

bool ColliderReader::isUnloaded(NodeId node) const {
  const std::optional<Cell> cell = streaming_.cell(node);
  return cell && cell->state != CellState::Loaded;
}

/// Around the meshes at and below the node, hidden ones too, in the world.
Bounds ColliderReader::boundsOfMeshes(NodeId node) const {
  Bounds box;
  const auto add = [&](NodeId each) {
    const std::optional<NodeMesh> drawn = world_.mesh(each);
    if (!drawn) return;
    forEachSurface(*drawn->mesh, scaledBy(world_.worldMatrix(each), drawn->scale),
                   [&](const auto& geometry, const Affine& placed) { box.add(placed * geometry->bounds); });
  };
  world_.hasChildren(node) ? world_.forEach(add, node) : add(node);
  return box;
}

/// A node with a collider or a body of its own is not part of the one above.
void ColliderReader::gather(NodeId node, std::vector<Drawn>& meshes, std::vector<NodeId>& sources) const {
  if (std::optional<NodeMesh> mesh = world_.mesh(node))
    meshes.push_back({node, std::move(*mesh), world_.worldMatrixFrom(origin_, node)});
  if (!world_.hasChildren(node)) return;
  for (const NodeId child : world_.children(node)) {
    sources.push_back(child);
    if (world_.active(child) && world_.get<Collider>(child) == nullptr && !isOwner(world_, child))
      gather(child, meshes, sources);
  }
}

std::optional<std::vector<ColliderReader::Drawn>> ColliderReader::meshesOf(NodeId node,
                                                                           const Collider& collider,
                                                                           std::vector<NodeId>& sources) {
  std::vector<Drawn> meshes;
  if (isSized(collider)) return meshes;
  if (!collider.model.path.empty()) {
    const Result<std::vector<ModelMesh>> model = world_.modelMeshes(collider.model.path);
    if (!model) {
      problems_.report(node, kColliderTopic, "components.Collider.model",
                       "its model does not load: " + model.error().first().message, Severity::Error,
                       model.error().first().code);
      return std::nullopt;
    }
    for (const ModelMesh& part : *model)
      meshes.push_back({node, {part.mesh}, world_.worldMatrixFrom(origin_, node) * part.matrix});
  } else if (std::optional<NodeMesh> own = world_.mesh(node); own && !own->shape.empty()) {
    meshes.push_back({node, std::move(*own), world_.worldMatrixFrom(origin_, node)});
  } else {
    const std::size_t first = sources.size();
    gather(node, meshes, sources);
    // Its shape comes with a cell.
    const auto isAway = [&](NodeId each) { return isUnloaded(each); };
    if (meshes.empty() && (isAway(node) || std::ranges::any_of(std::span(sources).subspan(first), isAway))) {
      problems_.clear(node, kColliderTopic);
      return std::nullopt;
    }
  }
  std::erase_if(meshes, [](const Drawn& drawn) {
    bool hasSurface = false;
    forEachSurface(*drawn.mesh.mesh, {}, [&](const auto&, const Affine&) { hasSurface = true; });
    return !hasSurface;
  });
  return meshes;
}

void ColliderReader::add(const ShapeSpec& spec, const btTransform& pose, std::vector<Piece>& pieces) {
  std::shared_ptr<const Shape> shape = shapes_.get(spec);
  const btTransform centred = pose * poseAt(shape->centre);
  pieces.push_back({std::move(shape), centred});
}

/// Bullet's shapes take a scale and a pose, so the shear goes into their points.
void ColliderReader::addSheared(const std::shared_ptr<const Geometry>& geometry, const Affine& matrix,
                                bool asTriangles, std::vector<Piece>& pieces) {
  Transform place = decompose(matrix);
  place.scale = Vec3(1);
  Affine shear = toAffine(Transform{.rotation = glm::conjugate(place.rotation)}) * matrix;
  for (Vec4& row : shear.rows) row.w = 0;
  if (!asTriangles) return add({SpecKind::Hull, Vec3(1), {{geometry, shear}}}, poseOf(place), pieces);
  auto sheared = std::make_shared<Geometry>();
  sheared->indices = geometry->indices;
  for (const Vec3 position : geometry->positions) sheared->positions.push_back(shear.point(position));
  seal(*sheared);
  add({SpecKind::Triangles, Vec3(1), {{std::move(sheared), {}}}}, poseOf(place), pieces);
}

void ColliderReader::addSimple(const Collider& collider, const Affine& matrix,
                               const std::vector<Drawn>& meshes, std::vector<Piece>& pieces) {
  Bounds box;
  const Affine toNode = inverse(matrix).value_or(Affine{});
  for (const Drawn& drawn : meshes) {
    forEachSurface(*drawn.mesh.mesh, scaledBy(toNode * drawn.matrix, drawn.mesh.scale),
                   [&](const auto& geometry, const Affine& placed) { box.add(placed * geometry->bounds); });
  }
  if (box.empty()) box = {Vec3(-0.5F), Vec3(0.5F)};
  const Vec3 fit = box.size();
  const auto given = [](float size, float fitting) { return size > 0 ? size : fitting; };
  const float across =
      given(2 * collider.radius, std::max({fit.x, fit.z, collider.shape == Wanted::Sphere ? fit.y : 0}));
  ShapeSpec spec{SpecKind::Cylinder, {across, given(collider.height, fit.y), across}};
  if (collider.shape == Wanted::Box)
    spec = {SpecKind::Box,
            {given(collider.size.x, fit.x), given(collider.size.y, fit.y), given(collider.size.z, fit.z)}};
  if (collider.shape == Wanted::Sphere) spec = {SpecKind::Sphere, Vec3(across)};
  if (collider.shape == Wanted::Capsule)
    spec = {SpecKind::Capsule, {across, std::max(spec.size.y, across), across}};

  if (isSheared(matrix))
    return addSheared(surfacePointsOf(spec), matrix * toAffine(Transform{box.center()}), false, pieces);
  Transform place = decompose(matrix);
  place.position = matrix.point(box.center());
  spec.size = glm::max(glm::abs(spec.size * place.scale), kSmallestSize);
  add(spec, poseOf(place), pieces);
}

void ColliderReader::addHull(const Affine& matrix, const std::vector<Drawn>& meshes,
                             std::vector<Piece>& pieces) {
  Transform place = decompose(matrix);
  place.scale = Vec3(1);
  const Affine toPose = inverse(toAffine(place)).value_or(Affine{});
  ShapeSpec spec{SpecKind::Hull};
  for (const Drawn& drawn : meshes) {
    forEachSurface(
        *drawn.mesh.mesh, scaledBy(toPose * drawn.matrix, drawn.mesh.scale),
        [&](const auto& geometry, const Affine& placed) { spec.meshes.push_back({geometry, placed}); });
  }
  add(spec, poseOf(place), pieces);
}

/// Returns false for a mesh that is no shape of Bullet's.
bool ColliderReader::addBuiltIn(const Drawn& drawn, const Transform& place, std::vector<Piece>& pieces) {
  const std::string_view shape = drawn.mesh.shape;
  const Vec3 size = glm::max(glm::abs(drawn.mesh.scale * place.scale), kSmallestSize);
  if (shape == "plane") {
    const btVector3 below(0, std::copysign(kPlaneDepth, place.scale.y) / -2, 0);
    add({SpecKind::Box, {size.x, kPlaneDepth, size.z}}, poseOf(place) * poseAt(below), pieces);
    return true;
  }
  for (const auto& [name, kind] :
       {std::pair("box", SpecKind::Box), std::pair("sphere", SpecKind::Sphere),
        std::pair("capsule", SpecKind::Capsule), std::pair("cylinder", SpecKind::Cylinder)}) {
    if (shape == name) return add({kind, size}, poseOf(place), pieces), true;
  }
  return false;
}

/// Returns false if a mesh had to be left out.
bool ColliderReader::addEach(NodeId node, const std::vector<Drawn>& meshes, bool asTriangles,
                             bool exactShapes, std::vector<Piece>& pieces) {
  bool whole = true;
  const auto fits = [&](const Drawn& drawn, const Affine& matrix) {
    const std::string_view fault = faultOfScale(matrix);
    if (fault.empty()) return true;
    problems_.report(
        node, kColliderTopic, "components.Collider",
        fmt::format("it leaves out {}, which has {}; give the collider a `shape`, such as \"hull\"",
                    Value(world_.address(drawn.node)).text(), fault));
    return whole = false;
  };
  const auto addMesh = [&](const Drawn& drawn) {
    if (!fits(drawn, drawn.matrix)) return;
    if (exactShapes && !isSheared(drawn.matrix) && addBuiltIn(drawn, decompose(drawn.matrix), pieces)) return;
    // A cone and a ramp are convex.
    const bool hollow = asTriangles && (!exactShapes || drawn.mesh.shape.empty());
    forEachSurface(*drawn.mesh.mesh, scaledBy(drawn.matrix, drawn.mesh.scale),
                   [&](const auto& geometry, const Affine& matrix) {
                     if (!fits(drawn, matrix)) return;
                     if (isSheared(matrix)) return addSheared(geometry, matrix, hollow, pieces);
                     const Transform place = decompose(matrix);
                     add(hollow ? ShapeSpec{SpecKind::Triangles, place.scale, {{geometry, {}}}}
                                : ShapeSpec{SpecKind::Hull,
                                            Vec3(1),
                                            {{geometry, toAffine(Transform{.scale = place.scale})}}},
                         poseOf(place), pieces);
                   });
  };
  for (const Drawn& drawn : meshes) {
    if (drawn.node == node || !isFar(drawn.matrix.position())) {
      addMesh(drawn);
      continue;
    }
    // A mesh that is far from its collider, as in a model in map coordinates, is measured from itself.
    const DVec3 place = world_.exactWorldPosition(drawn.node);
    const std::size_t first = pieces.size();
    addMesh({drawn.node, drawn.mesh, world_.worldMatrixFrom(place, drawn.node)});
    for (std::size_t i = first; i < pieces.size(); ++i)
      pieces[i].pose.getOrigin() += toBullet(place - origin_);
  }
  return whole;
}

void ColliderReader::read(NodeId node, const Collider& given, Use use, std::vector<Piece>& pieces,
                          std::vector<NodeId>& sources) {
  const Collider collider = withShape(world_, node, given);
  Affine matrix = world_.worldMatrix(node);
  origin_ = isFar(matrix.position()) ? world_.exactWorldPosition(node) : DVec3(0);
  if (isFar(matrix.position())) matrix = world_.worldMatrixFrom(origin_, node);
  if (const std::optional<std::string_view> field = wrongField(collider)) {
    return problems_.report(
        node, kColliderTopic, fmt::format("components.Collider.{}", *field),
        fmt::format("its {} is out of range, so it collides with nothing; use numbers from 0 to ten million",
                    *field));
  }
  if (const std::string_view fault = faultOfScale(matrix); !fault.empty()) {
    return problems_.report(node, kColliderTopic, "scale",
                            fmt::format("the node has {}, so it collides with nothing; correct the scale, or "
                                        "make the node inactive",
                                        fault));
  }
  const std::optional<std::vector<Drawn>> meshes = meshesOf(node, collider, sources);
  if (!meshes) return;
  if (meshes->empty() && !isSimple(collider.shape)) {
    return problems_.report(node, kColliderTopic, "components.Collider",
                            R"(there is no mesh at or below the node to take a shape from; give one, as in )"
                            R"("shape": "box", "size": [1, 1, 1])",
                            Severity::Warning, "no-shape");
  }

  const std::size_t first = pieces.size();
  bool isRight = true;
  if (isSimple(collider.shape)) {
    addSimple(collider, matrix, *meshes, pieces);
  } else if (collider.shape == Wanted::Hull) {
    addHull(matrix, *meshes, pieces);
  } else if (collider.shape == Wanted::Mesh && use == Use::Dynamic) {
    problems_.report(
        node, kColliderTopic, "components.Collider.shape",
        R"(a "mesh" has no inside, so it cannot be part of a dynamic body, and its hull stands in; )"
        R"(write "hull" or "auto", or make the body kinematic)");
    addHull(matrix, *meshes, pieces);
    isRight = false;
  } else {
    isRight = addEach(node, *meshes, use == Use::Unmoved || collider.shape == Wanted::Mesh,
                      collider.shape == Wanted::Auto, pieces);
  }
  for (std::size_t i = first; i < pieces.size(); ++i)
    pieces[i].pose.getOrigin() += toBullet(origin_) + toBullet(matrix.direction(collider.offset));
  if (!isRight) return;
  if (unusedSize(collider).empty()) return problems_.clear(node, kColliderTopic);
  problems_.report(
      node, kColliderTopic, fmt::format("components.Collider.{}", unusedSize(collider)),
      fmt::format("its shape has no {}; take that out, or give it another `shape`", unusedSize(collider)),
      Severity::Warning, "no-effect");
}

Bounds ColliderReader::roughBounds(NodeId node, const Collider& given, bool tight) {
  const Collider collider = withShape(world_, node, given);
  const Affine matrix = world_.worldMatrix(node);
  if (!collider.model.path.empty() || wrongField(collider) || !unusedSize(collider).empty() ||
      !faultOfMatrix(matrix).empty())
    return {};
  Bounds box{matrix.position(), matrix.position()};
  if (!isSized(collider)) {
    if (!tight && extent_.first != node.instance()) extent_ = {node.instance(), world_.extent(node)};
    box = tight ? boundsOfMeshes(node) : extent_.second;
    if (box.empty()) return {};
  }
  // A simple shape that is fitted to a box may reach beyond it, by less than its diagonal.
  const float own =
      glm::length(collider.offset) + glm::length(collider.size) + 2 * collider.radius + collider.height;
  const float scale = glm::length(matrix.axis(0)) + glm::length(matrix.axis(1)) + glm::length(matrix.axis(2));
  const float rounding = isFar(matrix.position()) ? 2e-6F * glm::length(matrix.position()) : 0;
  const float reach =
      rounding + own * scale + kPlaneDepth + (isSimple(collider.shape) ? glm::length(box.size()) : 0);
  return {box.min - reach, box.max + reach};
}

}  // namespace diorama::physics
