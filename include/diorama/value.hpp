/// @file
/// A JSON value that keeps the order of keys and the spelling of numbers, and can hold a live node.
#pragma once

#include <concepts>
#include <cstdint>
#include <diorama/ids.hpp>
#include <diorama/math.hpp>
#include <diorama/result.hpp>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace diorama {

/// Any JSON, or a node.
/// ```
/// Value lamp = Value::Object{{"prefab", "lamp.scene.json"}, {"position", Vec3(2, 0, 0)}};
/// double x = lamp["position"][0].asNumber();
/// ```
/// Reading never fails: a missing member is null, and a value of another kind gives the fallback.
class Value {
 public:
  /// What a value holds.
  enum class Kind : std::uint8_t { Null, Bool, Number, String, Array, Object, Node };
  /// The items of an array.
  using Array = std::vector<Value>;
  /// A key and its value.
  using Member = std::pair<std::string, Value>;
  /// The members of an object, in order.
  using Object = std::vector<Member>;

  // NOLINTBEGIN(google-explicit-constructor): a value is written as the literal that it holds.
  /// Null. Each constructor below makes the kind that its argument suggests.
  Value();
  Value(std::nullptr_t);
  Value(bool value);
  Value(double value);
  /// Spelt as the shortest text that reads back to the same float.
  Value(float value);
  /// A 64-bit integer keeps all its digits; see `asInteger`.
  template <std::integral T>
  Value(T value) : Value(static_cast<double>(value)) {
    if constexpr (sizeof(T) == sizeof(std::uint64_t)) {
      spellInteger(static_cast<std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>(value));
    }
  }
  Value(const char* value);
  Value(std::string_view value);
  Value(std::string value);
  Value(Array value);
  Value(Object value);
  /// The array [x, y, z].
  Value(Vec3 value);
  /// The array [x, y, z, w].
  Value(Quat value);
  /// A null id makes a null value.
  Value(NodeId value);
  // NOLINTEND(google-explicit-constructor)
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  /// The array [x, y, z] of a position. A near coordinate is spelt as a float, and a far one to a micrometre.
  static Value position(DVec3 point);
  /// Reads JSON, with comments and trailing commas. `file` names the text in diagnostics.
  static Result<Value> parse(std::string_view text, std::string_view file = {});

  /// What it holds. Each `is…` call below tests for one kind.
  Kind kind() const { return static_cast<Kind>(data_.index()); }
  bool isNull() const { return kind() == Kind::Null; }
  bool isBool() const { return kind() == Kind::Bool; }
  bool isNumber() const { return kind() == Kind::Number; }
  bool isString() const { return kind() == Kind::String; }
  bool isArray() const { return kind() == Kind::Array; }
  bool isObject() const { return kind() == Kind::Object; }
  bool isNode() const { return kind() == Kind::Node; }

  /// The boolean, or the fallback.
  bool asBool(bool fallback = false) const;
  /// The number, or the fallback.
  double asNumber(double fallback = 0) const;
  /// The nearest float to the number, or the fallback.
  float asFloat(float fallback = 0) const;
  /// The number, exact to 64 bits; nothing unless it is a whole number that T can hold.
  template <std::integral T>
  std::optional<T> asInteger() const {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_signed_v<T>) {
      const std::optional<std::int64_t> whole = asSigned();
      if (whole && *whole >= Limits::min() && *whole <= Limits::max()) return static_cast<T>(*whole);
    } else {
      const std::optional<std::uint64_t> whole = asUnsigned();
      if (whole && *whole <= Limits::max()) return static_cast<T>(*whole);
    }
    return std::nullopt;
  }
  /// The string, or "".
  const std::string& asString() const;
  /// The node, or null.
  NodeId asNode() const;
  /// A vector from an array of three numbers; nothing for any other value.
  std::optional<Vec3> asVec3() const;
  /// The same in doubles.
  std::optional<DVec3> asDVec3() const;
  /// A quaternion from the array [x, y, z, w]. It is not normalized.
  std::optional<Quat> asQuat() const;
  /// An sRGB colour from "#rgb", "#rrggbb" or three numbers.
  std::optional<Vec3> asColor() const;

  /// An array's items; none for another kind.
  const Array& items() const;
  /// An object's members; none for another kind.
  const Object& members() const;
  /// The items, to change. A value of another kind first becomes an empty array.
  Array& editItems();
  /// The members, to change. A value of another kind first becomes an empty object.
  Object& editMembers();
  /// How many items or members there are.
  std::size_t size() const;

  /// A member, or null.
  const Value& operator[](std::string_view key) const;
  /// An item, or null.
  const Value& operator[](std::size_t index) const;
  /// A pointer to a member. It is null if the key is missing, which distinguishes that from a member that is
  /// null.
  const Value* find(std::string_view key) const;
  /// A writable pointer to a member; null if the key is missing.
  Value* find(std::string_view key);
  /// Replaces the member in its place, or appends it. Returns the stored value.
  Value& set(std::string_view key, Value value);
  /// Drops a member, and says whether there was one.
  bool erase(std::string_view key);
  /// Appends an item, as to `editItems`.
  void push(Value value);

  /// Strict JSON on one line, as `{"a": [1, 2]}`. A node, NaN or infinity is written as null.
  std::string text() const;
  /// Strict JSON over several lines, with short arrays and objects kept on one.
  std::string pretty(std::string_view indent = "  ") const;

  /// Compares by meaning: the spelling of numbers and the order of members make no difference.
  bool operator==(const Value& other) const;

 private:
  struct Number {
    double value = 0;
    std::string spelling;  // Empty when the shortest form will do.

    /// A number made from a float holds that float exactly, and is spelt only when that is needed.
    bool isUnspeltFloat() const { return spelling.size() == 1 && spelling[0] == 'f'; }
    /// With the spelling, and the double that this spelling reads as.
    Number spelt() const;
  };
  friend class Scanner;
  friend class ValueWriter;

  /// A number that is written back as `spelling`, which must be its JSON text.
  static Value spelt(double value, std::string_view spelling);
  /// Notes the digits of the number that this holds, if a double would round them.
  void spellInteger(std::int64_t exact);
  void spellInteger(std::uint64_t exact);
  std::optional<std::int64_t> asSigned() const;
  std::optional<std::uint64_t> asUnsigned() const;

  std::variant<std::monostate, bool, Number, std::string, Array, Object, NodeId> data_;
};

}  // namespace diorama
