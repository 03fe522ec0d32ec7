/// What the ways to and from the keyed asset share.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "document/keyed.hpp"

namespace diorama {

/// The node fields that are each one built-in component.
inline constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kWholeComponents{
    {{"mesh", "Mesh"}, {"material", "Material"}, {"light", "Light"}, {"camera", "Camera"}, {"make", "Make"}}};

/// Holds a scene's unknown top-level fields whose names the keyed asset uses.
inline constexpr std::string_view kKeyedExtras = "extras";

/// Visits, in order, the values that name a file or a node, to change them in place.
struct LinkVisitor {
  /// A field that always names a file, and `make.fn`, which may.
  std::function<void(Value& value, FileRole role, bool mayBeFactory)> field;
  /// The content of an `$asset`.
  std::function<void(Value& value)> asset;
  /// The content of a `$ref`.
  std::function<void(Value& value)> reference;

  void components(Value& components) const;
  /// The value of one top-level field.
  void topLevel(std::string_view key, Value& value) const;
  void data(Value& value) const;
};

}  // namespace diorama
