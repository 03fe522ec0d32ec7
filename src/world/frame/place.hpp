/// The kernels of a frame. Each gives the values of the scalar operators in math.hpp, which are its
/// reference.
#pragma once

#include <cmath>
#include <cstdint>
#include <diorama/math.hpp>
#include <span>

#include "core/float4.hpp"

namespace diorama {

inline bool isFinite(Vec3 v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); }

struct SlotHead;

struct SlotRange {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// Computes `worlds[slot] = worlds[heads[slot].parent] * toAffine(locals[slot])` for each slot of each range
/// in turn, on the best vector instructions that the processor has. Returns whether any of them came out far.
bool placeSlots(std::span<const SlotRange> ranges, const SlotHead* heads, const Transform* locals,
                Affine* worlds);

/// `out[i] = left * *right[i]`.
void multiplyMatrices(const Affine& left, std::span<const Affine* const> right, Affine* out);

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
