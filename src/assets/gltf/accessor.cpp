#include "assets/gltf/accessor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

namespace diorama {
namespace {

/// Calls `use` with a zero of the C++ type.
template <class Use>
void withComponentType(GltfScalar type, Use use) {
  switch (type) {
    case GltfScalar::Int8:
      return use(std::int8_t{});
    case GltfScalar::Uint8:
      return use(std::uint8_t{});
    case GltfScalar::Int16:
      return use(std::int16_t{});
    case GltfScalar::Uint16:
      return use(std::uint16_t{});
    case GltfScalar::Uint32:
      return use(std::uint32_t{});
    case GltfScalar::Float:
      return use(float{});
  }
}

GltfScalar componentTypeOf(const Json& json) {
  const std::size_t code = json.size();
  if (code < 5120 || code > 5126 || code == 5124) json.refuse(fmt::format("is {}, which is no type", code));
  return static_cast<GltfScalar>(code);
}

std::size_t componentCountOf(const Json& json) {
  static constexpr std::array<std::pair<std::string_view, std::size_t>, 5> kShapes{
      {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}}};
  const std::string_view name = json.string();
  for (const auto& [shape, components] : kShapes) {
    if (shape == name) return components;
  }
  json.refuse("is not SCALAR, VEC2, VEC3, VEC4 or MAT4");
}

bool isIndexType(GltfScalar type) {
  return type == GltfScalar::Uint8 || type == GltfScalar::Uint16 || type == GltfScalar::Uint32;
}

/// The start of `length` bytes at the `byteOffset` of `json` in its `bufferView`.
const char* viewedBytes(const GltfFile& file, const Json& json, std::size_t length) {
  const std::string_view view = file.view(json["bufferView"]).bytes;
  const std::size_t offset = json["byteOffset"].size(0);
  if (offset + length > view.size()) {
    json.refuse(fmt::format("ends at byte {} of a buffer view that has {}", offset + length, view.size()));
  }
  return view.data() + offset;
}

template <class T>
T loadComponent(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

std::uint32_t sparseIndexAt(const Accessor& accessor, std::size_t entry) {
  std::uint32_t index = 0;
  std::memcpy(&index, accessor.sparseIndices + entry * bytesOf(accessor.sparseType),
              bytesOf(accessor.sparseType));
  if (index >= accessor.count) {
    accessor.json["sparse"].refuse(fmt::format("replaces element {} of {}", index, accessor.count));
  }
  return index;
}

/// Calls `store(slot, bytes)` for each wanted element that has data, the sparse ones last.
template <class Store>
void forEachElement(const Accessor& accessor, ElementList wanted, Store store) {
  if (accessor.data != nullptr) {
    const std::size_t size = wanted.empty() ? accessor.count : wanted.size();
    for (std::size_t slot = 0; slot < size; ++slot) {
      store(slot, accessor.data + (wanted.empty() ? slot : wanted[slot]) * accessor.stride);
    }
  }
  const std::size_t elementBytes = accessor.components * bytesOf(accessor.type);
  for (std::size_t entry = 0; entry < accessor.sparseCount; ++entry) {
    std::size_t slot = sparseIndexAt(accessor, entry);
    if (!wanted.empty()) {
      const auto found = std::ranges::lower_bound(wanted, slot);
      if (found == wanted.end() || *found != slot) continue;
      slot = static_cast<std::size_t>(found - wanted.begin());
    }
    store(slot, accessor.sparseValues + entry * elementBytes);
  }
}

}  // namespace

std::size_t bytesOf(GltfScalar type) {
  std::size_t bytes = 0;
  withComponentType(type, [&](auto zero) { bytes = sizeof zero; });
  return bytes;
}

Accessor Accessor::at(const GltfFile& file, const Json& reference) {
  Accessor accessor;
  const Json json = reference.in(file.accessors);
  accessor.file = &file;
  accessor.json = json;
  accessor.type = componentTypeOf(json["componentType"]);
  accessor.components = componentCountOf(json["type"]);
  accessor.count = json["count"].size();
  accessor.normalized = json["normalized"].flag();
  const std::size_t elementBytes = accessor.components * bytesOf(accessor.type);
  if (json["bufferView"] && accessor.count > 0) {
    const std::size_t stride = file.view(json["bufferView"]).stride;
    if (stride != 0 && stride < elementBytes) json.refuse("has elements that are wider than their stride");
    accessor.stride = stride == 0 ? elementBytes : stride;
    accessor.data = viewedBytes(file, json, (accessor.count - 1) * accessor.stride + elementBytes);
  }
  if (const Json sparse = json["sparse"]) {
    accessor.sparseCount = sparse["count"].size();
    accessor.sparseType = componentTypeOf(sparse["indices"]["componentType"]);
    if (!isIndexType(accessor.sparseType)) sparse["indices"].refuse("are not unsigned integers");
    accessor.sparseIndices =
        viewedBytes(file, sparse["indices"], accessor.sparseCount * bytesOf(accessor.sparseType));
    accessor.sparseValues = viewedBytes(file, sparse["values"], accessor.sparseCount * elementBytes);
  }
  return accessor;
}

void Accessor::prepare(std::size_t fewest, std::size_t most, std::size_t size) const {
  if (components < fewest || components > most) {
    json["type"].refuse(fmt::format("has {} components where {} are needed", components, most));
  }
  file->spend(json, size * most * sizeof(float) + sparseCount);
}

void Accessor::readFloats(ElementList wanted, NonFinite nonFinite, std::span<float> out,
                          std::size_t width) const {
  withComponentType(type, [&]<class T>(T /*zero*/) {
    const bool scaled = normalized && std::is_integral_v<T>;
    float* const first = out.data();
    forEachElement(*this, wanted, [=, size = components](std::size_t slot, const char* element) {
      for (std::size_t component = 0; component < size; ++component) {
        const auto value = static_cast<float>(loadComponent<T>(element + component * sizeof(T)));
        first[slot * width + component] =
            scaled ? std::max(value / static_cast<float>(std::numeric_limits<T>::max()), -1.F) : value;
      }
    });
  });
  if (type != GltfScalar::Float) return;
  for (float& value : out) {
    if (std::isfinite(value)) continue;
    if (nonFinite == NonFinite::Refuse) json.refuse("holds a NaN or an infinity");
    value = 0;
  }
}

std::vector<float> Accessor::readFlat(std::size_t width) const {
  prepare(width, width, count);
  std::vector<float> values(count * width);
  readFloats({}, NonFinite::Refuse, values, width);
  return values;
}

std::vector<std::uint32_t> Accessor::readIndices() const {
  if (!isIndexType(type)) json.refuse("is used as indices, but does not hold unsigned integers");
  prepare(1, 1, count);
  std::vector<std::uint32_t> indices(count);
  withComponentType(type, [&]<class T>(T /*zero*/) {
    if constexpr (std::is_unsigned_v<T>) {
      forEachElement(*this, {}, [&](std::size_t slot, const char* element) {
        indices[slot] = loadComponent<T>(element);
      });
    }
  });
  return indices;
}

}  // namespace diorama
