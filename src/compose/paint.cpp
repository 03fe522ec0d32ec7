#include "compose/paint.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compose/overrides/override_rule.hpp"
#include "compose/prefab_library.hpp"

namespace diorama {
namespace {

Vec3 primitiveSize(const MeshFields& mesh) {
  const float width = 2 * mesh.radius;
  switch (mesh.kind) {
    case MeshKind::Box:
    case MeshKind::Ramp:
      return mesh.size;
    case MeshKind::Plane:
      return {mesh.size.x, 1, mesh.size.z};
    case MeshKind::Sphere:
      return Vec3(width);
    case MeshKind::Capsule:
      return {width, std::max(mesh.heightInForce(), width), width};
    case MeshKind::Cylinder:
    case MeshKind::Cone:
      break;
  }
  return {width, mesh.height, width};
}

std::vector<TextureImage> imagesOf(Library& library, const Paint& paint) {
  std::vector<TextureImage> images;
  for (const FileField& map : paint.maps) {
    if (auto image = library.assets().image(map.path))
      images.push_back({*map.field->texture, std::move(*image)});
  }
  return images;
}

/// The paint of a primitive with this material, if an entry of `materials` names it.
std::optional<Paint> ownPaintOf(Library& library, const Material& material,
                                std::span<const Fields* const> nodes) {
  const std::string place = nameByPlace(material);
  Paint paint;
  bool isNamed = false;
  for (const Fields* node : nodes) {
    paint.lay(library, *node);
    for (const std::string& key : {material.name, place}) {
      const auto named = std::ranges::find(materialsOf(*node), key, &NamedMaterial::name);
      if (named == materialsOf(*node).end()) continue;
      paint.lay(library, *named->fields);
      isNamed = true;
    }
  }
  return isNamed ? std::optional(std::move(paint)) : std::nullopt;
}

}  // namespace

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

std::shared_ptr<const Look> paintedLook(Library& library, Look look, std::span<const Fields* const> nodes) {
  Paint paint;
  for (const Fields* node : nodes) paint.lay(library, *node);
  look.paint = paint.values.material;
  RarePaint rare{imagesOf(library, paint)};
  const bool namesAny =
      std::ranges::any_of(nodes, [](const Fields* node) { return !materialsOf(*node).empty(); });
  for (std::size_t i = 0; namesAny && i < look.mesh->primitives.size(); ++i) {
    if (const std::optional<Paint> own = ownPaintOf(library, look.mesh->primitives[i].material, nodes))
      rare.ofPrimitive[i] = {own->values.material, imagesOf(library, *own)};
  }
  if (!rare.maps.empty() || !rare.ofPrimitive.empty())
    look.rare = std::make_shared<const RarePaint>(std::move(rare));
  return std::make_shared<Look>(std::move(look));
}

Look plainLook(Library& library, const Fields& fields) {
  // Beyond this a capsule's ends are too small to see.
  constexpr float kMostSlender = 1e4F;
  const Vec3 size = primitiveSize(fields.mesh);
  const bool isLong = fields.mesh.kind == MeshKind::Capsule && size.y > size.x;
  const float slenderness = isLong ? std::min(size.y / size.x, kMostSlender) : 1;
  return {library.assets().shape(fields.mesh.kind, fields.mesh.segments, slenderness), size, fields.material};
}

std::shared_ptr<const Look> primitiveLook(Library& library, const Fields& fields) {
  if (fields.source != Source::Mesh) return nullptr;
  Look look = plainLook(library, fields);
  if (!fields.rare) return std::make_shared<Look>(std::move(look));
  return paintedLook(library, std::move(look), std::array{&fields});
}

std::string nameByPlace(const Material& material) { return fmt::format("[{}]", material.inFile.index); }

MaterialNames materialNamesOf(const Model& model) {
  MaterialNames names;
  const auto add = [&](const std::shared_ptr<const Mesh>& mesh) {
    for (const Primitive& primitive : mesh->primitives) {
      names[primitive.material.name].insert(nameByPlace(primitive.material));
      names.try_emplace(nameByPlace(primitive.material));
    }
  };
  for (const ModelNode& node : model.nodes) {
    if (node.mesh) add(node.mesh);
    std::ranges::for_each(node.variantMeshes, add);
  }
  names.erase("");
  return names;
}

}  // namespace diorama
