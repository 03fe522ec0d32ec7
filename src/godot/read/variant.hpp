/// Godot's values, resources and scenes, as either of its two file formats holds them.
#pragma once

#include <cstdint>
#include <deque>
#include <diorama/result.hpp>
#include <glm/mat4x4.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace diorama::godot {

/// The depth of brackets in one value that the readers allow.
inline constexpr int kDeepestValue = 100;

using Matrix = glm::dmat4;
using Point = glm::dvec3;

struct File;
struct Resource;

struct Variant {
  enum class Kind : std::uint8_t {
    Null,
    Bool,
    Number,
    String,
    NodePath,
    Numbers,
    Bytes,
    Array,
    Dictionary,
    Resource
  };

  Kind kind = Kind::Null;
  /// For a Bool too.
  double number = 0;
  /// The string, the path or the bytes. For Numbers, the type: "Vector3", "PackedInt32Array" and so on.
  std::string text{};
  std::vector<double> numbers{};
  /// A dictionary has its keys and values in turn.
  std::vector<Variant> items{};
  const Resource* resource = nullptr;

  /// A dictionary's entry, or null.
  const Variant& operator[](std::string_view key) const;

  // These give the fallback for a value of another type, and for one that a float cannot hold.
  double asNumber(double fallback = 0) const;
  bool asBool(bool fallback = false) const { return asNumber(fallback ? 1 : 0) != 0; }
  /// The number, brought into the range from `least` to `most`.
  int asInteger(int fallback, int least = 0, int most = 1 << 30) const;
  /// A vector or a colour. Components that it lacks are the fallback's.
  glm::dvec4 asVector(glm::dvec4 fallback) const;
  Point asPoint(Point fallback = Point(0)) const { return asVector({fallback, 0}); }
  /// A Transform3D, or the identity.
  Matrix asMatrix() const;
};

/// Whether the number is finite, and so small that products of a few such fit a float.
bool isUsable(double number);

struct Property {
  std::string name;
  const Variant* value = nullptr;
};

struct Properties {
  std::vector<Property> own;
  /// Where to look for what `own` lacks.
  const Properties* base = nullptr;

  /// Null if neither these nor their bases have it.
  const Variant& operator[](std::string_view name) const;
  bool has(std::string_view name) const;
  bool hasOwn(std::string_view name) const;
};

/// A resource in a file, or a link to the file that holds one.
struct Resource {
  std::string type;
  /// Tells it from the others in its file. It is empty for the file's main resource.
  std::string id;
  const File* file = nullptr;
  int line = 0;
  Properties properties{};
  bool isLink = false;
  /// For a link, as written.
  std::string path{};
  /// For a link; 0 if it has none.
  std::uint64_t uid = 0;
  /// How many values and nodes of its file name it.
  mutable int uses = 0;

  Location where() const;
};

/// What a scene says of one node: it defines one, or changes one that an instance brings.
struct NodeRecord {
  std::string name;
  /// Empty for an instance, and for a change.
  std::string type;
  /// The path from the root, which is ".". It is empty for the root itself.
  std::string parent;
  const Resource* instance = nullptr;
  /// An instance that only code loads.
  bool isPlaceholder = false;
  /// What Godot 4.6 and later keep through a rename; 0 if there is none.
  std::int64_t id = 0;
  int line = 0;
  std::vector<std::string> groups;
  /// The properties whose paths stand for nodes.
  std::vector<std::string> nodeProperties;
  Properties properties;
};

/// Resources and values point at each other, so a file stays where it was made.
struct File {
  /// From the project's root.
  std::string path;
  /// For messages.
  std::string shownPath;
  std::uint64_t uid = 0;
  /// Null for a text scene.
  const Resource* main = nullptr;
  std::deque<Resource> resources;
  std::deque<Variant> values;
  /// Parents come first. It is empty unless the file is a scene.
  std::vector<NodeRecord> nodes;
  std::size_t connections = 0;
};

/// The number that "uid://…" spells; 0 for any other text.
std::uint64_t uidOf(std::string_view text);

/// Stray bytes become U+FFFD.
std::string validText(std::string_view bytes);

/// What a reader throws, and its entry point turns into a failure.
struct Unreadable {
  std::string cause;
  int line = 0;
  std::string_view code = "bad-asset";
};

inline constexpr std::string_view kFromGodot3 =
    "this is from Godot 3 or earlier; open the project in Godot 4, which converts it, and save all its "
    "scenes";

}  // namespace diorama::godot
