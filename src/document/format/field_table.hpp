/// The table of built-in fields: the one description of the format that readers, writers and tools follow.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <diorama/format.hpp>
#include <diorama/value.hpp>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "document/format/fields.hpp"

namespace diorama {

struct FileFields;
struct Problem;

/// How a field's value is written.
enum class Syntax : std::uint8_t {
  /// A boolean that is stored as a bit of Fields::on.
  Switch,
  Bool,
  Number,
  WholeNumber,
  /// A number, or true for 1 and false for 0.
  Strength,
  /// One of the row's `choices`. It is the `kind` of its object.
  Choice,
  Color,
  Vector,
  /// One number, or three.
  Scale,
  /// One number, two for a plane, or three for a box.
  Size,
  /// One number, or two.
  Pair,
  EulerAngles,
  Quaternion,
  Text,
  TextList,
  /// A path, which is stored joined to the folder of the file that wrote it.
  Path,
  /// The path of a Lua file, or the name of a C++ factory.
  Factory,
  /// Any JSON, which may hold `$ref`, `$asset`, `$expr` and `$param`.
  Data,
  /// Names and their Data.
  Arguments,
  /// Names and their defaults or declarations.
  Parameters,
  /// An object of the row's `members`.
  Object,
  /// The names of a model's materials, and an object of the keys of `material` for each.
  Materials,
  /// Component types and their fields.
  Components,
  /// Component types and their Lua files.
  Scripts,
  // The reader of a file's structure reads those below.
  /// The path of a prefab or a model.
  Instance,
  Overrides,
  Nodes,
  /// One node without `children`.
  Root,
  /// Variant sets, their choices, and the Overrides of each.
  Variants,
  Version
};

/// What a file is to the scene that names it.
enum class FileRole : std::uint8_t {
  Prefab,
  Model,
  Image,
  /// A JSON file of material keys.
  Material,
  Script,
  /// An `$asset`, or any other file that the library does not read itself.
  Asset,
  /// The JSON Schema, which only text editors read. It has no GUID and is not packed.
  Schema
};

/// The texture of a glTF material that an image replaces.
enum class TextureSlot : std::uint8_t { Color, MetalRoughness, Normal, Occlusion, Emissive };

/// What an override does with a field. Objects merge key by key, and any other value replaces.
enum class Merging : std::uint8_t {
  Overridable,
  /// Only the node's definition may give it.
  NodeOnly,
  /// Only an override may give it.
  OverrideOnly
};

struct NumberRange {
  static constexpr float kLargest = std::numeric_limits<float>::max();
  /// As `least`, it means "above 0".
  static constexpr float kSmallest = std::numeric_limits<float>::min();

  float least;
  float most;
  /// Completes "… must be" in a message.
  std::string_view wanted;

  bool holds(float number) const { return number >= least && number <= most; }
};

inline constexpr NumberRange kAnyNumber{-NumberRange::kLargest, NumberRange::kLargest, "a number"};
inline constexpr NumberRange kNotNegative{0, NumberRange::kLargest, "a number, 0 or more"};
inline constexpr NumberRange kAboveZero{NumberRange::kSmallest, NumberRange::kLargest, "a number above 0"};
inline constexpr NumberRange kZeroToOne{0, 1, "a number from 0 to 1"};

/// Sixteen bytes of a text, to compare at once.
using TextChunk = std::array<std::uint64_t, 2>;

/// A dotted name, such as "material.color", with its last key.
struct DottedName {
  std::string_view whole;
  std::string_view key;
  /// The bytes of `"key":`, and a mask of them. For a longer key they match no text.
  TextChunk spelling{1, 0};
  TextChunk mask{};

  // NOLINTNEXTLINE(google-explicit-constructor): a row gives its name as a literal.
  constexpr DottedName(const char* name) : whole(name), key(whole.substr(whole.rfind('.') + 1)) {
    std::array<char, sizeof(TextChunk)> bytes{'"'};
    if (key.size() + 3 > bytes.size()) return;
    std::copy(key.begin(), key.end(), bytes.begin() + 1);
    bytes[key.size() + 1] = '"';
    bytes[key.size() + 2] = ':';
    spelling = std::bit_cast<TextChunk>(bytes);
    std::fill_n(bytes.begin(), key.size() + 3, '\xff');
    mask = std::bit_cast<TextChunk>(bytes);
  }
  /// Whether the text starts with the key as it is usually written, up to the colon.
  bool starts(const TextChunk& text) const {
    return (text[0] & mask[0]) == spelling[0] && (text[1] & mask[1]) == spelling[1];
  }
  /// The name of the object that holds it; "" at the top.
  std::string_view holder() const { return key == whole ? "" : whole.substr(0, whole.rfind('.')); }
};

/// The C++ member that stores a field. Its initial value is the field's default.
struct FieldStorage {
  enum class Root : std::uint8_t { Node, Rare, File };
  enum class Type : std::uint8_t {
    None,
    Bool,
    Byte,
    Short,
    Float,
    Vec2,
    Vec3,
    /// The two forms of a position that may be far: a DVec3, and that of an ExactTransform.
    DVec3,
    Position,
    Quat,
    String,
    Strings,
    Value,
    Other
  };

  /// Which of Fields, RareFields and FileFields `in` takes.
  Root root = Root::Node;
  Type type = Type::None;
  /// The member's address. An empty `optional` on the way is given a value.
  void* (*in)(void* root) = nullptr;
  void (*copy)(void* toRoot, const void* fromRoot) = nullptr;

  explicit constexpr operator bool() const { return type != Type::None; }
};

struct FieldSpec;

/// The rows of one object.
class FieldList {
 public:
  /// Which rows an object gave is kept in a 32-bit mask.
  static constexpr std::size_t kMaxRows = 32;

  constexpr FieldList() = default;
  template <std::size_t N>
  // NOLINTNEXTLINE(google-explicit-constructor): it is a view, as std::span is.
  constexpr FieldList(const std::array<FieldSpec, N>& rows) : begin_(rows.data()), end_(rows.data() + N) {
    static_assert(N <= kMaxRows);
  }

  constexpr const FieldSpec* begin() const { return begin_; }
  constexpr const FieldSpec* end() const { return end_; }
  constexpr bool empty() const { return begin_ == end_; }
  /// The row with this key, unless it is newer than `version`; else null.
  const FieldSpec* find(std::string_view key, int version = kFormatVersion) const;

 private:
  const FieldSpec* begin_ = nullptr;
  const FieldSpec* end_ = nullptr;
};

/// An override may give any part of a value, so less can be said about what it lacks.
enum class Given : std::uint8_t { ByNode, ByOverride };

/// The keys that one object of a text gave.
struct GivenFields {
  explicit GivenFields(FieldList known) : rows(known) {}

  FieldList rows;
  /// A bit for each row, by its index.
  std::uint32_t mask = 0;
  /// Where each key stands. Only those in `mask` are set: clearing the rest would slow a load.
  std::array<std::uint32_t, FieldList::kMaxRows> offsets;

  /// Where the key stands; nothing when it was not given.
  std::optional<std::size_t> find(std::string_view key) const;
};

/// An object that has just been read, for the rules that span several of its fields.
struct ObjectReading {
  const GivenFields& given;
  /// Where the object starts.
  std::size_t offset = 0;
  Given by = Given::ByNode;
  /// False when `kind` is wrong, or when an override leaves it to the part.
  bool kindKnown = false;
  /// How many numbers a Size was written as.
  std::size_t sizeCount = 1;
  /// One of these two holds the values.
  const Fields* node = nullptr;
  const FileFields* file = nullptr;
};

/// One row of the table.
struct FieldSpec {
  DottedName name;
  Syntax syntax = Syntax::Object;
  /// For an Object: its `set` mask, the Value that keeps it as written, or the `optional` that it fills.
  /// A node's Path needs none, since it goes to RareFields::files.
  FieldStorage storage{};
  /// Its bit in the `set` mask of the object that holds it.
  std::uint16_t bit = 0;
  NumberRange range = kAnyNumber;
  std::span<const std::string_view> choices{};
  /// How many of them version 1 of the format has, if it lacks some.
  std::size_t choicesInVersion1 = 0;
  /// A bit for each choice of its object's `kind` with which it has an effect.
  std::uint32_t kinds = ~0U;
  /// Completes "… must be" in a message, for a Text, a Factory or an Object.
  std::string_view wanted = "an object";
  /// Set when it names a file.
  std::optional<FileRole> file{};
  /// The usual names of such files, as "*.png *.jpg".
  std::string_view patterns{};
  std::optional<TextureSlot> texture{};
  FieldList members{};
  /// Follows an object's `kind` in messages: " light" gives "a spot light".
  std::string_view kindSuffix{};
  /// Reports what is wrong between the members of an object.
  void (*check)(const ObjectReading& object, std::vector<Problem>& problems) = nullptr;
  /// The source that it gives a node. A node has one at most.
  Source source = Source::None;
  /// The component of the keyed form that it is, for an Object, or that holds it, for any other field.
  std::string_view keyed{};
  Merging merging = Merging::Overridable;
  /// Another way to write the same value. A node gives one of the two, and an override of one drops the
  /// other.
  std::string_view rival{};
  /// The version of the format that brought it.
  int version = 1;
  /// The version from which an override may give it, if that is a later one.
  int overrideVersion = 1;
  std::string_view doc{};

  std::span<const std::string_view> choicesIn(int formatVersion) const {
    return formatVersion < 2 && choicesInVersion1 > 0 ? choices.first(choicesInVersion1) : choices;
  }
  /// Whether the reader of a file's structure reads it, and not that of its fields.
  bool isStructure() const { return syntax >= Syntax::Instance; }
  /// Whether a `$param` or an `$expr` in a node's value for it makes a Binding. Those in data stay in place.
  bool isBindable() const {
    if (merging == Merging::NodeOnly) return false;
    return syntax == Syntax::Object ? storage.type != FieldStorage::Type::Value
                                    : syntax == Syntax::Instance || syntax <= Syntax::Factory;
  }
  /// Whether it is a part of a node's transform.
  bool isTransform() const { return (bit & Fields::kTransform) != 0 && name.key.size() == name.whole.size(); }
  /// Whether this value of the field is a path. A factory's name and a URL are none.
  bool namesFile(std::string_view text) const;
};

/// The fields of a node or an override.
FieldList nodeFieldTable();
/// The fields of a file's top level.
FieldList fileFieldTable();
/// The fields of `material`, which are also the keys of a material file.
FieldList materialFieldTable();

/// By its dotted name, such as "material.color"; null when there is none.
const FieldSpec* findField(std::string_view name, FieldList table = nodeFieldTable());
/// The field of a node that is `field`, or is the object that holds it.
const FieldSpec& topFieldOf(const FieldSpec& field);
/// Whether the node or override gives this field, be it a member of an object. An object counts when any of
/// its members does.
bool givesField(const Fields& fields, const FieldSpec& field);
/// Null for Source::None.
const FieldSpec* fieldOfSource(Source source);
/// "rotation" for "eulerAngles" and the reverse; "" for any other field.
std::string_view rivalOf(std::string_view field);
bool isSourceField(std::string_view field);
inline bool isTransformField(std::string_view field) {
  const FieldSpec* const row = nodeFieldTable().find(field);
  return row != nullptr && row->isTransform();
}
/// Whether only a node's definition may give it, as with `was`.
inline bool isNodeOnlyField(std::string_view field) {
  const FieldSpec* const row = nodeFieldTable().find(field);
  return row != nullptr && row->merging == Merging::NodeOnly;
}
/// Whether a node with this source uses its `material`. A model's part does too, whatever its source.
inline bool takesMaterial(Source source) { return source == Source::Mesh || source == Source::Model; }
/// Whether it is `material` or `materials`, which go wherever a node's source does.
inline bool isMaterialField(std::string_view field) { return field == "material" || field == "materials"; }
/// The keys of all fields that give a node its source.
std::span<const std::string_view> sourceFieldNames();

/// The value of a node's field. An object has all its stored members, whether they were given or not. It is
/// null for a number that stands for "none", such as an infinite `camera.far`, and for an absent path.
Value fieldValue(const FieldSpec& field, const Fields& fields);
/// The value where no file gives one. That of `light.intensity` is a point light's.
Value defaultValue(const FieldSpec& field);

}  // namespace diorama
