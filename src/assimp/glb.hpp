/// Collects the JSON and the binary data of a .glb file.
#pragma once

#include <cstdint>
#include <diorama/value.hpp>
#include <span>
#include <string>
#include <string_view>

namespace diorama::model_import {

/// What an accessor is for, which decides its buffer view's target and whether it states its range.
enum class Use : std::uint8_t { Data, Times, Attribute, Positions };

class Glb {
 public:
  /// Appends to a top-level list, and returns the index there.
  std::size_t add(std::string_view list, Value item);
  /// Like `add`, but returns the index of an equal item if there is one. For short lists.
  std::size_t share(std::string_view list, Value item);
  std::size_t count(std::string_view list) const { return json_[list].size(); }

  /// Each of these returns an accessor. `width` is the number of components in an element.
  std::size_t floats(std::span<const float> values, std::size_t width, Use use);
  std::size_t indices(std::span<const std::uint32_t> values);
  /// Four to an element.
  std::size_t joints(std::span<const std::uint16_t> values);
  /// Adds the bytes of an image file, and returns the image's index.
  std::size_t image(std::string_view file);

  /// The file, whose default scene is the first.
  Result<std::string> finish();

 private:
  std::size_t view(std::span<const std::byte> bytes, int target);

  Value json_ =
      Value::Object{{"asset", Value::Object{{"version", "2.0"}, {"generator", "Diorama"}}}, {"scene", 0}};
  std::string binary_;
};

}  // namespace diorama::model_import
