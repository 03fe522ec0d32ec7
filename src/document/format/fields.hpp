/// What a node or an override says, as typed and validated values.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <diorama/components.hpp>
#include <diorama/format.hpp>
#include <diorama/math.hpp>
#include <diorama/value.hpp>
#include <diorama/world_types.hpp>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/exact.hpp"

namespace diorama {

enum class MeshKind : std::uint8_t { Box, Sphere, Cylinder, Plane, Capsule, Cone, Ramp };

/// A scene's `camera` block.
struct CameraBlock {
  DVec3 position{0, 0, 10};
  DVec3 target{0};

  bool operator==(const CameraBlock&) const = default;
};

/// Each struct here has a mask, `set`, of the keys that the text gives. The other members hold defaults.
struct MeshFields {
  static constexpr std::uint8_t kKind = 1, kSize = 2, kRadius = 4, kHeight = 8, kSegments = 16;
  std::uint8_t set = 0;
  MeshKind kind = MeshKind::Box;
  std::uint16_t segments = 32;
  /// One number fills all three; two numbers are X and Z.
  Vec3 size{1};
  float radius = 0.5F;
  float height = 1;

  /// A capsule that gives none is 2 m high, since one of 1 m would be a ball.
  float heightInForce() const { return kind == MeshKind::Capsule && (set & kHeight) == 0 ? 2 : height; }
  bool operator==(const MeshFields&) const = default;
};

/// Colours are sRGB, as written. The keys that name files are in RareFields::files.
struct MaterialFields {
  static constexpr std::uint16_t kColor = 1, kRoughness = 2, kMetalness = 4, kEmissive = 8, kOpacity = 16,
                                 kUnlit = 32, kDoubleSided = 64, kTransmission = 128, kIor = 256,
                                 kClearcoat = 512, kUvScale = 1024, kUvOffset = 2048;
  std::uint16_t set = 0;
  bool unlit = false;
  bool doubleSided = false;
  Vec3 color{1};
  Vec3 emissive{0};
  float roughness = 0.8F;
  float metalness = 0;
  float opacity = 1;
  float transmission = 0;
  float ior = 1.5F;
  float clearcoat = 0;
  Vec2 uvScale{1};
  Vec2 uvOffset{0};

  bool operator==(const MaterialFields&) const = default;
};

/// Without kIntensity, `value.intensity` means nothing: the default depends on the final kind. The same goes
/// for `shadows`, which stands in for Light::shadows.
struct LightFields {
  static constexpr std::uint8_t kKind = 1, kColor = 2, kIntensity = 4, kRange = 8, kAngle = 16, kShadows = 32;
  std::uint8_t set = 0;
  Light value;
  bool shadows = false;

  static LightFields of(const Light& light) { return {0, light, light.castsShadows()}; }
};

struct CameraFields {
  static constexpr std::uint8_t kFov = 1, kNear = 2, kFar = 4, kOrtho = 8;
  std::uint8_t set = 0;
  Camera value;
};

/// A node's `stream`. InstanceFields::streamed says whether it has one.
struct StreamFields {
  static constexpr std::uint8_t kDistance = 1, kBounds = 2;
  std::uint8_t set = 0;
  /// Infinite when only code loads the node.
  float distance = kInfinity;
  Bounds bounds{Vec3(0), Vec3(0)};
};

struct FieldSpec;

/// A built-in field that names a file, such as `material.map`.
struct FileField {
  const FieldSpec* field = nullptr;
  /// Already joined to the folder of the file that wrote it.
  std::string path;
  /// The format version of the file that wrote it. A material file is read in that version.
  int version = 1;

  bool operator==(const FileField&) const = default;
};

/// A built-in field whose value is, or holds, a `$param` or an `$expr`. The field counts as given, and has
/// its default until composition computes it.
struct Binding {
  const FieldSpec* field = nullptr;
  /// As written.
  Value value;
  /// How many steps from owner to owner lead to the instance whose arguments it sees.
  int up = 1;
};

struct Fields;

/// One entry of `materials`.
struct NamedMaterial {
  std::string name;
  /// As an override that gives only `material`.
  std::shared_ptr<const Fields> fields;

  bool operator==(const NamedMaterial&) const = default;
};

/// The component types that version 2 of the format built in. An older file may use these names for its own
/// data.
inline constexpr std::array<std::string_view, 7> kNewerComponents{"Body",  "Character", "Collider", "Joint",
                                                                  "Label", "SavedGame", "Text"};

/// A type's bit in RareFields::plainComponents; 0 unless it is one of kNewerComponents.
inline unsigned newerComponentBit(std::string_view type) {
  const auto place =
      static_cast<std::size_t>(std::ranges::find(kNewerComponents, type) - kNewerComponents.begin());
  return place < kNewerComponents.size() ? 1U << place : 0;
}

/// The fields that most nodes lack, kept apart so that a plain node stays small.
struct RareFields {
  LightFields light;
  CameraFields camera;
  StreamFields stream;
  std::vector<FileField> files;
  std::vector<std::string> tags;
  std::vector<std::string> was;
  /// As written; null when absent. In an override a component may be null.
  Value components;
  Value make;
  Value args;
  /// Only in an override.
  std::string parent;
  std::vector<Binding> bindings;
  std::vector<NamedMaterial> materials;
  /// Those of kNewerComponents that a version 1 file gave to the node. They are not the built-in types.
  unsigned plainComponents = 0;

  /// Whether the node holds plain data under the name of this type, and so gets no object of it.
  bool holdsPlain(const ComponentType& type) const {
    return type.version > 1 && plainComponents != 0 && (plainComponents & newerComponentBit(type.name)) != 0;
  }
};

struct Override {
  std::string address;
  std::shared_ptr<const Fields> fields;
};

/// What only a `prefab` or `model` node has, or an override that swaps the file of one.
struct InstanceFields {
  /// Prefab or Model.
  Source kind = Source::None;
  /// Whether one of the overrides swaps a file, gives arguments or has a `parent`.
  bool restructures = false;
  /// Whether the node has `stream`, which makes it a cell.
  bool streamed = false;
  /// As written; "" while it is a Binding.
  std::string path;
  /// `overrides` inside an override follow it here, with the two addresses joined.
  std::vector<Override> overrides;
};

struct Fields {
  /// Bits of `set`. The switches, from kVisible to kRemoved, keep their values in the same bit of `on`.
  /// kMaterial stands for `material` and `materials` alike.
  static constexpr std::uint16_t kVisible = 1U << 0U, kActive = 1U << 1U, kCastShadows = 1U << 2U,
                                 kReceiveShadows = 1U << 3U, kAutoBatch = 1U << 4U, kLocked = 1U << 5U,
                                 kRemoved = 1U << 6U, kPosition = 1U << 7U, kRotation = 1U << 8U,
                                 kScale = 1U << 9U, kTags = 1U << 10U, kMaterial = 1U << 11U,
                                 kComponents = 1U << 12U, kWas = 1U << 13U, kArgs = 1U << 14U,
                                 kParent = 1U << 15U;
  static constexpr std::uint16_t kTransform = kPosition | kRotation | kScale;
  static constexpr std::uint16_t kSwitches = kPosition - 1;

  std::uint16_t set = 0;
  std::uint16_t on = kVisible | kActive | kCastShadows | kReceiveShadows | kAutoBatch;
  /// The rotation has unit length, whichever way it was written. The next two members lie in its padding.
  [[no_unique_address]] ExactTransform transform;
  /// In an override: the source whose values it changes, if any. Once an instance is composed: the source of
  /// its prefab's root, if that has one.
  Source source = Source::None;
  /// On a `prefab` node as it is written: the source of the prefab's root whose values it changes, if any.
  Source rootSource = Source::None;
  MeshFields mesh;
  MaterialFields material;
  /// Null unless it has a `prefab` or a `model`.
  std::shared_ptr<const InstanceFields> instance;
  /// Null when it would hold only defaults.
  std::shared_ptr<const RareFields> rare;
};

/// What sets a node apart from the plain ones, which most searches of a file can pass over.
struct Traits {
  /// It has Fields::instance; it or one of its overrides has Fields::rare, or an override swaps a file.
  static constexpr std::uint8_t kInstance = 1, kRare = 2, kAny = kInstance | kRare;
};

inline std::uint8_t traitsOf(const Fields& fields) {
  bool rare = fields.rare != nullptr;
  if (!fields.instance) return rare ? Traits::kRare : 0;
  rare = rare || fields.instance->restructures;
  for (const Override& override : fields.instance->overrides) rare = rare || override.fields->rare;
  return rare ? Traits::kAny : Traits::kInstance;
}

/// Whether any of the node's overrides removes a part.
inline bool removesAnyPart(const Fields& node) {
  return node.instance && std::ranges::any_of(node.instance->overrides, [](const Override& override) {
           return (override.fields->on & Fields::kRemoved) != 0;
         });
}

/// Whether the node has `stream`, and a file to stream.
inline bool givesStream(const Fields& node) { return node.instance && node.instance->streamed; }

/// Whether an override swaps a part's file, gives it arguments or moves it.
inline bool restructures(const Fields& override) {
  return override.instance || (override.set & (Fields::kArgs | Fields::kParent)) != 0;
}

inline std::span<const Binding> bindingsOf(const Fields& fields) {
  return fields.rare ? std::span(fields.rare->bindings) : std::span<const Binding>();
}

inline std::span<const FileField> filesOf(const Fields& fields) {
  return fields.rare ? std::span(fields.rare->files) : std::span<const FileField>();
}
inline std::span<const NamedMaterial> materialsOf(const Fields& fields) {
  return fields.rare ? std::span(fields.rare->materials) : std::span<const NamedMaterial>();
}
/// Calls `visit(fields, "")`, and then `visit(its fields, its name)` for each entry of `materials`.
template <class Visit>
void forFieldsAndMaterials(const Fields& fields, const Visit& visit) {
  visit(fields, std::string_view());
  for (const NamedMaterial& named : materialsOf(fields)) visit(*named.fields, std::string_view(named.name));
}

/// Its `material.base`, or null.
const FileField* materialFileOf(const Fields& fields);

/// Whether the keyed asset uses this name for node fields, so that no user type may take it.
bool isBuiltInComponent(std::string_view type);

/// Whether an object with this key is a reference, an asset or an expression, in a file of any version.
inline bool isDataFormTag(std::string_view key) { return key == "$ref" || key == "$asset" || key == "$expr"; }
/// The same, or a parameter, which came with version 2.
inline bool isFormTag(std::string_view key) { return isDataFormTag(key) || key == "$param"; }

/// Reads one override (any node field, none required, but no `children`) as if `file` held it.
/// No text is printed or parsed, and live nodes in components and `make` are kept.
Result<Fields> parseOverride(const Value& value, std::string_view file, int version = kFormatVersion);
/// The same for an override whose values were each checked before. Rules that span several are not applied.
Fields rereadOverride(const Value& value);
/// As parseOverride for an override that gives this one field, without building the objects around the value.
/// The value itself must stand there, and no `$param` or `$expr`.
Result<Fields> parseField(const FieldSpec& field, const Value& value, std::string_view file);

}  // namespace diorama
