#include "compose/overrides/overlay.hpp"

#include "assets/batch_key.hpp"
#include "compose/overrides/composed_values.hpp"
#include "compose/overrides/override_rule.hpp"
#include "compose/prefab_library.hpp"
#include "core/paths.hpp"

namespace diorama {
namespace {

Texture& textureIn(Material& material, TextureSlot slot) {
  // It is a part of `material`, which is not const.
  return const_cast<Texture&>(*mapsOf(material)[static_cast<std::size_t>(slot)]);
}

Vec3 primitiveSize(const MeshFields& mesh) {
  switch (mesh.kind) {
    case MeshKind::Box:
      return mesh.size;
    case MeshKind::Plane:
      return {mesh.size.x, 1, mesh.size.z};
    case MeshKind::Sphere:
      return Vec3(2 * mesh.radius);
    case MeshKind::Cylinder:
      break;
  }
  return {2 * mesh.radius, mesh.height, 2 * mesh.radius};
}

}  // namespace

std::shared_ptr<const Fields> scopeFields(const std::shared_ptr<const Fields>& fields, std::string_view file,
                                          int up) {
  if (!fields->rare) return fields;
  bool hasLinks = !fields->rare->make.isNull();
  walkFormsOf(*fields, nullptr, [&](const Value& /*form*/) { hasLinks = true; });
  if (!hasLinks) return fields;
  auto rare = std::make_shared<RareFields>(*fields->rare);
  scopeValue(rare->components, file, up);
  scopeValue(rare->make, file, up);
  scopeValue(rare->args, file, up);
  if (const Value* fn = rare->make.find("fn")) {
    const std::string name = fn->asString();
    rare->make.set("$file", hasExtension(name, ".lua") ? pathBeside(file, name) : name);
  } else {
    // Written in an override, it would replace the real one with a path that may lead out of a pack.
    rare->make.erase("$file");
  }
  auto scoped = std::make_shared<Fields>(*fields);
  scoped->rare = std::move(rare);
  return scoped;
}

NodeState initialState(std::shared_ptr<const Fields> fields) {
  NodeState state;
  state.set = fields->set & Fields::kSwitches;
  state.on = fields->on;
  state.fields = std::move(fields);
  return state;
}

void overlayTransform(Transform& base, const Transform& patch, std::uint16_t bits) {
  if ((bits & Fields::kPosition) != 0) base.position = patch.position;
  if ((bits & Fields::kRotation) != 0) base.rotation = patch.rotation;
  if ((bits & Fields::kScale) != 0) base.scale = patch.scale;
}

void overlaySwitches(NodeState& state, std::uint16_t on, std::uint16_t bits) {
  bits &= Fields::kSwitches;
  state.set |= bits;
  state.on = static_cast<std::uint16_t>((state.on & ~bits) | (on & bits));
}

void overlayState(NodeState& state, const Fields& patch) {
  overlaySwitches(state, patch.on, patch.set);
  if ((patch.set & ~(Fields::kTransform | Fields::kSwitches)) == 0 && patch.source == Source::None &&
      !patch.rare && bindingsOf(*state.fields).empty())
    return;
  auto fields = std::make_shared<Fields>(*state.fields);
  overlayFields(*fields, patch);
  state.fields = std::move(fields);
}

void Paint::layOwn(const Fields& fields) {
  static const FieldSpec& material = *findField("material");
  FieldWriter out(values);
  overlayStoredMembers(out, material, fields);
  for (const FileField& file : filesOf(fields)) {
    if (file.field->texture) overlayFile(maps, file);
  }
}

void Paint::lay(Library& library, const Fields& fields) {
  if (const FileField* file = materialFileOf(fields)) {
    if (const Result<Fields>& base = library.materialFile(*file)) layOwn(*base);
  }
  layOwn(fields);
}

std::shared_ptr<const Look> makeLook(Library& library, std::shared_ptr<const Mesh> mesh, Vec3 size,
                                     const Paint& paint) {
  auto look = std::make_shared<Look>(Look{std::move(mesh), size, paint.values.material, {}});
  for (const FileField& map : paint.maps) {
    if (auto image = library.assets().image(map.path))
      look->maps.push_back({*map.field->texture, std::move(*image)});
  }
  return look;
}

Look plainLook(Library& library, const Fields& fields) {
  return {library.assets().shape(fields.mesh.kind, fields.mesh.segments), primitiveSize(fields.mesh),
          fields.material};
}

std::shared_ptr<const Look> primitiveLook(Library& library, const Fields& fields) {
  if (fields.source != Source::Mesh) return nullptr;
  Look look = plainLook(library, fields);
  if (!fields.rare) return std::make_shared<Look>(std::move(look));
  Paint paint;
  paint.lay(library, fields);
  return makeLook(library, std::move(look.mesh), look.size, paint);
}

Material Look::material(std::size_t primitive) const {
  using F = MaterialFields;
  Material material = mesh->primitives[primitive].material;
  const auto has = [&](unsigned bit) { return (paint.set & bit) != 0; };
  if (has(F::kColor)) material.color = Vec4(srgbToLinear(paint.color), material.color.a);
  if (has(F::kEmissive)) material.emissive = srgbToLinear(paint.emissive);
  if (has(F::kRoughness)) material.roughness = paint.roughness;
  if (has(F::kMetalness)) material.metalness = paint.metalness;
  if (has(F::kUnlit)) material.unlit = paint.unlit;
  if (has(F::kDoubleSided)) material.doubleSided = paint.doubleSided;
  if (has(F::kOpacity)) {
    material.color.a = paint.opacity;
    if (paint.opacity < 1) material.alphaMode = AlphaMode::Blend;
  }
  for (const TextureImage& map : maps) textureIn(material, map.slot) = Texture{map.image};
  return material;
}

}  // namespace diorama
