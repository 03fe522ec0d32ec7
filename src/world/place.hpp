/// The kernel of a frame: world matrices and bounds for a list of slots.
#pragma once

#include <cstdint>
#include <diorama/math.hpp>
#include <span>

namespace diorama {

/// One slot's work: `world = *parent * toAffine(local)` and `bounds = world * extent`.
struct PlaceJob {
  const Affine* parent = nullptr;
  std::uint32_t slot = 0;
};

/// The world's arrays, by slot.
struct PlaceArrays {
  const Transform* locals = nullptr;
  const Bounds* extents = nullptr;
  Affine* worlds = nullptr;
  Bounds* bounds = nullptr;
};

/// On the best vector instructions that the processor has. It gives the values of the scalar operators
/// in math.hpp, which are its reference.
void placeSlots(std::span<const PlaceJob> jobs, const PlaceArrays& arrays);

/// `out[i] = left * *right[i]`.
void multiplyMatrices(const Affine& left, std::span<const Affine* const> right, Affine* out);

}  // namespace diorama
