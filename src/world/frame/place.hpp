/// The kernels of a frame. Each gives the values of the scalar operators in math.hpp, which are its
/// reference.
#pragma once

#include <cmath>
#include <cstdint>
#include <diorama/math.hpp>
#include <span>

#include "core/packed_math.hpp"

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

}  // namespace diorama
