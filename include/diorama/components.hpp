/// @file
/// Reflection: one description of each component type, from which loading, saving, inspectors and
/// schemas all derive.
///
/// ```
/// struct Health { float hp = 100; NodeId attacker; };
/// registry.add<Health>("Health").field("hp", &Health::hp, {.min = 0}).field("attacker", &Health::attacker);
/// ```
#pragma once

#include <cstddef>
#include <cstdint>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <functional>
#include <limits>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <type_traits>
#include <typeindex>
#include <utility>
#include <vector>

namespace diorama {

/// A colour field, in sRGB.
struct Color {
  Vec3 srgb{1};

  bool operator==(const Color&) const = default;
};

/// A field that holds `{"$asset": PATH}`. The path is joined to the folder of the file that wrote it.
struct AssetPath {
  std::string path;

  bool operator==(const AssetPath&) const = default;
};

/// What a field holds. Ref is a node, and Any is any JSON. A Quat is spelt [x, y, z, w] and kept as it is
/// given, without normalizing. A Struct is an object, which FieldInfo::fields describes.
enum class FieldType : std::uint8_t {
  Bool,
  Integer,
  Number,
  String,
  Vec3,
  Color,
  Ref,
  Asset,
  Any,
  Vec2,
  Vec4,
  Quat,
  Struct
};

/// The constraints and properties of a field beyond its type. Code can put any value in a member, but a save
/// fails with `bad-value` while one is outside `min`, `max` or `choices`, since it would not load.
struct FieldOptions {
  /// The smallest number that the field may hold.
  std::optional<double> min{};
  /// The largest number that the field may hold.
  std::optional<double> max{};
  /// The strings that the field may hold. For an enum, the names of 0, 1, 2… or of `numbers`.
  std::vector<std::string> choices{};
  /// Former names, under which old files still load.
  std::vector<std::string> was{};
  /// Whether the field is left out of saves. An inner field of a struct cannot be transient.
  bool transient = false;
  /// For an enum that does not count 0, 1, 2…: the number of each of `choices`, such as {1, 2, 4}.
  std::vector<std::int64_t> numbers{};
};

/// One field of a component type, or of a struct in one.
/// In the values here a reference is a node or null, and an asset is `{"$asset": PATH}` or null.
struct FieldInfo {
  std::string name;
  FieldType type = FieldType::Any;
  /// Whether it holds a list of that type.
  bool array = false;
  Value defaultValue;
  FieldOptions options;
  /// Reads the field from a component's storage, or an inner field from its C++ struct.
  std::function<Value(const void* component)> get;
  /// Writes the field. The value must pass `check`, and a struct in it must have every inner field, as `get`
  /// returns it.
  std::function<void(void* component, const Value& value)> set;
  /// @private
  /// Set for a script's field, which may hold what no Value can: why `get` cannot read it, or "".
  std::function<std::string(const void* component)> whyUnreadable{};
  /// The inner fields of a Struct. Their defaults fill what an item of a list leaves out; what a single
  /// struct leaves out comes from this field's own `defaultValue`.
  std::vector<FieldInfo> fields{};
  /// @private Whether a list of values may stand where one does.
  bool takesList = false;
  /// @private The format version that brought a built-in component's field.
  int version = 1;

  /// Fails with `bad-value` and the cause if the field cannot hold this value. `$ref` and `$expr` forms pass
  /// as written. So does a struct with missing or unknown inner fields, though a file gets a warning for
  /// unknown ones.
  Result<> check(const Value& value) const;
};

/// The field in which a component with a `start` hook remembers that the hook has run. It is saved like any
/// other, and inspectors leave it out.
inline constexpr std::string_view kStartedField = "__started";

/// The storage of a type that a script defines.
struct DynamicComponent {
  /// One value for each of the type's fields.
  std::vector<Value> values;
  /// For the script host's use.
  std::shared_ptr<void> state;
};

/// The description of one type of component.
struct ComponentType {
  /// A small, dense number, which stays the same when the type is registered again.
  std::uint32_t id = 0;
  std::string name;
  std::vector<FieldInfo> fields;
  /// Whether components of this type are left out of saves.
  bool transient = false;
  /// The C++ type that holds a component.
  std::type_index storage = typeid(DynamicComponent);
  /// @private
  std::size_t size = 0;
  /// @private
  std::size_t alignment = 0;
  /// @private
  std::function<void(void* memory)> construct;
  /// @private
  void (*destroy)(void* component) = nullptr;
  /// @private The format version that brought a built-in type. In an older file its name is plain data.
  int version = 1;

  /// Finds a field by its name or a former name; null if there is none.
  const FieldInfo* field(std::string_view fieldName) const;
};

template <class T>
class ComponentBuilder;
template <class T>
class StructBuilder;

/// The component types that a world knows.
/// A world takes up new types at its next load or update. A name may be registered again: the
/// components of that type then keep the values of the fields that remain.
class ComponentRegistry {
 public:
  /// Registers T under a name; chain ComponentBuilder::field for each member that scenes may set.
  /// Throws std::invalid_argument for an empty name or a built-in one, such as "Transform".
  template <class T>
  ComponentBuilder<T> add(std::string name);
  /// @private Registers a type that a version of the format built in.
  template <class T>
  ComponentBuilder<T> addBuiltIn(std::string name, int version);
  /// Registers a type that is stored as a DynamicComponent. A field with no `get` and `set` is given ones
  /// that use `values`. The inner fields of a Struct need neither, and its default may leave any of them out.
  Result<const ComponentType*> addDynamic(std::string name, std::vector<FieldInfo> fields,
                                          bool transient = false);

  /// Finds a type by its name; null if there is none.
  const ComponentType* find(std::string_view name) const;
  /// Finds a type by its C++ type, as in `find(typeid(Health))`; null if there is none.
  const ComponentType* find(std::type_index storage) const;
  /// All registered types, indexed by ComponentType::id.
  const std::vector<std::shared_ptr<const ComponentType>>& types() const { return types_; }
  /// Increases whenever a type is added or changed.
  std::uint64_t version() const { return version_; }

 private:
  template <class T>
  friend class ComponentBuilder;
  friend class Game;
  std::uint32_t install(ComponentType type);
  void addField(std::uint32_t id, FieldInfo field);
  void markTransient(std::uint32_t id);

  std::vector<std::shared_ptr<const ComponentType>> types_;
  std::uint64_t version_ = 0;
};

/// @cond
namespace detail {

template <class T>
struct IsVector : std::false_type {};
template <class T>
struct IsVector<std::vector<T>> : std::true_type {};

template <class T>
constexpr FieldType fieldType() {
  if constexpr (IsVector<T>::value) return fieldType<typename T::value_type>();
  if (std::is_same_v<T, bool>) return FieldType::Bool;
  if (std::is_integral_v<T>) return FieldType::Integer;
  if (std::is_floating_point_v<T>) return FieldType::Number;
  if (std::is_enum_v<T> || std::is_same_v<T, std::string>) return FieldType::String;
  if (std::is_same_v<T, Vec2>) return FieldType::Vec2;
  if (std::is_same_v<T, Vec3>) return FieldType::Vec3;
  if (std::is_same_v<T, Vec4>) return FieldType::Vec4;
  if (std::is_same_v<T, Quat>) return FieldType::Quat;
  if (std::is_same_v<T, Color>) return FieldType::Color;
  if (std::is_same_v<T, NodeId>) return FieldType::Ref;
  return std::is_same_v<T, AssetPath> ? FieldType::Asset : FieldType::Any;
}

template <class T>
constexpr bool holdsEnum() {
  if constexpr (IsVector<T>::value) return holdsEnum<typename T::value_type>();
  return std::is_enum_v<T>;
}

/// The name of an enum's value, or the number itself when it has none; and the way back.
Value enumName(const FieldOptions& options, const Value& number);
Value enumNumber(const FieldOptions& options, const Value& name);

template <class T>
using EnumNumber =
    std::conditional_t<std::is_signed_v<std::underlying_type_t<T>>, std::int64_t, std::uint64_t>;

/// Assigns without freeing the lists that keep their size. Reading a component clears its references to
/// removed nodes, and the caller may be in a loop over one of its lists.
void assignInPlace(Value& target, const Value& source);
template <class T>
void assignInPlace(T& target, const T& source) {
  if constexpr (std::is_same_v<T, std::vector<Value>>) {
    target.resize(source.size());
    for (std::size_t i = 0; i < source.size(); ++i) assignInPlace(target[i], source[i]);
  } else {
    target = source;
  }
}

template <class T>
Value toValue(const T& field, const FieldOptions& options) {
  if constexpr (IsVector<T>::value) {
    Value items = Value::Array{};
    for (const typename T::value_type& item : field) items.push(toValue(item, options));
    return items;
  } else if constexpr (std::is_enum_v<T>) {
    return enumName(options, static_cast<EnumNumber<T>>(field));
  } else if constexpr (std::is_same_v<T, Vec2>) {
    return Value::Array{field.x, field.y};
  } else if constexpr (std::is_same_v<T, Vec4>) {
    return Value::Array{field.x, field.y, field.z, field.w};
  } else if constexpr (std::is_same_v<T, Color>) {
    return field.srgb;
  } else if constexpr (std::is_same_v<T, AssetPath>) {
    return field.path.empty() ? Value() : Value(Value::Object{{"$asset", field.path}});
  } else {
    return Value(field);
  }
}

template <class T>
T fromValue(const Value& value, const FieldOptions& options) {
  if constexpr (IsVector<T>::value) {
    T items;
    for (const Value& item : value.items()) items.push_back(fromValue<typename T::value_type>(item, options));
    return items;
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(fromValue<EnumNumber<T>>(enumNumber(options, value), options));
  } else if constexpr (std::is_same_v<T, bool>) {
    return value.asBool();
  } else if constexpr (std::is_same_v<T, float>) {
    return value.asFloat();
  } else if constexpr (std::is_integral_v<T>) {
    if (const std::optional<T> exact = value.asInteger<T>()) return *exact;
    using Limits = std::numeric_limits<T>;
    const double number = value.asNumber();
    if (number >= static_cast<double>(Limits::max())) return Limits::max();
    return number <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<T>(number);
  } else if constexpr (std::is_same_v<T, double>) {
    return value.asNumber();
  } else if constexpr (std::is_same_v<T, std::string>) {
    return value.asString();
  } else if constexpr (std::is_same_v<T, Vec3>) {
    return value.asVec3().value_or(Vec3(0));
  } else if constexpr (std::is_same_v<T, Vec2> || std::is_same_v<T, Vec4>) {
    T vector(0);
    for (int axis = 0; axis < T::length(); ++axis)
      vector[axis] = value[static_cast<std::size_t>(axis)].asFloat();
    return vector;
  } else if constexpr (std::is_same_v<T, Quat>) {
    return value.asQuat().value_or(Quat(1, 0, 0, 0));
  } else if constexpr (std::is_same_v<T, Color>) {
    return Color{value.asColor().value_or(Vec3(1))};
  } else if constexpr (std::is_same_v<T, NodeId>) {
    return value.asNode();
  } else if constexpr (std::is_same_v<T, AssetPath>) {
    return AssetPath{value["$asset"].asString()};
  } else {
    static_assert(std::is_same_v<T, Value>,
                  "see ComponentBuilder::field for the types that a field may have");
    return value;
  }
}

Value structToValue(const std::vector<FieldInfo>& fields, const void* object);
void structFromValue(const std::vector<FieldInfo>& fields, void* object, const Value& value);

template <class T, class M>
FieldInfo describeMember(std::string name, M T::* member, FieldOptions options) {
  FieldInfo info{std::move(name), fieldType<M>(), IsVector<M>::value, {}, options, {}, {}};
  if (holdsEnum<M>() && options.choices.empty()) info.type = FieldType::Integer;
  info.get = [member, options](const void* owner) {
    return toValue(static_cast<const T*>(owner)->*member, options);
  };
  info.set = [member, options = std::move(options)](void* owner, const Value& value) {
    detail::assignInPlace(static_cast<T*>(owner)->*member, fromValue<M>(value, options));
  };
  const T defaults{};
  info.defaultValue = info.get(&defaults);
  return info;
}

template <class T, class M, class S>
FieldInfo describeStruct(std::string name, M T::* member, const StructBuilder<S>& inner,
                         FieldOptions options) {
  static_assert(std::is_same_v<M, S> || std::is_same_v<M, std::vector<S>>,
                "the member must be the struct that the StructBuilder describes, or a std::vector of it");
  FieldInfo info{std::move(name), FieldType::Struct, IsVector<M>::value, {}, std::move(options), {}, {}};
  info.fields = inner.fields();
  const auto fields = std::make_shared<const std::vector<FieldInfo>>(info.fields);
  info.get = [member, fields](const void* owner) {
    const M& held = static_cast<const T*>(owner)->*member;
    if constexpr (IsVector<M>::value) {
      Value items = Value::Array{};
      for (const S& item : held) items.push(structToValue(*fields, &item));
      return items;
    } else {
      return structToValue(*fields, &held);
    }
  };
  info.set = [member, fields](void* owner, const Value& value) {
    M& held = static_cast<T*>(owner)->*member;
    if constexpr (IsVector<M>::value) {
      // A list that keeps its size keeps its items, for the reason given at assignInPlace.
      if (held.size() != value.items().size()) held = M(value.items().size());
      for (std::size_t i = 0; i < held.size(); ++i) structFromValue(*fields, &held[i], value[i]);
    } else {
      structFromValue(*fields, &held, value);
    }
  };
  const T defaults{};
  info.defaultValue = info.get(&defaults);
  return info;
}

}  // namespace detail
/// @endcond

/// Describes a struct that is a field of a component, or of another struct, alone or in a std::vector.
/// ```
/// struct Wheel { float radius = 0.3F; NodeId hub; };
/// struct Car { Wheel spare{0.25F}; std::vector<Wheel> wheels; };
/// const auto wheel = StructBuilder<Wheel>().field("radius", &Wheel::radius).field("hub", &Wheel::hub);
/// registry.add<Car>("Car").field("spare", &Car::spare, wheel).field("wheels", &Car::wheels, wheel);
/// ```
/// An inner field has a dotted name, such as "components.Car.spare.radius", and is overridden and saved by
/// itself. A list is overridden and saved as one value. A field copies the description that it is given.
template <class T>
class StructBuilder {
 public:
  /// Adds an inner field, of any type that ComponentBuilder::field takes. Members that are not added are
  /// never saved. In a list they start anew when a write changes its length.
  template <class M>
  StructBuilder& field(std::string name, M T::* member, FieldOptions options = {}) {
    fields_.push_back(detail::describeMember(std::move(name), member, std::move(options)));
    return *this;
  }
  /// Adds an inner field that is a struct, or a std::vector of structs.
  template <class M, class S>
  StructBuilder& field(std::string name, M T::* member, const StructBuilder<S>& inner,
                       FieldOptions options = {}) {
    fields_.push_back(detail::describeStruct(std::move(name), member, inner, std::move(options)));
    return *this;
  }

  /// The inner fields, in the order in which they were added.
  const std::vector<FieldInfo>& fields() const { return fields_; }

 private:
  std::vector<FieldInfo> fields_;
};

/// Describes a type that has just been registered.
template <class T>
class ComponentBuilder {
 public:
  /// Adds a field.
  /// A member may be a bool, an integer, float, double, std::string, an enum, Vec2, Vec3, Vec4, Quat, Color,
  /// NodeId, AssetPath, Value, or a std::vector of one of these. Its default is that of `T{}`. An enum is
  /// saved by name if it has `choices`, and otherwise as an integer.
  /// Throws std::invalid_argument when `numbers` does not give each of `choices` a number.
  template <class M>
  ComponentBuilder& field(std::string name, M T::* member, FieldOptions options = {}) {
    registry_->addField(id_, detail::describeMember(std::move(name), member, std::move(options)));
    return *this;
  }
  /// Adds a field that is a struct, or a std::vector of structs. An inner field that a file leaves out has
  /// the value that `T{}` gives it, or in an item of a list the value that `S{}` does. Throws
  /// std::invalid_argument as the call above does, and for an inner field that is transient, repeats a name,
  /// or has one that is empty, holds a dot or starts with `$`.
  template <class M, class S>
  ComponentBuilder& field(std::string name, M T::* member, const StructBuilder<S>& inner,
                          FieldOptions options = {}) {
    registry_->addField(id_, detail::describeStruct(std::move(name), member, inner, std::move(options)));
    return *this;
  }

  /// Adds a field that is not one plain member. `field` needs its name, type, default, `get` and `set`.
  ComponentBuilder& field(FieldInfo field) {
    registry_->addField(id_, std::move(field));
    return *this;
  }

  /// Components of this type are never saved.
  ComponentBuilder& transient() {
    registry_->markTransient(id_);
    return *this;
  }

 private:
  friend class ComponentRegistry;
  ComponentBuilder(ComponentRegistry* registry, std::uint32_t id) : registry_(registry), id_(id) {}

  ComponentRegistry* registry_;
  std::uint32_t id_;
};

template <class T>
ComponentBuilder<T> ComponentRegistry::add(std::string name) {
  return addBuiltIn<T>(std::move(name), 1);
}

template <class T>
ComponentBuilder<T> ComponentRegistry::addBuiltIn(std::string name, int version) {
  return {this, install({0,
                         std::move(name),
                         {},
                         false,
                         typeid(T),
                         sizeof(T),
                         alignof(T),
                         [](void* memory) { new (memory) T{}; },
                         [](void* component) { static_cast<T*>(component)->~T(); },
                         version})};
}

}  // namespace diorama
