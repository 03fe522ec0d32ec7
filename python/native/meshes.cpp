// What an exporter reads of a world: each node's values, and the geometry, materials and images that it
// draws.
#include <algorithm>
#include <diorama/animation.hpp>
#include <diorama/batches.hpp>
#include <diorama/mesh.hpp>
#include <diorama/parameter.hpp>
#include <glm/geometric.hpp>

#include "values.hpp"

namespace diorama::python {
namespace {

struct GeometryRef {
  std::shared_ptr<const Geometry> geometry;
};

struct ImageRef {
  std::shared_ptr<const Image> image;
};

py::bytes bytesOfHash(const ContentHash& hash) {
  return {reinterpret_cast<const char*>(hash.data()), sizeof(hash)};
}

template <class Vector>
FloatArray rowsOfVectors(const std::vector<Vector>& vectors) {
  return adopt<float>(vectors, {std::ssize(vectors), Vector::length()});
}

Value rowsOfAffine(const Affine& matrix) {
  Value::Array rows;
  for (const Vec4& row : matrix.rows) rows.emplace_back(Value::Array{row.x, row.y, row.z, row.w});
  return rows;
}

/// The local matrix of a node that its position, rotation and scale do not describe; else null.
Value shearedMatrixOf(const World& world, NodeId node) {
  const NodeId parent = world.parent(node);
  if (!parent || world.origin(node) == Origin::File) return {};
  const Affine above = world.worldMatrix(parent);
  const Affine actual = world.worldMatrix(node);
  const Affine plain = above * toAffine(world.transform(node));
  const auto agrees = [&](int axis) {
    return glm::distance(actual.axis(axis), plain.axis(axis)) <= 1e-4F * glm::length(actual.axis(axis));
  };
  if (agrees(0) && agrees(1) && agrees(2)) return {};
  const std::optional<Affine> back = inverse(above);
  if (!back) return {};
  Value rows = rowsOfAffine(*back * actual);
  // The product of two matrices of floats has lost the digits of a far place.
  const Value position = Value::position(world.exactPosition(node));
  for (std::size_t axis = 0; axis < 3; ++axis) rows.editItems()[axis].editItems()[3] = position[axis];
  return rows;
}

Value describeLight(const Light& light) {
  constexpr std::array kKinds{"sun", "point", "spot"};
  return Value::Object{{"kind", kKinds[static_cast<std::size_t>(light.kind)]},
                       {"color", srgbToLinear(light.color)},
                       {"intensity", light.intensity},
                       {"range", light.range < kInfinity ? Value(light.range) : Value()},
                       {"angle", light.angle},
                       {"innerAngle", light.innerAngle ? Value(*light.innerAngle) : Value()},
                       {"shadows", light.castsShadows()}};
}

Value describeCamera(const Camera& camera) {
  return Value::Object{{"fov", camera.fov},
                       {"near", camera.near},
                       {"far", camera.far < kInfinity ? Value(camera.far) : Value()},
                       {"ortho", camera.ortho}};
}

Value describeMesh(const NodeMesh& drawn, Value segments) {
  Value::Array instances;
  for (const Affine& matrix : drawn.mesh->instances) instances.push_back(rowsOfAffine(matrix));
  return Value::Object{
      {"shape", drawn.shape},          {"scale", drawn.scale},          {"segments", std::move(segments)},
      {"min", drawn.mesh->bounds.min}, {"max", drawn.mesh->bounds.max}, {"instances", std::move(instances)}};
}

/// Only for telling materials apart.
Value listOfPaint(const MaterialValues& paint) {
  return Value::Array{paint.color, paint.emissive,    paint.roughness,    paint.metalness, paint.opacity,
                      paint.unlit, paint.doubleSided, paint.transmission, paint.ior,       paint.clearcoat};
}

/// As JSON text, since Python parses that faster than it takes the values one by one.
py::bytes describeNode(const NodeRef& node) {
  const Access access(node);
  const World& world = access.world();
  const Transform local = world.transform(node.id);
  Value facts = Value::Object{{"address", world.address(node.id)},
                              {"generated", world.origin(node.id) == Origin::Generated},
                              {"fields", world.addressed(world.definition(node.id))},
                              {"position", Value::position(world.exactPosition(node.id))},
                              {"rotation", local.rotation},
                              {"scale", local.scale},
                              {"matrix", shearedMatrixOf(world, node.id)},
                              {"extras", world.extras(node.id)}};
  if (facts["fields"].find("components") != nullptr)
    facts.set("components", world.addressed(world.get(node.id, "components")));
  if (facts["fields"].find("prefab") != nullptr || facts["fields"].find("model") != nullptr)
    facts.set("args", world.addressed(world.arguments(node.id)));
  if (facts["fields"].find("model") != nullptr) facts.set("clips", clipsOf(world, node.id).size());
  if (const auto light = world.light(node.id)) facts.set("light", describeLight(*light));
  if (const auto camera = world.camera(node.id)) facts.set("camera", describeCamera(*camera));
  if (const auto drawn = world.mesh(node.id)) {
    const bool givesSegments = facts["fields"]["mesh"].find("segments") != nullptr;
    facts.set("mesh", describeMesh(*drawn, givesSegments ? world.get(node.id, "mesh")["segments"] : Value()));
    if (const auto paint = world.material(node.id)) facts.set("material", listOfPaint(*paint));
  }
  return facts.text();
}

/// The file, the line and the column that set a field, or with "" those of the node itself.
py::tuple placeOfField(const NodeRef& node, const std::string& field) {
  const Access access(node);
  const auto settings = field.empty() ? std::vector<Assignment>() : access.world().why(node.id, field);
  const Location place = settings.empty() ? access.world().location(node.id) : settings.front().where;
  return py::make_tuple(place.file, place.line, place.column);
}

py::dict describeMaterial(const Material& material) {
  using namespace pybind11::literals;
  const auto map = [](const Texture& texture) -> py::object {
    if (!texture.image) return py::none();
    const auto& [u, v] = texture.uvTransform;
    return py::make_tuple(ImageRef{texture.image}, texture.uvSet, static_cast<int>(texture.sampler.wrapU),
                          static_cast<int>(texture.sampler.wrapV),
                          py::make_tuple(u.x, u.y, u.z, v.x, v.y, v.z));
  };
  const Vec4& color = material.color;
  const bool hasMore = material.thickness > 0 || material.specular != 1 ||
                       material.specularColor != Vec3(1) || material.sheenColor != Vec3(0) ||
                       material.transmissionMap.image || material.specularMap.image ||
                       material.specularColorMap.image || material.clearcoatMap.image ||
                       material.clearcoatRoughnessMap.image || material.clearcoatNormalMap.image ||
                       material.glossinessMap.image;
  return py::dict(
      "name"_a = toPython(Value(material.name)), "color"_a = py::make_tuple(color.r, color.g, color.b),
      "opacity"_a = color.a,
      "emissive"_a = py::make_tuple(material.emissive.r, material.emissive.g, material.emissive.b),
      "roughness"_a = material.roughness, "metalness"_a = material.metalness,
      "normal_scale"_a = material.normalScale, "occlusion_strength"_a = material.occlusionStrength,
      "opaque"_a = material.alphaMode == AlphaMode::Opaque,
      "cutoff"_a = material.alphaMode == AlphaMode::Mask ? material.alphaCutoff : 0.F,
      "unlit"_a = material.unlit, "double_sided"_a = material.doubleSided,
      "transmission"_a = material.transmission, "ior"_a = material.ior, "clearcoat"_a = material.clearcoat,
      "clearcoat_roughness"_a = material.clearcoatRoughness, "has_more"_a = hasMore,
      "color_map"_a = map(material.colorMap), "metal_roughness_map"_a = map(material.metalRoughnessMap),
      "normal_map"_a = map(material.normalMap), "occlusion_map"_a = map(material.occlusionMap),
      "emissive_map"_a = map(material.emissiveMap));
}

/// The geometry and the material of each primitive, as a node that is visible draws them.
py::list drawnPrimitives(const NodeRef& node) {
  const Access access(node);
  py::list drawn;
  const std::optional<NodeMesh> own = access.world().mesh(node.id);
  if (!own) return drawn;
  std::vector<Batch> batches = collectBatches(access.world(), node.id);
  for (Batch& batch : batches)
    std::erase_if(batch.instances, [&](const BatchInstance& each) { return each.node != node.id; });
  // A batch lists a primitive once for each of the mesh's own instances, and those may span several batches.
  const bool repeats = !own->mesh->instances.empty();
  for (const Primitive& primitive : own->mesh->primitives) {
    const auto found = std::ranges::find_if(batches, [&](const Batch& batch) {
      return !batch.instances.empty() && batch.geometry->unposed().hash == primitive.geometry->unposed().hash;
    });
    if (found == batches.end()) continue;
    const BatchInstance& values = found->instances.front();
    Material material = found->material;
    material.name = primitive.material.name;
    std::tie(material.color, material.emissive, material.roughness, material.metalness) =
        std::tie(values.color, values.emissive, values.roughness, values.metalness);
    drawn.append(py::make_tuple(GeometryRef{primitive.geometry}, describeMaterial(material)));
    if (!repeats) found->instances.erase(found->instances.begin());
  }
  return drawn;
}

py::dict arraysOfGeometry(const GeometryRef& self) {
  using namespace pybind11::literals;
  const Geometry& rest = self.geometry->unposed();
  py::list uvs;
  for (std::size_t set = 0; set < 4; ++set) uvs.append(rowsOfVectors(rest.uvSet(set)));
  return py::dict("corners"_a = static_cast<int>(rest.topology) + 1,
                  "indices"_a = adopt<std::uint32_t>(rest.indices, {std::ssize(rest.indices)}),
                  "positions"_a = rowsOfVectors(self.geometry->positions),
                  "normals"_a = rowsOfVectors(self.geometry->normals), "uvs"_a = uvs,
                  "colors"_a = rowsOfVectors(rest.colors),
                  "deforms"_a = !rest.joints.empty() || !rest.targets.empty());
}

/// The nodes that may have generated children, and the component types whose output is only an editor's
/// guide.
py::tuple generatorsOf(const SceneRef& scene) {
  const Access access(scene.session);
  const World& world = access.world();
  std::vector<NodeId> hosts = world.withSource(Source::Make);
  std::vector<std::string> guides;
  for (const auto& type : world.components().types()) {
    const Hooks* const hooks = type ? access.game().hooks(type->name) : nullptr;
    if (hooks == nullptr || !hooks->rebuild) continue;
    if (hooks->editOnly) {
      guides.push_back(type->name);
    } else {
      std::ranges::copy(world.withComponent(type->name), std::back_inserter(hosts));
    }
  }
  std::erase_if(hosts, [&](NodeId node) { return world.scene(node) != scene.id; });
  return py::make_tuple(access.list(std::move(hosts)), guides);
}

/// As JSON text: the file as it is written; what code has changed, as a layer, or null if that cannot be
/// said; its arguments; the choices of its variant sets; and the `env` and `camera` of it and its bases,
/// strongest first.
py::bytes describeScene(const SceneRef& scene) {
  const Access access(scene.session);
  const World& world = access.world();
  Value facts = Value::Object{{"document", Value::parse(access.sceneOf(scene).text()).value_or(Value())},
                              {"args", world.addressed(world.sceneArguments(scene.id))}};
  const auto parsed = [](const std::string& text) { return Value::parse(text); };
  facts.set("changes", access.game().mode() == Mode::Edit
                           ? Value(Value::Object{})
                           : access.sceneOf(scene)
                                 .collectLayer(world.path(scene.id) + ".changes.scene.json")
                                 .and_then(parsed)
                                 .value_or(Value()));
  Value sets = Value::Object{};
  for (const PrefabParameter& each : world.sceneParameters(scene.id)) {
    const auto& choices = each.field.options.choices;
    const bool isOfModel = each.field.name == "variant" && !choices.empty() && choices.front().empty();
    if (each.isVariantSet || isOfModel)
      sets.set(each.field.name, Value::Array(choices.begin(), choices.end()));
  }
  facts.set("sets", std::move(sets));
  for (const char* field : {"env", "camera"}) {
    Value::Array levels;
    for (Assignment& level : world.why(field, scene.id)) levels.push_back(std::move(level.value));
    facts.set(field, std::move(levels));
  }
  return facts.text();
}

py::object argumentsFromWords(const std::shared_ptr<Session>& session, const std::string& path,
                              const std::vector<std::string>& words) {
  const Access access(session);
  const auto parameters = access.world().prefabParameters(path).value_or(std::vector<PrefabParameter>{});
  return toPython(unwrap(parseArguments(words, parameters)));
}

}  // namespace

void bindMeshes(py::module_& module) {
  py::class_<GeometryRef>(module, "GeometryRef")
      .def("hash",
           [](const GeometryRef& self) {
             return self.geometry->rest ? py::bytes() : bytesOfHash(self.geometry->hash);
           })
      .def("arrays", arraysOfGeometry);
  py::class_<ImageRef>(module, "ImageRef")
      .def("hash", [](const ImageRef& self) { return bytesOfHash(self.image->hash); })
      .def("encoded", [](const ImageRef& self) { return py::bytes(self.image->encoded); })
      .def("pixels", [](const ImageRef& self) {
        const std::vector<std::uint8_t>& rgba = self.image->rgba;
        return py::make_tuple(self.image->width, self.image->height,
                              py::bytes(reinterpret_cast<const char*>(rgba.data()), rgba.size()));
      });
  module.def("describe_node", describeNode);
  module.def("describe_scene", describeScene);
  module.def("place_of", placeOfField);
  module.def("drawn_primitives", drawnPrimitives);
  module.def("generators", generatorsOf);
  module.def("parse_arguments", argumentsFromWords);
}

}  // namespace diorama::python
