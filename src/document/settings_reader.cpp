#include "document/settings_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

#include "core/text.hpp"

namespace diorama {
namespace {

template <class... Name>
constexpr std::array<std::string_view, sizeof...(Name)> nameList(Name... names) {
  return {names...};
}

/// Gives how many numbers were written.
std::size_t readSize(FieldReader& reader, Vec3& size) {
  if (Scanner::startsNumber(reader.scanner.peek())) {
    size = Vec3(reader.number(kNotNegative));
    return 1;
  }
  const std::size_t at = reader.scanner.offset();
  std::array<float, 3> sides{};
  const std::size_t count = reader.numbers(sides, kNotNegative);
  if (count < 2) reader.reject(at, "one number, three for a box or two for a plane, and not negative");
  size = count == 2 ? Vec3(sides[0], 1, sides[1]) : Vec3(sides[0], sides[1], sides[2]);
  return count;
}

template <std::size_t N>
void warnOfUnused(FieldReader& reader, const GivenFields<N>& given,
                  const std::array<std::string_view, N>& names, std::uint32_t used, std::string_view kind) {
  if ((given.mask & ~used) == 0) return;
  for (std::size_t field = 0; field < N; ++field) {
    if (!given.has(field) || (used >> field & 1U) != 0) continue;
    reader.noEffect(given.at[field],
                    fmt::format("{} has no effect on a {}; remove it", quote(names[field]), kind));
  }
}

void checkTypeName(FieldReader& reader, std::string_view type, std::size_t at) {
  if (type.empty()) reader.error(at, "a component type needs a name");
  if (isBuiltInComponent(type)) {
    reader.error(
        at, fmt::format("{} is reserved for the fields of nodes; give the type another name", quote(type)));
  }
}

Fog readFog(FieldReader& reader) {
  static constexpr auto kNames = nameList("color", "near", "far");
  Fog fog;
  const std::size_t at = reader.scanner.tokenOffset();
  reader.fields(kNames, [&](std::size_t field, std::size_t) {
    if (field == 0) fog.color = reader.color();
    if (field == 1) fog.near = reader.number(kNotNegative);
    if (field == 2) fog.far = reader.number(kNotNegative);
  });
  if (fog.far < fog.near) {
    reader.error(
        at, fmt::format(R"(the fog's "far" ({}) is less than its "near" ({}); raise it)", fog.far, fog.near));
  }
  return fog;
}

}  // namespace

bool isBuiltInComponent(std::string_view type) {
  static constexpr auto kNames =
      nameList("Transform", "ChildOf", "Node", "Mesh", "Material", "Light", "Camera", "Make");
  return std::ranges::find(kNames, type) != kNames.end();
}

RareFields* RareSlot::operator->() {
  if (rare_ == nullptr) {
    auto made = std::make_shared<RareFields>();
    rare_ = made.get();
    fields_.rare = std::move(made);
  }
  return rare_;
}

// In each list of names below, a name's index is the number of its bit in the struct's `set`.

MeshFields readMesh(FieldReader& reader, Given by) {
  using M = MeshFields;
  static constexpr auto kNames = nameList("kind", "size", "radius", "height", "segments");
  static constexpr auto kKinds = nameList("box", "sphere", "cylinder", "plane");
  static constexpr std::array<std::uint32_t, 4> kUsed{M::kSize, M::kRadius | M::kSegments,
                                                      M::kRadius | M::kHeight | M::kSegments, M::kSize};
  MeshFields mesh;
  std::optional<std::size_t> kind;
  if (by == Given::ByNode) kind = 0;
  std::size_t sides = 1;
  const auto given = reader.fields(kNames, [&](std::size_t field, std::size_t) {
    if (field == 0) kind = reader.choice(kKinds);
    if (field == 1) sides = readSize(reader, mesh.size);
    if (field == 2) mesh.radius = reader.number(kNotNegative);
    if (field == 3) mesh.height = reader.number(kNotNegative);
    if (field == 4) mesh.segments = static_cast<std::uint16_t>(reader.wholeNumber(3, 1024));
  });
  mesh.set = static_cast<std::uint8_t>(given.mask);
  if (!kind) return mesh;
  mesh.kind = static_cast<MeshKind>(*kind);
  warnOfUnused(reader, given, kNames, M::kKind | kUsed[*kind], kKinds[*kind]);
  if (mesh.kind == MeshKind::Box && sides == 2)
    reader.error(given.at[1], R"(a box's "size" is one number or three)");
  if (mesh.kind == MeshKind::Plane && sides == 3) {
    reader.error(given.at[1], R"(a plane's "size" is two numbers, along X and Z)");
  }
  return mesh;
}

MaterialFields readMaterial(FieldReader& reader, RareSlot& rare) {
  static constexpr auto kNames = nameList("color", "roughness", "metalness", "emissive", "opacity", "unlit",
                                          "doubleSided", "map", "base");
  MaterialFields material;
  const auto given = reader.fields(kNames, [&](std::size_t field, std::size_t) {
    if (field == 0) material.color = reader.color();
    if (field == 1) material.roughness = reader.number(kZeroToOne);
    if (field == 2) material.metalness = reader.number(kZeroToOne);
    if (field == 3) material.emissive = reader.color();
    if (field == 4) material.opacity = reader.number(kZeroToOne);
    if (field == 5) material.unlit = reader.boolean();
    if (field == 6) material.doubleSided = reader.boolean();
    if (field == 7) rare->map = reader.joinedPath();
    if (field == 8) rare->base = reader.joinedPath();
  });
  material.set = static_cast<std::uint16_t>(given.mask);
  return material;
}

LightFields readLight(FieldReader& reader, Given by) {
  using L = LightFields;
  static constexpr auto kNames = nameList("kind", "color", "intensity", "range", "angle");
  static constexpr auto kKinds = nameList("sun", "point", "spot");
  static constexpr std::array<std::uint32_t, 3> kUsed{0, L::kRange, L::kRange | L::kAngle};
  static constexpr NumberRange kAngles{NumberRange::kSmallest, 90,
                                       "degrees from the axis, above 0 and up to 90"};
  Light light;
  std::optional<std::size_t> kind;
  if (by == Given::ByNode) kind = static_cast<std::size_t>(light.kind);
  const auto given = reader.fields(kNames, [&](std::size_t field, std::size_t) {
    if (field == 0) kind = reader.choice(kKinds);
    if (field == 1) light.color = reader.color();
    if (field == 2) light.intensity = reader.number(kNotNegative);
    if (field == 3) light.range = reader.number(kAboveZero);
    if (field == 4) light.angle = reader.number(kAngles);
  });
  if (kind) {
    light.kind = static_cast<LightKind>(*kind);
    warnOfUnused(reader, given, kNames, L::kKind | L::kColor | L::kIntensity | kUsed[*kind],
                 fmt::format("{} light", kKinds[*kind]));
  }
  return {static_cast<std::uint8_t>(given.mask), light};
}

CameraFields readCamera(FieldReader& reader, Given by) {
  static constexpr auto kNames = nameList("fov", "near", "far", "ortho");
  static constexpr NumberRange kAngles{NumberRange::kSmallest, 179.999F, "degrees, above 0 and below 180"};
  Camera camera;
  const auto given = reader.fields(kNames, [&](std::size_t field, std::size_t) {
    if (field == 0) camera.fov = reader.number(kAngles);
    if (field == 1) camera.near = reader.number(kNotNegative);
    if (field == 2) camera.far = reader.number(kAboveZero);
    if (field == 3) camera.ortho = reader.number(kAboveZero);
  });
  if (camera.near == 0 && !given.has(3))
    reader.error(given.at[1], R"("near" must be above 0, unless "ortho" is given)");
  if ((by == Given::ByNode || given.has(1)) && camera.far <= camera.near) {
    reader.error(given.at[2], fmt::format(R"("far" must be beyond "near", which is {})", camera.near));
  }
  if (given.has(0) && given.has(3))
    reader.noEffect(given.at[0], R"("fov" has no effect beside "ortho"; keep one)");
  return {static_cast<std::uint8_t>(given.mask), camera};
}

Value readMake(FieldReader& reader, Given by) {
  static constexpr auto kNames = nameList("fn", "args");
  const std::size_t at = reader.scanner.tokenOffset();
  if (!reader.expect('{', R"(an object with "fn" and "args")")) return {};
  const auto given = reader.fields(kNames, [&](std::size_t field, std::size_t) {
    if (field == 0) reader.text("a Lua file or the name of a factory");
    if (field == 1) reader.data();
  });
  if (by == Given::ByNode && !given.has(0))
    reader.error(at, R"("make" needs "fn": a Lua file or the name of a factory)");
  return Scanner(reader.scanner.text(), at).value();
}

Value readComponents(FieldReader& reader, Given by) {
  Value::Object components;
  reader.entries("an object of component types", [&](std::string_view type, std::size_t at) {
    checkTypeName(reader, type, at);
    const bool takenOff = by == Given::ByOverride && reader.scanner.peek() == 'n';
    if (!takenOff && !reader.expect('{', "an object of the component's fields, or {}")) return;
    const Value& fields = components.emplace_back(type, reader.data()).second;
    if (fields.size() == 1 && fields.members()[0].second.isString() && isFormTag(fields.members()[0].first)) {
      reader.error(at, fmt::format("{} must hold fields; put {} inside one", quote(type), fields.text()));
    }
  });
  return components;
}

Quat readQuaternion(FieldReader& reader) {
  const std::size_t at = reader.scanner.tokenOffset();
  std::array<float, 4> xyzw{};
  const std::size_t count = reader.numbers(xyzw, kAnyNumber);
  const glm::dquat exact(xyzw[3], xyzw[0], xyzw[1], xyzw[2]);
  const double length = glm::length(exact);
  if (count != 4 || length == 0) {
    reader.reject(at, "a quaternion [x, y, z, w] that is not all zeros");
    if (count == 3) reader.scanner.problems().back().message += R"(; for degrees, use "eulerAngles")";
    return {1, 0, 0, 0};
  }
  // One that has unit length as far as floats can tell keeps its bits, so that saving it changes nothing.
  return Quat(std::abs(length - 1) < 2e-7 ? exact : exact / length);
}

Vec3 readScale(FieldReader& reader) {
  if (Scanner::startsNumber(reader.scanner.peek())) return Vec3(reader.number(kAnyNumber));
  const std::size_t at = reader.scanner.offset();
  std::array<float, 3> xyz{};
  if (reader.numbers(xyz, kAnyNumber) != 3) reader.reject(at, "one finite number or three");
  return {xyz[0], xyz[1], xyz[2]};
}

Environment readEnvironment(FieldReader& reader) {
  static constexpr auto kNames =
      nameList("background", "ambient", "exposure", "environment", "fog", "autoBatch", "frustumCulling");
  Environment env;
  reader.fields(kNames, [&](std::size_t field, std::size_t) {
    if (field == 0) env.background = reader.color();
    if (field == 1) env.ambient = reader.color();
    if (field == 2) env.exposure = reader.number(kNotNegative);
    if (field == 3) env.environment = reader.joinedPath();
    if (field == 4) env.fog = readFog(reader);
    if (field == 5) env.autoBatch = reader.boolean();
    if (field == 6) env.frustumCulling = reader.boolean();
  });
  return env;
}

CameraBlock readCameraBlock(FieldReader& reader) {
  static constexpr auto kNames = nameList("position", "target");
  CameraBlock block;
  reader.fields(kNames, [&](std::size_t field, std::size_t) {
    (field == 0 ? block.position : block.target) = reader.vector();
  });
  return block;
}

std::vector<std::pair<std::string, std::string>> readScripts(FieldReader& reader) {
  std::vector<std::pair<std::string, std::string>> scripts;
  reader.entries("an object of component types and their Lua files",
                 [&](std::string_view type, std::size_t at) {
                   checkTypeName(reader, type, at);
                   scripts.emplace_back(type, reader.text("the path of a Lua file"));
                 });
  return scripts;
}

}  // namespace diorama
