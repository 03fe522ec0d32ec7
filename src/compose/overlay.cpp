#include "compose/overlay.hpp"

#include "compose/library.hpp"
#include "compose/values.hpp"
#include "core/paths.hpp"

namespace diorama {
namespace {

/// Copies the members of `patch` that it sets.
template <class Keys>
struct KeyCopier {
  Keys& base;
  const Keys& patch;

  template <class Member>
  const KeyCopier& operator()(unsigned bit, Member member) const {
    if ((patch.set & bit) != 0) {
      std::invoke(member, base) = std::invoke(member, patch);
      base.set |= bit;
    }
    return *this;
  }
};

void overlayMesh(MeshFields& base, const MeshFields& patch) {
  using F = MeshFields;
  const KeyCopier<F> copy{base, patch};
  copy(F::kKind, &F::kind)(F::kSize, &F::size)(F::kRadius, &F::radius);
  copy(F::kHeight, &F::height)(F::kSegments, &F::segments);
}

void overlayMaterial(MaterialFields& base, const MaterialFields& patch) {
  using F = MaterialFields;
  const KeyCopier<F> copy{base, patch};
  copy(F::kColor, &F::color)(F::kRoughness, &F::roughness)(F::kMetalness, &F::metalness);
  copy(F::kEmissive, &F::emissive)(F::kOpacity, &F::opacity)(F::kUnlit, &F::unlit);
  copy(F::kDoubleSided, &F::doubleSided);
  base.set |= patch.set;
}

void overlayLight(LightFields& base, const LightFields& patch) {
  using F = LightFields;
  const KeyCopier<F> copy{base, patch};
  copy(F::kKind, [](auto& f) -> auto& { return f.value.kind; });
  copy(F::kColor, [](auto& f) -> auto& { return f.value.color; });
  copy(F::kIntensity, [](auto& f) -> auto& { return f.value.intensity; });
  copy(F::kRange, [](auto& f) -> auto& { return f.value.range; });
  copy(F::kAngle, [](auto& f) -> auto& { return f.value.angle; });
}

void overlayCamera(CameraFields& base, const CameraFields& patch) {
  using F = CameraFields;
  const KeyCopier<F> copy{base, patch};
  copy(F::kFov, [](auto& f) -> auto& { return f.value.fov; });
  copy(F::kNear, [](auto& f) -> auto& { return f.value.near; });
  copy(F::kFar, [](auto& f) -> auto& { return f.value.far; });
  copy(F::kOrtho, [](auto& f) -> auto& { return f.value.ortho; });
}

std::shared_ptr<const RareFields> overlayRare(const Fields& base, const Fields& patch) {
  static const RareFields kNone;
  if (!patch.rare && (patch.set & Fields::kTags) == 0) return base.rare;
  const RareFields& from = patch.rare ? *patch.rare : kNone;
  auto rare = std::make_shared<RareFields>(base.rare ? *base.rare : kNone);
  if ((patch.set & Fields::kTags) != 0) rare->tags = from.tags;
  if ((patch.material.set & MaterialFields::kMap) != 0) rare->map = from.map;
  if ((patch.material.set & MaterialFields::kBase) != 0) rare->base = from.base;
  mergeComponents(rare->components, from.components);
  // A model's part can hold a light or a camera beside its mesh.
  if (base.source == Source::Light || rare->light.set != 0) overlayLight(rare->light, from.light);
  if (base.source == Source::Camera || rare->camera.set != 0) overlayCamera(rare->camera, from.camera);
  if (base.source == Source::Make && from.make.isObject()) mergeValue(rare->make, from.make);
  return rare;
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
  if (!fields->rare || (fields->rare->components.size() == 0 && fields->rare->make.isNull())) return fields;
  auto rare = std::make_shared<RareFields>(*fields->rare);
  scopeValue(rare->components, file, up);
  scopeValue(rare->make, file, up);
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
  constexpr std::uint16_t kKeptApart = Fields::kTransform | Fields::kSwitches;
  if ((patch.set & ~kKeptApart) == 0 && patch.source == Source::None) return;
  auto fields = std::make_shared<Fields>(*state.fields);
  fields->set |= patch.set & ~kKeptApart;
  overlayMesh(fields->mesh, patch.mesh);
  overlayMaterial(fields->material, patch.material);
  fields->rare = overlayRare(*state.fields, patch);
  state.fields = std::move(fields);
}

void Paint::layOwn(const Fields& fields) {
  overlayMaterial(values, fields.material);
  if ((fields.material.set & MaterialFields::kMap) != 0) map = fields.rare ? fields.rare->map : "";
}

void Paint::lay(Library& library, const Fields& fields) {
  if (fields.rare && !fields.rare->base.empty()) {
    if (const Result<Fields>& base = library.materialFile(fields.rare->base)) layOwn(*base);
  }
  layOwn(fields);
}

std::shared_ptr<const Look> makeLook(Library& library, std::shared_ptr<const Mesh> mesh, Vec3 size,
                                     const Paint& paint) {
  auto look = std::make_shared<Look>(Look{std::move(mesh), size, paint.values, nullptr});
  if (!paint.map.empty()) look->map = library.assets().image(paint.map).value_or(nullptr);
  return look;
}

std::shared_ptr<const Look> primitiveLook(Library& library, const Fields& fields) {
  if (fields.source != Source::Mesh) return nullptr;
  Paint paint;
  paint.lay(library, fields);
  return makeLook(library, library.assets().shape(fields.mesh.kind, fields.mesh.segments),
                  primitiveSize(fields.mesh), paint);
}

std::shared_ptr<const Look> PlainLooks::of(const Fields& fields) {
  if (fields.source != Source::Mesh) return nullptr;
  auto& [segments, shape] = lastShapes_[static_cast<std::size_t>(fields.mesh.kind)];
  if (std::exchange(segments, fields.mesh.segments) != fields.mesh.segments || !shape)
    shape = library_.assets().shape(fields.mesh.kind, segments);
  return pool_.make(shape, primitiveSize(fields.mesh), fields.material);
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
  if (map) material.colorMap = Texture{map};
  return material;
}

}  // namespace diorama
