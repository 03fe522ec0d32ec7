/// Collects the lists and the binary data of a .glb file.
#pragma once

#include <array>
#include <cstdint>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "assets/gltf/accessor.hpp"

namespace diorama {

Value numberList(std::span<const float> numbers);

/// What an accessor is for, which decides its buffer view's target and whether it states its range.
enum class AccessorUse : std::uint8_t { Data, Times, Indices, Attribute, Positions };

class GlbBuilder {
 public:
  /// Appends JSON text to a top-level list, or to "lights", and returns its index.
  std::size_t add(const std::string& list, std::string_view item);
  /// Like `add`, but returns the index of an existing item with the same text if there is one.
  std::size_t share(const std::string& list, const Value& item);
  void useExtension(const std::string& name, bool required = false);

  std::size_t view(std::string_view bytes, AccessorUse use = AccessorUse::Data);
  /// Adds an accessor and returns its index. Equal data for the same use is stored once. `width` is the
  /// number of components in an element.
  std::size_t accessor(std::string_view bytes, GltfScalar type, std::size_t width, AccessorUse use);
  /// `T` is float, or a struct of `width` floats.
  template <class T>
  std::size_t floats(const std::vector<T>& values, AccessorUse use, std::size_t width = sizeof(T) / 4) {
    return accessor(bytesIn(values), GltfScalar::Float, width, use);
  }
  template <class T>
  static std::string_view bytesIn(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
  }

  Result<std::string> finish() const;

 private:
  struct List {
    std::string text;
    std::size_t count = 0;
    std::unordered_map<std::string, std::size_t> shared;
  };

  std::string json() const;

  std::map<std::string, List> lists_;
  std::set<std::string> used_;
  std::set<std::string> required_;
  std::map<std::array<std::uint64_t, 5>, std::size_t> accessors_;
  std::string binary_;
  bool finite_ = true;
};

}  // namespace diorama
