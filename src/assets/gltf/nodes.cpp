#include "assets/gltf/nodes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <numbers>

#include "assets/content_pool.hpp"
#include "assets/gltf/accessor.hpp"
#include "assets/gltf/codes.hpp"
#include "assets/gltf/part_names.hpp"

namespace diorama {
namespace {

using NodeList = std::vector<std::size_t>;

/// The file's nodes, known to be trees.
struct GltfForest {
  std::vector<NodeList> children;
  NodeList roots;

  /// For each node, whether one of `tops` is above it.
  std::vector<bool> below(NodeList tops) const {
    std::vector<bool> reached(children.size());
    while (!tops.empty()) {
      const std::size_t node = tops.back();
      tops.pop_back();
      for (const std::size_t child : children[node]) {
        if (!reached[child]) tops.push_back(child);
        reached[child] = true;
      }
    }
    return reached;
  }
};

GltfForest checkedForest(const GltfFile& file, GltfNotes& notes) {
  const std::size_t count = file.nodes.size();
  GltfForest forest{std::vector<NodeList>(count)};
  std::vector<bool> hasParent(count);
  for (std::size_t node = 0; node < count; ++node) {
    for (const Json& reference : file.nodes[node]["children"].items()) {
      notes.attempt("that entry is left out", [&] {
        const std::size_t child = reference.index(count);
        if (child == node) reference.refuse("makes the node its own child");
        if (hasParent[child]) reference.refuse(fmt::format("gives node {} a second parent", child));
        hasParent[child] = true;
        forest.children[node].push_back(child);
      });
    }
  }
  for (std::size_t node = 0; node < count; ++node) {
    if (!hasParent[node]) forest.roots.push_back(node);
  }
  // With one parent each, the nodes that no root reaches are those in or below a cycle.
  const std::vector<bool> reached = forest.below(forest.roots);
  for (std::size_t node = 0; node < count; ++node) {
    if (hasParent[node] && !reached[node]) file.nodes[node].refuse("is in or below a cycle of children");
  }
  return forest;
}

/// Without a default the first scene serves. It is missing when there are none.
Json defaultScene(const GltfFile& file, GltfNotes& notes) {
  const std::vector<Json> scenes = file.root["scenes"].items();
  if (scenes.empty()) return {};
  Json scene = scenes[0];
  notes.attempt("the first scene is used", [&] {
    if (file.root["scene"]) scene = file.root["scene"].in(scenes);
  });
  return scene;
}

NodeList rootsOfScene(const Json& scene, const GltfForest& forest, GltfNotes& notes) {
  if (!scene) return forest.roots;
  NodeList roots;
  std::vector<bool> placed(forest.children.size());
  for (const Json& reference : scene["nodes"].items()) {
    notes.attempt("that entry is left out", [&] {
      const std::size_t node = reference.index(placed.size());
      if (placed[node]) reference.refuse(fmt::format("puts node {} into the scene a second time", node));
      placed[node] = true;
      roots.push_back(node);
    });
  }
  // Exporters do list nodes that have a parent. Such a one is a root unless the scene holds it anyway.
  const std::vector<bool> held = forest.below(roots);
  std::erase_if(roots, [&](std::size_t node) { return held[node]; });
  return roots;
}

Quat unitRotation(Vec4 xyzw) {
  const double length = glm::length(glm::dvec4(xyzw));
  if (length == 0) return {1, 0, 0, 0};
  if (std::abs(length - 1) > 1e-6) xyzw = Vec4(glm::dvec4(xyzw) / length);
  return {xyzw.w, xyzw.x, xyzw.y, xyzw.z};
}

/// Whether they differ by no more than rounding does, column by column.
bool sameButForRounding(const Affine& a, const Affine& b) {
  for (int column = 0; column < 3; ++column) {
    if (!(glm::distance(a.axis(column), b.axis(column)) <= 1e-6F * glm::length(a.axis(column)))) return false;
  }
  return true;
}

void readGltfPlacement(const Json& json, ModelNode& node) {
  if (json["matrix"]) {
    Mat4 matrix(1);
    json["matrix"].numbers({glm::value_ptr(matrix), 16});
    const Affine affine = toAffine(matrix);
    node.local = decompose(affine);
    if (!std::isfinite(glm::length(node.local.scale) + node.local.rotation.w))
      json["matrix"].refuse("is too large");
    if (!sameButForRounding(affine, toAffine(node.local))) node.matrix = affine;
    return;
  }
  Vec4 rotation(0, 0, 0, 1);
  json["translation"].numbers({glm::value_ptr(node.local.position), 3});
  json["rotation"].numbers({glm::value_ptr(rotation), 4});
  json["scale"].numbers({glm::value_ptr(node.local.scale), 3});
  node.local.rotation = unitRotation(rotation);
}

/// For a node that `readGltfPlacement` has accepted.
glm::dmat4 exactGltfPlacement(const Json& json) {
  glm::dmat4 matrix(1);
  if (json["matrix"]) {
    json["matrix"].exactNumbers({glm::value_ptr(matrix), 16});
    return matrix;
  }
  glm::dvec4 turn(0, 0, 0, 1);
  DVec3 scale(1);
  json["rotation"].exactNumbers({glm::value_ptr(turn), 4});
  json["scale"].exactNumbers({glm::value_ptr(scale), 3});
  matrix = glm::mat4_cast(glm::normalize(glm::dquat(turn.w, turn.x, turn.y, turn.z)));
  for (int axis = 0; axis < 3; ++axis) matrix[axis] *= scale[axis];
  json["translation"].exactNumbers({glm::value_ptr(matrix[3]), 3});
  return matrix;
}

/// A helper node with a bad transform stays at its parent. A mesh would then be in the wrong place.
void readGltfPlacements(const NodeOrder& order, Model& model, GltfNotes& notes) {
  std::vector<bool> placesMesh(model.nodes.size());
  for (std::size_t part = model.nodes.size(); part-- > 0;) {
    if (order.json[part]["mesh"]) placesMesh[part] = true;
    if (placesMesh[part] && model.nodes[part].parent >= 0) placesMesh[model.nodes[part].parent] = true;
  }
  for (std::size_t part = 0; part < model.nodes.size(); ++part) {
    const auto read = [&] { readGltfPlacement(order.json[part], model.nodes[part]); };
    if (placesMesh[part]) {
      read();
    } else if (!notes.attempt("the node stays at its parent", read)) {
      model.nodes[part].local = {};
    }
  }
  if (std::ranges::none_of(model.nodes, [](const ModelNode& node) { return isFar(node.local.position); }))
    return;
  for (std::size_t part = 0; part < model.nodes.size(); ++part) {
    const ModelNode& node = model.nodes[part];
    const bool isAtParent = node.local == Transform() && !node.matrix;
    model.exactLocals.push_back(isAtParent ? glm::dmat4(1) : exactGltfPlacement(order.json[part]));
  }
}

/// Any JSON, which a Value reads without complaint.
Value gltfExtras(const Json& holder) {
  const Json extras = holder["extras"];
  return extras ? Value::parse(extras.text()).value_or(Value()) : Value();
}

std::vector<Affine> placesOutside(const GltfFile& file, const GltfForest& forest, const NodeOrder& order,
                                  GltfNotes& notes) {
  std::vector<Affine> places(file.nodes.size());
  for (NodeList pending = forest.roots; !pending.empty();) {
    const std::size_t index = pending.back();
    pending.pop_back();
    if (order.partOf[index] >= 0) continue;
    ModelNode node;
    if (!notes.attempt("the node stays at its parent", [&] { readGltfPlacement(file.nodes[index], node); }))
      node.local = {};
    places[index] = places[index] * node.matrix.value_or(toAffine(node.local));
    for (const std::size_t child : forest.children[index]) {
      places[child] = places[index];
      pending.push_back(child);
    }
  }
  return places;
}

Light gltfLight(const Json& json) {
  const auto* kind = std::ranges::find(kGltfLightKinds, json["type"].string());
  if (kind == kGltfLightKinds.end()) json["type"].refuse("is not directional, point or spot");
  Light light{static_cast<LightKind>(kind - kGltfLightKinds.begin())};
  json["color"].numbers({glm::value_ptr(light.color), 3});
  light.color = linearToSrgb(glm::clamp(light.color, 0.F, 1.F));
  light.intensity = std::max(0.F, json["intensity"].number(1));
  if (json["range"].number(0) > 0) light.range = json["range"].number();
  if (light.kind == LightKind::Spot) {
    const float outer = json["spot"]["outerConeAngle"].number(std::numbers::pi_v<float> / 4);
    light.angle = std::clamp(glm::degrees(outer), 0.01F, 90.F);
    light.innerAngle = std::clamp(glm::degrees(json["spot"]["innerConeAngle"].number(0)), 0.F, light.angle);
  }
  return light;
}

Camera gltfCamera(const Json& json) {
  const bool flat = json["type"].string() == "orthographic";
  const Json lens = json[flat ? "orthographic" : "perspective"];
  Camera camera;
  camera.near = lens["znear"].number();
  camera.far = lens["zfar"].number(kInfinity);
  if (flat) camera.ortho = 2 * std::abs(lens["ymag"].number());
  if (!flat) camera.fov = glm::degrees(lens["yfov"].number());
  const bool sees =
      flat ? camera.ortho > 0 && camera.near >= 0 : camera.fov > 0 && camera.fov < 180 && camera.near > 0;
  if (!sees || camera.far <= camera.near) lens.refuse("describes a view with no volume");
  return camera;
}

std::vector<Affine> gltfInstances(const GltfFile& file, const Json& attributes) {
  std::optional<std::size_t> count;
  for (const auto& [name, reference] : attributes.members()) {
    const std::size_t size = reference.in(file.accessors)["count"].size();
    if (count.value_or(size) != size) attributes.refuse("have different counts");
    count = size;
  }
  file.spend(attributes, count.value_or(0) * sizeof(Affine));
  const auto column = [&]<class T>(std::string_view name, T fallback) {
    return attributes[name] ? Accessor::at(file, attributes[name]).read<T>()
                            : std::vector<T>(count.value_or(0), fallback);
  };
  const std::vector<Vec3> positions = column("TRANSLATION", Vec3(0));
  const std::vector<Vec4> rotations = column("ROTATION", Vec4(0, 0, 0, 1));
  const std::vector<Vec3> scales = column("SCALE", Vec3(1));
  std::vector<Affine> instances(positions.size());
  for (std::size_t i = 0; i < instances.size(); ++i) {
    instances[i] = toAffine(Transform{positions[i], unitRotation(rotations[i]), scales[i]});
  }
  return instances;
}

}  // namespace

NodeOrder readGltfNodes(const GltfFile& file, Model& model, GltfNotes& notes) {
  struct Pending {
    std::size_t node;
    int parent;
    std::string segment;
  };
  std::vector<Pending> pending;
  const auto addSiblings = [&](const NodeList& siblings, int parent) {
    std::vector<std::string_view> names;
    for (const std::size_t node : siblings) names.push_back(notes.nameOf(file.nodes[node]));
    std::vector<std::string> segments = partSegments(names);
    for (std::size_t i = siblings.size(); i-- > 0;)
      pending.push_back({siblings[i], parent, std::move(segments[i])});
  };

  const GltfForest forest = checkedForest(file, notes);
  std::vector<Json> cameras;
  std::vector<Json> lights;
  notes.attempt("the cameras are left out", [&] { cameras = file.root["cameras"].items(); });
  notes.attempt("the lights are left out",
                [&] { lights = file.root.at("extensions/KHR_lights_punctual/lights").items(); });
  NodeOrder order{std::vector<int>(file.nodes.size(), -1)};
  const Json scene = defaultScene(file, notes);
  model.settings = gltfExtras(scene)["diorama"];
  model.nodes.reserve(file.nodes.size());
  addSiblings(rootsOfScene(scene, forest, notes), -1);
  while (!pending.empty()) {
    Pending next = std::move(pending.back());
    pending.pop_back();
    const Json& json = order.json.emplace_back(file.nodes[next.node]);
    order.partOf[next.node] = static_cast<int>(model.nodes.size());
    ModelNode& node = model.nodes.emplace_back(ModelNode{std::move(next.segment), next.parent});
    node.extras = gltfExtras(json);
    notes.attempt("the light is left out", [&] {
      if (const Json light = json.at("extensions/KHR_lights_punctual/light"))
        node.light = gltfLight(light.in(lights));
    });
    notes.attempt("the camera is left out", [&] {
      if (json["camera"]) node.camera = gltfCamera(json["camera"].in(cameras));
    });
    notes.attempt("the node is visible", [&] {
      if (const Json visibility = json.at("extensions/KHR_node_visibility"))
        node.visible = !visibility["visible"] || visibility["visible"].flag();
    });
    addSiblings(forest.children[next.node], order.partOf[next.node]);
  }
  readGltfPlacements(order, model, notes);
  if (file.root["skins"]) order.placeOutside = placesOutside(file, forest, order, notes);
  return order;
}

void attachGltfMeshes(const GltfFile& file, const NodeOrder& order, const std::vector<GltfMesh>& meshes,
                      Model& model, GltfNotes& notes) {
  for (std::size_t part = 0; part < model.nodes.size(); ++part) {
    const Json& json = order.json[part];
    ModelNode& node = model.nodes[part];
    if (json["mesh"]) node.mesh = json["mesh"].in(meshes).plain;
    if (!node.mesh) continue;
    const GltfMesh& mesh = json["mesh"].in(meshes);
    file.spend(json, node.mesh->weights.size() * sizeof(float) + mesh.variants.size() * sizeof(node.mesh));
    node.variantMeshes = mesh.variants;
    node.weights = node.mesh->weights;
    if (!node.weights.empty())
      notes.attempt("those of its mesh stand", [&] { json["weights"].numbers(node.weights); });
    const Json attributes = json.at("extensions/EXT_mesh_gpu_instancing/attributes");
    if (!attributes) continue;
    const std::vector<Affine> instances = gltfInstances(file, attributes);
    const auto repeat = [&](std::shared_ptr<const Mesh>& single) {
      file.spend(json, single->primitives.size() * sizeof(Primitive) + instances.size() * sizeof(Affine));
      Mesh repeated = *single;
      repeated.instances = instances;
      seal(repeated);
      single = std::make_shared<const Mesh>(std::move(repeated));
    };
    repeat(node.mesh);
    std::ranges::for_each(node.variantMeshes, repeat);
  }
}

}  // namespace diorama
