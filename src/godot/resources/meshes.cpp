#include "godot/resources/meshes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "godot/resources/geometry.hpp"
#include "godot/resources/materials.hpp"
#include "godot/resources/model_file.hpp"
#include "godot/values.hpp"

namespace diorama::godot {
namespace {

/// With fewer rings, a sphere or a capsule is meant to show its facets, and Diorama's would not match them.
constexpr int kRingsOfASmoothSphere = 15;

Value length(double metres) { return numberValue(std::max(metres, 0.0)); }

/// The built-in shape that is the same as a primitive mesh; null if there is none.
Value builtInShape(const Resource& mesh, bool needsUvs) {
  const Properties& properties = mesh.properties;
  if (properties["flip_faces"].asBool()) return {};
  if (mesh.type == "PlaneMesh" || mesh.type == "QuadMesh") {
    const bool isQuad = mesh.type == "QuadMesh";
    if (properties["orientation"].asInteger(isQuad ? 2 : 1) != 1 ||
        properties["center_offset"].asPoint() != Point(0))
      return {};
    const Point size = properties["size"].asPoint(Point(isQuad ? 1 : 2));
    return Value::Object{{"kind", "plane"}, {"size", Value::Array{length(size.x), length(size.y)}}};
  }
  // Only a plane has the same texture coordinates in both engines.
  if (needsUvs) return {};
  if (mesh.type == "BoxMesh")
    return Value::Object{{"kind", "box"},
                         {"size", sizeValue(glm::abs(properties["size"].asPoint(Point(1))))}};

  const int sides = properties["radial_segments"].asInteger(64, 4, 1024);
  const double radius = properties[mesh.type == "CylinderMesh" ? "bottom_radius" : "radius"].asNumber(0.5);
  const double height = properties["height"].asNumber(mesh.type == "SphereMesh" ? 1 : 2);
  const double topRadius = properties["top_radius"].asNumber(0.5);
  const bool isClosed = properties["cap_top"].asBool(true) && properties["cap_bottom"].asBool(true);
  std::string kind;
  if (mesh.type == "SphereMesh" && properties["rings"].asInteger(32) >= kRingsOfASmoothSphere &&
      std::abs(height - 2 * radius) < 1e-5 && !properties["is_hemisphere"].asBool())
    kind = "sphere";
  if (mesh.type == "CapsuleMesh" && 2 * properties["rings"].asInteger(8) >= kRingsOfASmoothSphere)
    kind = "capsule";
  if (mesh.type == "CylinderMesh" && isClosed)
    kind = topRadius == radius ? "cylinder" : topRadius == 0 ? "cone" : "";
  // Godot's first side is at +Z and Diorama's at -Z, which differ for an odd count.
  if (kind.empty() || sides % 2 != 0) return {};
  Value shape = Value::Object{{"kind", kind}, {"radius", length(radius)}};
  if (kind != "sphere") shape.set("height", length(height));
  if (sides < 32) shape.set("segments", sides);
  return shape;
}

/// A surface's material in the model: a name to lay the real one over, and what only a model can say.
Material placeholder(const std::string& name, const Resource* material) {
  constexpr int kAlphaScissor = 2;
  Material plain{.name = name};
  if (material != nullptr && material->properties["transparency"].asInteger(0) == kAlphaScissor) {
    plain.alphaMode = AlphaMode::Mask;
    plain.alphaCutoff = std::clamp(material->properties["alpha_scissor_threshold"].asNumber(0.5), 0.0, 1.0);
  }
  return plain;
}

std::shared_ptr<Drawable> fromSurfaces(Context& context, const Resource& mesh) {
  constexpr std::uint64_t kHasBones = 1U << 10U;
  auto drawable = std::make_shared<Drawable>(Drawable{.parts = {kMeshPart}});
  const std::vector<Variant>& surfaces = mesh.properties["_surfaces"].items;
  std::vector<std::pair<std::shared_ptr<Geometry>, Material>> primitives;
  std::set<std::string> names;
  for (const Variant& surface : surfaces) {
    const Resource* material = context.resolve(surface["material"]);
    std::string name = surface["name"].text;
    if (name.empty() || name.find_first_of("$[") != std::string::npos || !names.insert(name).second)
      name = fmt::format("surface [{}]", primitives.size());
    const bool usesColors =
        material != nullptr && material->properties["vertex_color_use_as_albedo"].asBool();
    primitives.emplace_back(surfaceGeometry(surface, usesColors), placeholder(name, material));
    drawable->surfaces.push_back({surfaces.size() > 1 ? name : "", material});
    const auto format = static_cast<std::uint64_t>(std::abs(surface["format"].asNumber()));
    if ((format & kHasBones) != 0 || !surface["blend_shapes"].text.empty())
      context.leaveOut("skins and blend shapes outside a model", mesh);
  }
  if (primitives.empty()) return nullptr;
  const Value file = addMeshFile(context, context.outputPath(mesh, ".glb"), std::move(primitives));
  drawable->source = Value::Object{{"model", file}};
  return file.isNull() ? nullptr : drawable;
}

/// Godot imports an OBJ file as a mesh.
std::shared_ptr<Drawable> fromModel(Context& context, const Resource& link) {
  const std::string path = *context.pathOf(link);
  const ModelFile* model = bringModel(context, path, link.where());
  if (model == nullptr) return nullptr;
  auto drawable = std::make_shared<Drawable>(Drawable{Value::Object{{"model", fileAt(model->path)}}});
  std::set<std::string> keys;
  for (const ModelFile::Node& node : model->nodes) {
    if (node.parent < 0 && !node.address.empty()) drawable->parts.push_back(node.address);
    for (const Surface& surface : node.surfaces) {
      if (keys.insert(surface.key).second) drawable->surfaces.push_back(surface);
    }
  }
  const Point scale = context.importSetting(path, "scale_mesh").asPoint(Point(1));
  for (int axis = 0; axis < 3; ++axis) drawable->placement[axis][axis] = scale[axis];
  drawable->placement[3] = {context.importSetting(path, "offset_mesh").asPoint(), 1};
  return drawable;
}

std::shared_ptr<Drawable> convertMesh(Context& context, const Resource& mesh, bool needsUvs) {
  if (mesh.isLink) return fromModel(context, mesh);
  if (mesh.type == "ArrayMesh") return fromSurfaces(context, mesh);
  const Resource* material = context.resolve(mesh.properties["material"]);
  if (Value shape = builtInShape(mesh, needsUvs); !shape.isNull())
    return std::make_shared<Drawable>(Drawable{Value::Object{{"mesh", std::move(shape)}}, {{"", material}}});
  const std::shared_ptr<Geometry> geometry = primitiveGeometry(mesh);
  if (!geometry) {
    context.leaveOut("meshes that Godot computes", mesh);
    return nullptr;
  }
  const Value file =
      addMeshFile(context, context.outputPath(mesh, ".glb"), {{geometry, placeholder("surface", material)}});
  if (file.isNull()) return nullptr;
  return std::make_shared<Drawable>(Drawable{Value::Object{{"model", file}}, {{"", material}}, {kMeshPart}});
}

const Resource* overridingMaterial(Context& context, const Properties& overrides, std::size_t surface) {
  const Resource* material = context.resolve(overrides["material_override"]);
  return material != nullptr
             ? material
             : context.resolve(overrides[fmt::format("surface_material_override/{}", surface)]);
}

}  // namespace

Value addMeshFile(Context& context, const std::string& path,
                  std::vector<std::pair<std::shared_ptr<Geometry>, Material>> primitives) {
  auto mesh = std::make_shared<Mesh>(Mesh{.name = kMeshPart});
  for (auto& [geometry, material] : primitives) {
    seal(*geometry);
    mesh->primitives.push_back({geometry, std::move(material)});
  }
  seal(*mesh);
  Result<std::string> bytes = encodeGlb(mesh);
  if (!bytes) {
    context.warn("bad-asset", {path}, bytes.error().first().message);
    return {};
  }
  if (context.result.files.try_emplace(path, *std::move(bytes)).second)
    context.count("meshes, as .glb files");
  return fileAt(path);
}

const Drawable* drawableOf(Context& context, const Variant& mesh, const Properties& overrides) {
  const Resource* resource = context.resolve(mesh);
  if (resource == nullptr) return nullptr;
  bool needsUvs = false;
  if (!resource->isLink && resource->type != "ArrayMesh") {
    const Resource* material = overridingMaterial(context, overrides, 0);
    needsUvs =
        usesUvs(context, material != nullptr ? material : context.resolve(resource->properties["material"]));
  }
  const auto [known, isNew] = context.drawables.try_emplace({resource, needsUvs});
  try {
    if (isNew) known->second = convertMesh(context, *resource, needsUvs);
  } catch (const Unreadable& flaw) {
    context.warn(flaw.code, resource->where(), flaw.cause);
  }
  return known->second.get();
}

void paint(Context& context, const Drawable& drawable, const Properties& overrides, Value& fields) {
  for (std::size_t index = 0; index < drawable.surfaces.size(); ++index) {
    const Surface& surface = drawable.surfaces[index];
    const Resource* material = overridingMaterial(context, overrides, index);
    const Value& written = surface.key.empty() ? fields["material"] : fields["materials"][surface.key];
    if (material == nullptr && written.isNull() && (surface.material == nullptr || !surface.beneath.isNull()))
      continue;
    if (material == nullptr) material = surface.material;
    if (material == nullptr && !surface.beneath.isNull()) {
      context.leaveOut("returns to a model's own material", surface.key);
      continue;
    }

    Value keys = materialOver(context, material, written, surface.beneath);
    if (keys.size() == 0) continue;
    (surface.key.empty() ? fields : objectAt(fields, "materials"))
        .set(surface.key.empty() ? "material" : surface.key, std::move(keys));
  }
}

}  // namespace diorama::godot
