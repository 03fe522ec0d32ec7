/// Typed arrays in a glTF file's buffers: interleaved, sparse, normalized or quantized.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "assets/gltf/file.hpp"

namespace diorama {

/// An accessor's component type, with glTF's numeric codes.
enum class GltfScalar : std::uint16_t {
  Int8 = 5120,
  Uint8 = 5121,
  Int16 = 5122,
  Uint16 = 5123,
  Uint32 = 5125,
  Float = 5126
};

std::size_t bytesOf(GltfScalar type);

/// What becomes of a NaN or an infinity.
enum class NonFinite : std::uint8_t { Refuse, Zero };

/// The indices of the elements to read, ascending; empty for all of them.
using ElementList = std::span<const std::uint32_t>;

/// An accessor whose ranges have been checked against its buffer views.
struct Accessor {
  /// The accessor whose index `reference` holds.
  static Accessor at(const GltfFile& file, const Json& reference);

  /// Reads the elements as `T`, which is float or a struct of floats. The accessor needs at least `fewest`
  /// components; any that T has beyond the accessor's keep the values of `fill`.
  template <class T>
  std::vector<T> read(ElementList wanted = {}, NonFinite nonFinite = NonFinite::Refuse, const T& fill = T(0),
                      std::size_t fewest = sizeof(T) / sizeof(float)) const {
    constexpr std::size_t kWidth = sizeof(T) / sizeof(float);
    const std::size_t size = wanted.empty() ? count : wanted.size();
    prepare(fewest, kWidth, size);
    std::vector<T> values(size, fill);
    readFloats(wanted, nonFinite, {reinterpret_cast<float*>(values.data()), size * kWidth}, kWidth);
    return values;
  }

  /// All the components of all the elements, which must have `width` each.
  std::vector<float> readFlat(std::size_t width) const;
  std::vector<std::uint32_t> readIndices() const;

  const GltfFile* file = nullptr;
  Json json;
  GltfScalar type = GltfScalar::Float;
  std::size_t components = 1;
  std::size_t count = 0;
  bool normalized = false;
  /// Null when every element that is not sparse is zero.
  const char* data = nullptr;
  std::size_t stride = 0;

  std::size_t sparseCount = 0;
  GltfScalar sparseType = GltfScalar::Uint32;
  const char* sparseIndices = nullptr;
  const char* sparseValues = nullptr;

 private:
  void prepare(std::size_t fewest, std::size_t most, std::size_t size) const;
  void readFloats(ElementList wanted, NonFinite nonFinite, std::span<float> out, std::size_t width) const;
};

}  // namespace diorama
