// The rows. docs/contributing/developing.md says how to add one.
#include "document/format/field_table.hpp"

#include <fmt/core.h>

#include <string>

#include "core/scanner.hpp"
#include "document/document.hpp"
#include "document/format/field_storage.hpp"

namespace diorama {
namespace {

template <auto Member>
constexpr FieldStorage kInTransform = kStoredIn<&Fields::transform, Member>;
template <auto Member>
constexpr FieldStorage kInMesh = kStoredIn<&Fields::mesh, Member>;
template <auto Member>
constexpr FieldStorage kInMaterial = kStoredIn<&Fields::material, Member>;
template <auto Member>
constexpr FieldStorage kInLight = kStoredIn<&RareFields::light, &LightFields::value, Member>;
template <auto Member>
constexpr FieldStorage kInCamera = kStoredIn<&RareFields::camera, &CameraFields::value, Member>;
template <auto... Members>
constexpr FieldStorage kInStream = kStoredIn<&RareFields::stream, Members...>;
template <auto... Members>
constexpr FieldStorage kInEnv = kStoredIn<&FileFields::env, Members...>;

template <class... Kind>
constexpr std::uint32_t onlyFor(Kind... kinds) {
  return ((1U << static_cast<unsigned>(kinds)) | ...);
}

void checkMeshSize(const ObjectReading& mesh, std::vector<Problem>& problems) {
  if (!mesh.kindKnown) return;
  const MeshKind kind = mesh.node->mesh.kind;
  if ((kind == MeshKind::Box || kind == MeshKind::Ramp) && mesh.sizeCount == 2) {
    problems.push_back(
        {*mesh.given.find("size"), "bad-value",
         fmt::format(R"(a {}'s "size" is one number or three)", kind == MeshKind::Box ? "box" : "ramp")});
  }
  if (kind == MeshKind::Plane && mesh.sizeCount == 3) {
    problems.push_back(
        {*mesh.given.find("size"), "bad-value", R"(a plane's "size" is two numbers, along X and Z)"});
  }
}

void checkCameraPlanes(const ObjectReading& object, std::vector<Problem>& problems) {
  const Camera& camera = object.node->rare->camera.value;
  const GivenFields& given = object.given;
  if (camera.near == 0 && !given.find("ortho"))
    problems.push_back(
        {*given.find("near"), "bad-value", R"("near" must be above 0, unless "ortho" is given)"});
  if ((object.by == Given::ByNode || given.find("near")) && camera.far <= camera.near) {
    problems.push_back({*given.find("far"), "bad-value",
                        fmt::format(R"("far" must be beyond "near", which is {})", camera.near)});
  }
  if (given.find("fov") && given.find("ortho")) {
    problems.push_back({*given.find("fov"), "no-effect", R"("fov" has no effect beside "ortho"; keep one)",
                        Severity::Warning});
  }
}

void checkMakeHasFactory(const ObjectReading& make, std::vector<Problem>& problems) {
  if (make.by == Given::ByNode && !make.given.find("fn"))
    problems.push_back(
        {make.offset, "bad-value", R"("make" needs "fn": a Lua file or the name of a factory)"});
}

void checkStreamBounds(const ObjectReading& object, std::vector<Problem>& problems) {
  const Bounds& bounds = object.node->rare->stream.bounds;
  if (!object.given.find("min") || !object.given.find("max")) {
    problems.push_back(
        {object.offset, "bad-value",
         R"("bounds" needs both "min" and "max"; or leave it out, and run `diorama check --fix`)"});
  } else if (bounds.min != glm::min(bounds.min, bounds.max)) {
    problems.push_back(
        {*object.given.find("max"), "bad-value", R"("max" is less than "min" along an axis; swap them)"});
  }
}

void checkFogDistances(const ObjectReading& object, std::vector<Problem>& problems) {
  if (const Fog& fog = *object.file->env.fog; fog.far < fog.near) {
    problems.push_back(
        {object.offset, "bad-value",
         fmt::format(R"(the fog's "far" ({}) is less than its "near" ({}); raise it)", fog.far, fog.near)});
  }
}

// In the order of MeshKind and LightKind.
constexpr auto kMeshKindNames =
    std::to_array<std::string_view>({"box", "sphere", "cylinder", "plane", "capsule", "cone", "ramp"});
constexpr auto kLightKindNames = std::to_array<std::string_view>({"sun", "point", "spot"});
constexpr std::uint32_t kRoundKinds =
    onlyFor(MeshKind::Sphere, MeshKind::Cylinder, MeshKind::Capsule, MeshKind::Cone);
constexpr std::string_view kImagePatterns = "*.png *.jpg *.jpeg *.webp";

constexpr NumberRange kEffectStrength{0, 10, "true, false or a number from 0 to 10"};

// clang-format off
constexpr auto kMeshRows = std::to_array<FieldSpec>({
    {.name = "mesh.kind", .syntax = Syntax::Choice, .storage = kInMesh<&MeshFields::kind>, .bit = MeshFields::kKind,
     .choices = kMeshKindNames, .choicesInVersion1 = 4, .doc = "The shape."},
    {.name = "mesh.size", .syntax = Syntax::Size, .storage = kInMesh<&MeshFields::size>, .bit = MeshFields::kSize,
     .range = kNotNegative, .kinds = onlyFor(MeshKind::Box, MeshKind::Plane, MeshKind::Ramp),
     .doc = "In metres: one number, three for a box or a ramp, or X and Z for a plane."},
    {.name = "mesh.radius", .syntax = Syntax::Number, .storage = kInMesh<&MeshFields::radius>,
     .bit = MeshFields::kRadius, .range = kNotNegative, .kinds = kRoundKinds,
     .doc = "In metres."},
    {.name = "mesh.height", .syntax = Syntax::Number, .storage = kInMesh<&MeshFields::height>,
     .bit = MeshFields::kHeight, .range = kNotNegative,
     .kinds = onlyFor(MeshKind::Cylinder, MeshKind::Capsule, MeshKind::Cone),
     .doc = "In metres, along Y. That of a capsule includes its ends."},
    {.name = "mesh.segments", .syntax = Syntax::WholeNumber, .storage = kInMesh<&MeshFields::segments>,
     .bit = MeshFields::kSegments, .range = {3, 1024, "a whole number from 3 to 1024"},
     .kinds = kRoundKinds, .doc = "How many sides go around it."},
});

constexpr auto kMaterialRows = std::to_array<FieldSpec>({
    {.name = "material.color", .syntax = Syntax::Color, .storage = kInMaterial<&MaterialFields::color>,
     .bit = MaterialFields::kColor, .doc = "The base colour."},
    {.name = "material.roughness", .syntax = Syntax::Number, .storage = kInMaterial<&MaterialFields::roughness>,
     .bit = MaterialFields::kRoughness, .range = kZeroToOne, .doc = "0 is a mirror, and 1 is matte."},
    {.name = "material.metalness", .syntax = Syntax::Number, .storage = kInMaterial<&MaterialFields::metalness>,
     .bit = MaterialFields::kMetalness, .range = kZeroToOne, .doc = "1 for bare metal, else 0."},
    {.name = "material.emissive", .syntax = Syntax::Color, .storage = kInMaterial<&MaterialFields::emissive>,
     .bit = MaterialFields::kEmissive, .doc = "The colour that it glows in."},
    {.name = "material.opacity", .syntax = Syntax::Number, .storage = kInMaterial<&MaterialFields::opacity>,
     .bit = MaterialFields::kOpacity, .range = kZeroToOne, .doc = "Below 1, it blends with what is behind it."},
    {.name = "material.unlit", .syntax = Syntax::Bool, .storage = kInMaterial<&MaterialFields::unlit>,
     .bit = MaterialFields::kUnlit, .doc = "True shows the colour as it is, whatever the lights."},
    {.name = "material.doubleSided", .syntax = Syntax::Bool, .storage = kInMaterial<&MaterialFields::doubleSided>,
     .bit = MaterialFields::kDoubleSided, .doc = "True draws back faces too."},
    {.name = "material.transmission", .syntax = Syntax::Number, .storage = kInMaterial<&MaterialFields::transmission>,
     .bit = MaterialFields::kTransmission, .range = kZeroToOne, .version = 2,
     .doc = "The share of the light that passes through, as through glass. The surface keeps its reflections."},
    {.name = "material.ior", .syntax = Syntax::Number, .storage = kInMaterial<&MaterialFields::ior>,
     .bit = MaterialFields::kIor, .range = {1, 10, "a number from 1 to 10"}, .version = 2,
     .doc = "The index of refraction: 1.33 for water, 1.5 for glass. A higher one reflects more."},
    {.name = "material.clearcoat", .syntax = Syntax::Number, .storage = kInMaterial<&MaterialFields::clearcoat>,
     .bit = MaterialFields::kClearcoat, .range = kZeroToOne, .version = 2, .doc = "The strength of a glossy varnish on top."},
    {.name = "material.map", .syntax = Syntax::Path, .file = FileRole::Image, .patterns = kImagePatterns,
     .texture = TextureSlot::Color, .doc = "An image that multiplies the colour."},
    {.name = "material.normalMap", .syntax = Syntax::Path, .file = FileRole::Image, .patterns = kImagePatterns,
     .texture = TextureSlot::Normal, .version = 2, .doc = "A tangent-space normal map, with green up, as in glTF."},
    {.name = "material.metalRoughnessMap", .syntax = Syntax::Path, .file = FileRole::Image, .patterns = kImagePatterns,
     .texture = TextureSlot::MetalRoughness, .version = 2,
     .doc = "An image whose green multiplies the roughness, and its blue the metalness."},
    {.name = "material.emissiveMap", .syntax = Syntax::Path, .file = FileRole::Image, .patterns = kImagePatterns,
     .texture = TextureSlot::Emissive, .version = 2, .doc = "An image that multiplies the emissive colour."},
    {.name = "material.occlusionMap", .syntax = Syntax::Path, .file = FileRole::Image, .patterns = kImagePatterns,
     .texture = TextureSlot::Occlusion, .version = 2, .doc = "An image whose red multiplies the light from the sky."},
    {.name = "material.uvScale", .syntax = Syntax::Pair, .storage = kInMaterial<&MaterialFields::uvScale>,
     .bit = MaterialFields::kUvScale, .version = 2, .doc = "How many times the maps repeat, along U and V."},
    {.name = "material.uvOffset", .syntax = Syntax::Pair, .storage = kInMaterial<&MaterialFields::uvOffset>,
     .bit = MaterialFields::kUvOffset, .version = 2, .doc = "Added to U and V after the scale."},
    {.name = "material.base", .syntax = Syntax::Path, .file = FileRole::Material, .patterns = "*.json",
     .doc = "A JSON file of these keys, laid under this material."},
});

constexpr auto kLightRows = std::to_array<FieldSpec>({
    {.name = "light.kind", .syntax = Syntax::Choice, .storage = kInLight<&Light::kind>, .bit = LightFields::kKind,
     .choices = kLightKindNames, .doc = "A sun and a spot shine along the node's -Z."},
    {.name = "light.color", .syntax = Syntax::Color, .storage = kInLight<&Light::color>, .bit = LightFields::kColor,
     .doc = "The light's colour."},
    {.name = "light.intensity", .syntax = Syntax::Number, .storage = kInLight<&Light::intensity>,
     .bit = LightFields::kIntensity, .range = kNotNegative,
     .doc = "Lux for a sun, which has a default of its own; else candela."},
    {.name = "light.range", .syntax = Syntax::Number, .storage = kInLight<&Light::range>, .bit = LightFields::kRange,
     .range = kAboveZero, .kinds = onlyFor(LightKind::Point, LightKind::Spot),
     .doc = "The distance, in metres, at which it has faded out."},
    {.name = "light.angle", .syntax = Syntax::Number, .storage = kInLight<&Light::angle>, .bit = LightFields::kAngle,
     .range = {NumberRange::kSmallest, 90, "degrees from the axis, above 0 and up to 90"},
     .kinds = onlyFor(LightKind::Spot), .doc = "Degrees from a spot's axis to its edge."},
    {.name = "light.shadows", .syntax = Syntax::Bool, .storage = kStoredIn<&RareFields::light, &LightFields::shadows>,
     .bit = LightFields::kShadows, .version = 2,
     .doc = "Whether it casts shadows. Suns and spots do unless this is false; point lights only if it is true."},
});

constexpr auto kCameraRows = std::to_array<FieldSpec>({
    {.name = "camera.fov", .syntax = Syntax::Number, .storage = kInCamera<&Camera::fov>, .bit = CameraFields::kFov,
     .range = {NumberRange::kSmallest, 179.999F, "degrees, above 0 and below 180"},
     .doc = "The vertical field of view, in degrees."},
    {.name = "camera.near", .syntax = Syntax::Number, .storage = kInCamera<&Camera::near>, .bit = CameraFields::kNear,
     .range = kNotNegative, .doc = "The least distance that is drawn, in metres."},
    {.name = "camera.far", .syntax = Syntax::Number, .storage = kInCamera<&Camera::far>, .bit = CameraFields::kFar,
     .range = kAboveZero, .doc = "The greatest distance that is drawn, in metres."},
    {.name = "camera.ortho", .syntax = Syntax::Number, .storage = kInCamera<&Camera::ortho>,
     .bit = CameraFields::kOrtho, .range = kAboveZero, .doc = "The height of an orthographic view."},
});

constexpr auto kMakeRows = std::to_array<FieldSpec>({
    {.name = "make.fn", .syntax = Syntax::Factory, .wanted = "a Lua file or the name of a factory",
     .file = FileRole::Script, .patterns = "*.lua", .doc = "A Lua file or the name of a C++ factory."},
    {.name = "make.args", .syntax = Syntax::Data, .doc = "What the factory is called with."},
});

constexpr auto kStreamBoundsRows = std::to_array<FieldSpec>({
    {.name = "stream.bounds.min", .syntax = Syntax::Vector, .storage = kInStream<&StreamFields::bounds, &Bounds::min>,
     .merging = Merging::NodeOnly, .version = 2, .doc = "The lowest corner."},
    {.name = "stream.bounds.max", .syntax = Syntax::Vector, .storage = kInStream<&StreamFields::bounds, &Bounds::max>,
     .merging = Merging::NodeOnly, .version = 2, .doc = "The highest corner."},
});

constexpr auto kStreamRows = std::to_array<FieldSpec>({
    {.name = "stream.distance", .syntax = Syntax::Number, .storage = kInStream<&StreamFields::distance>,
     .bit = StreamFields::kDistance, .range = kNotNegative, .merging = Merging::NodeOnly, .version = 2,
     .doc = "It loads when a viewer is this many metres from its bounds. Without one, only code loads it."},
    {.name = "stream.bounds", .storage = kInStream<&StreamFields::bounds>, .bit = StreamFields::kBounds,
     .wanted = R"(an object with "min" and "max")", .members = kStreamBoundsRows, .check = checkStreamBounds,
     .merging = Merging::NodeOnly, .version = 2, .doc = "A box around its parts, in the node's own space."},
});

/// The reader tries them in this order, so the commonest come first.
constexpr auto kNodeRows = std::to_array<FieldSpec>({
    {.name = "position", .syntax = Syntax::Vector, .storage = kStoredAsPosition,
     .bit = Fields::kPosition, .keyed = "Transform", .doc = "In metres, in the parent's space."},
    {.name = "mesh", .storage = kInMesh<&MeshFields::set>, .members = kMeshRows, .check = checkMeshSize,
     .source = Source::Mesh, .keyed = "Mesh", .doc = "A built-in shape."},
    {.name = "material", .storage = kInMaterial<&MaterialFields::set>, .bit = Fields::kMaterial,
     .members = kMaterialRows, .keyed = "Material", .doc = "For a mesh, a model or a model's part."},
    {.name = "eulerAngles", .syntax = Syntax::EulerAngles, .storage = kInTransform<&Transform::rotation>,
     .bit = Fields::kRotation, .keyed = "Transform", .rival = "rotation", .doc = "Degrees about X, Y and Z."},
    {.name = "prefab", .syntax = Syntax::Instance, .file = FileRole::Prefab, .patterns = "*.json",
     .source = Source::Prefab, .overrideVersion = 2,
     .doc = "A scene. This node is its root, and has its top-level nodes as parts."},
    {.name = "overrides", .syntax = Syntax::Overrides, .merging = Merging::NodeOnly,
     .doc = "Changes to parts, by address."},
    {.name = "children", .syntax = Syntax::Nodes, .merging = Merging::NodeOnly, .doc = "The nodes below it, by key."},
    {.name = "scale", .syntax = Syntax::Scale, .storage = kInTransform<&Transform::scale>, .bit = Fields::kScale,
     .keyed = "Transform", .doc = "One factor, or one for each axis."},
    {.name = "rotation", .syntax = Syntax::Quaternion, .storage = kInTransform<&Transform::rotation>,
     .bit = Fields::kRotation, .keyed = "Transform", .rival = "eulerAngles", .doc = "A quaternion [x, y, z, w]."},
    {.name = "model", .syntax = Syntax::Instance, .file = FileRole::Model, .patterns = "*.glb *.gltf",
     .source = Source::Model, .overrideVersion = 2, .doc = "A .gltf or .glb file."},
    {.name = "components", .syntax = Syntax::Components, .storage = kStoredIn<&RareFields::components>,
     .bit = Fields::kComponents, .doc = "Component types and their fields."},
    {.name = "args", .syntax = Syntax::Arguments, .storage = kStoredIn<&RareFields::args>, .bit = Fields::kArgs,
     .version = 2, .doc = "Values for the prefab's parameters and variant sets, by name."},
    {.name = "materials", .syntax = Syntax::Materials, .bit = Fields::kMaterial, .version = 2,
     .doc = "For a model or its part: keys to lay over single materials, by their names in the model."},
    {.name = "light", .storage = kStoredIn<&RareFields::light, &LightFields::set>, .members = kLightRows,
     .kindSuffix = " light", .source = Source::Light, .keyed = "Light", .doc = "A sun, a point light or a spot."},
    {.name = "camera", .storage = kStoredIn<&RareFields::camera, &CameraFields::set>, .members = kCameraRows,
     .check = checkCameraPlanes, .source = Source::Camera, .keyed = "Camera", .doc = "A view along the node's -Z."},
    {.name = "make", .storage = kStoredIn<&RareFields::make>, .wanted = R"(an object with "fn" and "args")",
     .members = kMakeRows, .check = checkMakeHasFactory, .source = Source::Make, .keyed = "Make",
     .doc = "A factory, which generates the nodes below this one."},
    {.name = "tags", .syntax = Syntax::TextList, .storage = kStoredIn<&RareFields::tags>, .bit = Fields::kTags,
     .doc = "Names to find the node by."},
    {.name = "was", .syntax = Syntax::TextList, .storage = kStoredIn<&RareFields::was>, .bit = Fields::kWas,
     .merging = Merging::NodeOnly, .doc = "The node's former keys."},
    {.name = "stream", .storage = kInStream<&StreamFields::set>, .wanted = R"(an object with "distance" and "bounds", or {})",
     .members = kStreamRows, .merging = Merging::NodeOnly, .version = 2,
     .doc = "Leaves a prefab or a model unread, and its node empty, until a viewer comes near."},
    {.name = "visible", .syntax = Syntax::Switch, .bit = Fields::kVisible, .doc = "False hides the subtree."},
    {.name = "active", .syntax = Syntax::Switch, .bit = Fields::kActive,
     .doc = "False hides the subtree and stops its aspects."},
    {.name = "castShadows", .syntax = Syntax::Switch, .bit = Fields::kCastShadows,
     .doc = "Whether the subtree casts shadows."},
    {.name = "receiveShadows", .syntax = Syntax::Switch, .bit = Fields::kReceiveShadows,
     .doc = "Whether shadows fall on the subtree."},
    {.name = "autoBatch", .syntax = Syntax::Switch, .bit = Fields::kAutoBatch,
     .doc = "Whether the subtree's meshes may share a draw call with others."},
    {.name = "locked", .syntax = Syntax::Switch, .bit = Fields::kLocked, .doc = "The editor's gizmo leaves it alone."},
    {.name = "removed", .syntax = Syntax::Switch, .bit = Fields::kRemoved, .merging = Merging::OverrideOnly,
     .doc = "Leaves out the part and all below it."},
    {.name = "parent", .syntax = Syntax::Text, .storage = kStoredIn<&RareFields::parent>, .bit = Fields::kParent,
     .wanted = R"(the address of a node, or "__root")", .merging = Merging::OverrideOnly, .version = 2,
     .doc = "Moves the part under another node, addressed from this file. The part keeps its address."},
});

constexpr auto kFogRows = std::to_array<FieldSpec>({
    {.name = "env.fog.color", .syntax = Syntax::Color, .storage = kInEnv<&Environment::fog, &Fog::color>,
     .doc = "What distant things fade into."},
    {.name = "env.fog.near", .syntax = Syntax::Number, .storage = kInEnv<&Environment::fog, &Fog::near>,
     .range = kNotNegative, .doc = "Where the fog starts, in metres."},
    {.name = "env.fog.far", .syntax = Syntax::Number, .storage = kInEnv<&Environment::fog, &Fog::far>,
     .range = kNotNegative, .doc = "Where it hides everything, in metres."},
});

constexpr auto kEnvRows = std::to_array<FieldSpec>({
    {.name = "env.background", .syntax = Syntax::Color, .storage = kInEnv<&Environment::background>,
     .doc = "The colour behind everything."},
    {.name = "env.ambient", .syntax = Syntax::Color, .storage = kInEnv<&Environment::ambient>,
     .doc = "Light from all directions."},
    {.name = "env.exposure", .syntax = Syntax::Number, .storage = kInEnv<&Environment::exposure>,
     .range = kNotNegative, .doc = "A factor on all light."},
    {.name = "env.environment", .syntax = Syntax::Path, .storage = kInEnv<&Environment::environment>,
     .file = FileRole::Image, .patterns = "*.hdr", .doc = "An .hdr image that lights the scene."},
    {.name = "env.sky", .syntax = Syntax::Bool, .storage = kInEnv<&Environment::sky>, .version = 2,
     .doc = "True draws the environment, or the built-in sky, as the backdrop."},
    {.name = "env.ambientOcclusion", .syntax = Syntax::Strength, .storage = kInEnv<&Environment::ambientOcclusion>,
     .range = kEffectStrength, .version = 2, .doc = "Darkens the sky's light in corners. True is 1."},
    {.name = "env.bloom", .syntax = Syntax::Strength, .storage = kInEnv<&Environment::bloom>,
     .range = kEffectStrength, .version = 2, .doc = "Makes emissive and very bright things glow. True is 1."},
    {.name = "env.gravity", .syntax = Syntax::Vector, .storage = kInEnv<&Environment::gravity>, .version = 2,
     .doc = "In metres a second squared, for code that makes things fall."},
    {.name = "env.fog", .storage = kInEnv<&Environment::fog>, .members = kFogRows, .check = checkFogDistances,
     .doc = "Fades things with distance."},
    {.name = "env.autoBatch", .syntax = Syntax::Bool, .storage = kInEnv<&Environment::autoBatch>,
     .doc = "Whether meshes that are alike share a draw call."},
    {.name = "env.frustumCulling", .syntax = Syntax::Bool, .storage = kInEnv<&Environment::frustumCulling>,
     .doc = "Whether what is out of view is skipped."},
});

constexpr auto kViewRows = std::to_array<FieldSpec>({
    {.name = "camera.position", .syntax = Syntax::Vector,
     .storage = kStoredIn<&FileFields::camera, &CameraBlock::position>, .doc = "Where the view is from."},
    {.name = "camera.target", .syntax = Syntax::Vector,
     .storage = kStoredIn<&FileFields::camera, &CameraBlock::target>, .doc = "The point that it looks at."},
});

constexpr auto kFileRows = std::to_array<FieldSpec>({
    {.name = "nodes", .syntax = Syntax::Nodes, .doc = "The top-level nodes, by key."},
    {.name = "diorama", .syntax = Syntax::Version, .doc = "The format's version."},
    {.name = "root", .syntax = Syntax::Root, .version = 2,
     .doc = "The node that each instance of this file is. With a prefab, it makes this file a variant of that one."},
    {.name = "params", .syntax = Syntax::Parameters, .storage = kStoredIn<&FileFields::params>, .version = 2,
     .doc = "The parameters, each with a default or a declaration."},
    {.name = "variants", .syntax = Syntax::Variants, .version = 2,
     .doc = "The variant sets. Each choice holds overrides of this file's nodes, and the first is the default."},
    {.name = "env", .members = kEnvRows, .doc = "Settings for the whole scene."},
    {.name = "camera", .storage = kStoredIn<&FileFields::camera>, .members = kViewRows,
     .doc = "The view when there is no camera node."},
    {.name = "scripts", .syntax = Syntax::Scripts, .file = FileRole::Script, .patterns = "*.lua",
     .doc = "Component types and their Lua files."},
    {.name = "guid", .syntax = Syntax::Text, .storage = kStoredIn<&FileFields::guid>, .wanted = "a GUID in quotes",
     .doc = "The scene's identity."},
    {.name = "$schema", .syntax = Syntax::Text, .wanted = "the path or URL of a JSON Schema",
     .file = FileRole::Schema, .patterns = "*.json", .doc = "The JSON Schema, for text editors."},
});
// clang-format on

static_assert(storageFitsSyntax(kNodeRows) && storageFitsSyntax(kFileRows));

}  // namespace

FieldList nodeFieldTable() { return kNodeRows; }
FieldList fileFieldTable() { return kFileRows; }
FieldList materialFieldTable() { return kMaterialRows; }

}  // namespace diorama
