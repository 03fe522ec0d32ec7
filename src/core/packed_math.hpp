/// Products of matrices and boxes in vector registers. Each gives the values of the scalar operator in
/// math.hpp, which is its reference.
#pragma once

#include <cstddef>
#include <diorama/math.hpp>

#include "core/float4.hpp"

namespace diorama {

/// `a * b`.
inline Affine packedProduct(const Affine& a, const Affine& b) {
  const Float4 b0 = loadFloat4(&b.rows[0].x);
  const Float4 b1 = loadFloat4(&b.rows[1].x);
  const Float4 b2 = loadFloat4(&b.rows[2].x);
  Affine product;
#pragma GCC unroll 3
  for (std::size_t i = 0; i < 3; ++i) {
    const Vec4& r = a.rows[i];
    const Float4 row = r.x * b0 + r.y * b1 + r.z * b2 + Float4{0, 0, 0, r.w};
    product.rows[i] = {row[0], row[1], row[2], row[3]};
  }
  return product;
}

/// A box in two vector registers. The fourth lanes mean nothing.
struct PackedBox {
  Float4 low = splat(kInfinity);
  Float4 high = splat(-kInfinity);

  void add(const PackedBox& other) {
    low = least(low, other.low);
    high = greatest(high, other.high);
  }
  Bounds bounds() const { return {toVec3(low), toVec3(high)}; }
  float halfArea() const {
    const Float4 size = high - low;
    return size[0] * size[1] + (size[0] + size[1]) * size[2];
  }
};

/// `matrix * extent`, for an extent that is not empty.
inline PackedBox placedBox(const Affine& matrix, const Bounds& extent) {
  const Float4 r0 = loadFloat4(&matrix.rows[0].x);
  const Float4 r1 = loadFloat4(&matrix.rows[1].x);
  const Float4 r2 = loadFloat4(&matrix.rows[2].x);
  const Float4 low01 = __builtin_shufflevector(r0, r1, 0, 4, 1, 5);
  const Float4 high01 = __builtin_shufflevector(r0, r1, 2, 6, 3, 7);
  const Float4 position = __builtin_shufflevector(high01, r2, 2, 3, 7, 7);
  PackedBox box{position, position};
  const auto addAxis = [&](Float4 axis, float from, float to) {
    box.low += least(axis * from, axis * to);
    box.high += greatest(axis * from, axis * to);
  };
  addAxis(__builtin_shufflevector(low01, r2, 0, 1, 4, 4), extent.min.x, extent.max.x);
  addAxis(__builtin_shufflevector(low01, r2, 2, 3, 5, 5), extent.min.y, extent.max.y);
  addAxis(__builtin_shufflevector(high01, r2, 0, 1, 6, 6), extent.min.z, extent.max.z);
  return box;
}

/// `matrix * extent`.
inline Bounds placedBounds(const Affine& matrix, const Bounds& extent) {
  return extent.empty() ? Bounds{} : placedBox(matrix, extent).bounds();
}

}  // namespace diorama
