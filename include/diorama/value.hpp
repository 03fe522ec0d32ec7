/// A JSON value that keeps the order of keys and the spelling of numbers, and can hold a live node.
#pragma once

#include <concepts>
#include <cstdint>
#include <diorama/ids.hpp>
#include <diorama/math.hpp>
#include <diorama/result.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace diorama {

/// ```
/// Value lamp = Value::Object{{"prefab", "lamp.scene.json"}, {"position", Vec3(2, 0, 0)}};
/// double x = lamp["position"][0].asNumber();
/// ```
/// Reading never fails: a missing member is null, and a value of another kind gives the fallback.
class Value {
 public:
  enum class Kind : std::uint8_t { Null, Bool, Number, String, Array, Object, Node };
  using Array = std::vector<Value>;
  using Member = std::pair<std::string, Value>;
  using Object = std::vector<Member>;

  // NOLINTBEGIN(google-explicit-constructor): a value is written as the literal that it holds.
  Value();
  Value(std::nullptr_t);
  Value(bool value);
  Value(double value);
  /// Spelt as the shortest text that reads back to the same float.
  Value(float value);
  template <std::integral T>
  Value(T value) : Value(static_cast<double>(value)) {}
  Value(const char* value);
  Value(std::string_view value);
  Value(std::string value);
  Value(Array value);
  Value(Object value);
  Value(Vec3 value);
  /// [x, y, z, w].
  Value(Quat value);
  /// A null id makes a null value.
  Value(NodeId value);
  // NOLINTEND(google-explicit-constructor)
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  /// Reads JSON, with comments and trailing commas. `file` names the text in diagnostics.
  static Result<Value> parse(std::string_view text, std::string_view file = {});
  /// A number that is written back as `spelling`, which must be its JSON text.
  static Value spelt(double value, std::string_view spelling);

  Kind kind() const { return static_cast<Kind>(data_.index()); }
  bool isNull() const { return kind() == Kind::Null; }
  bool isBool() const { return kind() == Kind::Bool; }
  bool isNumber() const { return kind() == Kind::Number; }
  bool isString() const { return kind() == Kind::String; }
  bool isArray() const { return kind() == Kind::Array; }
  bool isObject() const { return kind() == Kind::Object; }
  bool isNode() const { return kind() == Kind::Node; }

  bool asBool(bool fallback = false) const;
  double asNumber(double fallback = 0) const;
  float asFloat(float fallback = 0) const;
  const std::string& asString() const;
  NodeId asNode() const;
  /// From three numbers.
  std::optional<Vec3> asVec3() const;
  /// From [x, y, z, w], as given: it is not normalized.
  std::optional<Quat> asQuat() const;
  /// sRGB, from "#rgb", "#rrggbb" or three numbers.
  std::optional<Vec3> asColor() const;

  const Array& items() const;
  const Object& members() const;
  /// The items or members, to change. A value of another kind first becomes an empty one.
  Array& editItems();
  Object& editMembers();
  /// How many items or members there are.
  std::size_t size() const;

  const Value& operator[](std::string_view key) const;
  const Value& operator[](std::size_t index) const;
  /// Null when the key is missing, which tells it from a member that is null.
  const Value* find(std::string_view key) const;
  Value* find(std::string_view key);
  /// Replaces the member in its place, or appends it. Returns the stored value.
  Value& set(std::string_view key, Value value);
  bool erase(std::string_view key);
  void push(Value value);

  /// Strict JSON on one line, as `{"a": [1, 2]}`. A node, NaN or infinity is written as null.
  std::string text() const;
  /// The same over several lines, with short arrays and objects kept on one.
  std::string pretty(std::string_view indent = "  ") const;

  /// By meaning: the spelling of numbers and the order of members make no difference.
  bool operator==(const Value& other) const;

 private:
  struct Number {
    double value = 0;
    std::string spelling;  // Empty when the shortest form will do.
  };
  friend class ValueWriter;

  std::variant<std::monostate, bool, Number, std::string, Array, Object, NodeId> data_;
};

}  // namespace diorama
