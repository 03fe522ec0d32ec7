/// Ties a row of the table of fields to the C++ member that stores it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "document/format/field_table.hpp"

namespace diorama {
namespace storage_detail {

template <class Class, class Member>
Class classOf(Member Class::* member);

template <class T>
T& engaged(T& value) {
  return value;
}
template <class T>
T& engaged(std::optional<T>& value) {
  return value ? *value : value.emplace();
}

template <auto First, auto... Rest, class Object>
auto& follow(Object& object) {
  if constexpr (sizeof...(Rest) == 0) {
    return engaged(object.*First);
  } else {
    return follow<Rest...>(engaged(object.*First));
  }
}

template <class T>
constexpr FieldStorage::Type typeOf() {
  using Type = FieldStorage::Type;
  return std::is_same_v<T, bool>                       ? Type::Bool
         : sizeof(T) == 1                              ? Type::Byte
         : std::is_same_v<T, std::uint16_t>            ? Type::Short
         : std::is_same_v<T, float>                    ? Type::Float
         : std::is_same_v<T, Vec2>                     ? Type::Vec2
         : std::is_same_v<T, Vec3>                     ? Type::Vec3
         : std::is_same_v<T, DVec3>                    ? Type::DVec3
         : std::is_same_v<T, Quat>                     ? Type::Quat
         : std::is_same_v<T, std::string>              ? Type::String
         : std::is_same_v<T, std::vector<std::string>> ? Type::Strings
         : std::is_same_v<T, Value>                    ? Type::Value
                                                       : Type::Other;
}

template <auto First, auto... Rest>
struct MemberChain {
  using Root = decltype(classOf(First));
  using Stored = std::remove_reference_t<decltype(follow<First, Rest...>(std::declval<Root&>()))>;
  static constexpr FieldStorage::Root kRoot = std::is_same_v<Root, Fields>       ? FieldStorage::Root::Node
                                              : std::is_same_v<Root, RareFields> ? FieldStorage::Root::Rare
                                                                                 : FieldStorage::Root::File;

  static void* in(void* root) { return &follow<First, Rest...>(*static_cast<Root*>(root)); }
  static void copy(void* to, const void* from) {
    *static_cast<Stored*>(in(to)) = *static_cast<Stored*>(in(const_cast<void*>(from)));
  }
  static constexpr FieldStorage storage() { return {kRoot, typeOf<Stored>(), in, copy}; }
};

}  // namespace storage_detail

/// The storage that a chain of member pointers leads to, from Fields, RareFields or FileFields.
template <auto... Members>
inline constexpr FieldStorage kStoredIn = storage_detail::MemberChain<Members...>::storage();

/// The storage of a node's position. Its address is that of the whole ExactTransform.
inline constexpr FieldStorage kStoredAsPosition{
    FieldStorage::Root::Node, FieldStorage::Type::Position, kStoredIn<&Fields::transform>.in,
    [](void* to, const void* from) {
      static_cast<Fields*>(to)->transform.takePosition(static_cast<const Fields*>(from)->transform);
    }};

/// Whether each row's member has the C++ type that the reader writes for the row's syntax.
constexpr bool storageFitsSyntax(FieldList rows) {
  return std::all_of(rows.begin(), rows.end(), [](const FieldSpec& row) {
    using Type = FieldStorage::Type;
    const Type type = row.storage.type;
    switch (row.syntax) {
      case Syntax::Bool:
        return type == Type::Bool;
      case Syntax::Number:
      case Syntax::Strength:
        return type == Type::Float;
      case Syntax::WholeNumber:
        return type == Type::Short;
      case Syntax::Choice:
        return type == Type::Byte;
      case Syntax::Pair:
        return type == Type::Vec2;
      case Syntax::Vector:
        return type == Type::Vec3 || type == Type::DVec3 || type == Type::Position;
      case Syntax::Color:
      case Syntax::Scale:
      case Syntax::Size:
        return type == Type::Vec3;
      case Syntax::EulerAngles:
      case Syntax::Quaternion:
        return type == Type::Quat;
      case Syntax::Text:
      case Syntax::Path:
        return type == Type::String || type == Type::None;
      case Syntax::TextList:
        return type == Type::Strings;
      case Syntax::Components:
      case Syntax::Arguments:
      case Syntax::Parameters:
        return type == Type::Value;
      case Syntax::Object:
        return storageFitsSyntax(row.members);
      default:
        return type == Type::None;
    }
  });
}

/// A node's field as the type that stores it. Absent rare fields read as their defaults.
template <class T>
const T& storedValue(const FieldStorage& storage, const Fields& fields) {
  static const RareFields kNoRareFields;
  const void* root = &fields;
  if (storage.root == FieldStorage::Root::Rare) root = fields.rare ? fields.rare.get() : &kNoRareFields;
  // No `optional` lies on the way to a node's field, so `in` writes nothing.
  return *static_cast<const T*>(storage.in(const_cast<void*>(root)));
}

/// The bits of the members that the node gives for an Object. One that has no mask gives 0.
inline unsigned givenMembers(const FieldSpec& object, const Fields& fields) {
  if (object.storage.type == FieldStorage::Type::Byte)
    return storedValue<std::uint8_t>(object.storage, fields);
  return object.storage.type == FieldStorage::Type::Short ? storedValue<std::uint16_t>(object.storage, fields)
                                                          : 0;
}

/// Adds bits to the mask of an Object, which stands at `mask`.
inline void addGivenMembers(const FieldSpec& object, void* mask, unsigned bits) {
  if (object.storage.type == FieldStorage::Type::Byte) *static_cast<std::uint8_t*>(mask) |= bits;
  if (object.storage.type == FieldStorage::Type::Short) *static_cast<std::uint16_t*>(mask) |= bits;
}

/// Writes to a Fields by the rows' storage. Its RareFields may be shared, so the first write copies them.
class FieldWriter {
 public:
  explicit FieldWriter(Fields& fields) : node(&fields) {}
  explicit FieldWriter(FileFields& fields) : file(&fields) {}

  RareFields& rare() { return rare_ != nullptr ? *rare_ : copyRare(); }
  void* root(const FieldStorage& storage) {
    if (storage.root == FieldStorage::Root::Node) return node;
    return storage.root == FieldStorage::Root::Rare ? static_cast<void*>(&rare()) : file;
  }
  void* address(const FieldStorage& storage) { return storage.in(root(storage)); }
  template <class T>
  T& member(const FieldSpec& field) {
    return *static_cast<T*>(address(field.storage));
  }

  /// One of the two is set.
  Fields* node = nullptr;
  FileFields* file = nullptr;

 private:
  RareFields& copyRare();

  RareFields* rare_ = nullptr;
};

}  // namespace diorama
