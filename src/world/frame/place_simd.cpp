#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "world/frame/place_simd.cpp"
#include <hwy/foreach_target.h>  // It must come before highway.h.
#include <hwy/highway.h>

#include <array>
#include <cstdint>

#include "world/frame/place.hpp"
#include "world/instruction_set.hpp"
#include "world/store/slot_table.hpp"

HWY_BEFORE_NAMESPACE();
namespace diorama::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

bool placeSlotsKernel(std::span<const SlotRange> ranges, const SlotHead* heads, const Transform* locals,
                      Affine* worlds) {
  bool anyFar = false;
  for (const auto [first, count] : ranges) {
    for (SlotIndex slot = first; slot < first + count; ++slot) {
      worlds[slot] = worlds[heads[slot].parent] * toAffine(locals[slot]);
      anyFar = anyFar || isFar(worlds[slot].position());
    }
  }
  return anyFar;
}

void multiplyMatricesKernel(const Affine& left, std::span<const Affine* const> right, Affine* out) {
  for (const Affine* matrix : right) *out++ = left * *matrix;
}

#else

namespace hn = hwy::HWY_NAMESPACE;
using Four = hn::FixedTag<float, 4>;
using Row = hn::Vec<Four>;

HWY_INLINE Row loadRow(const Affine& matrix, std::size_t row) {
  return hn::LoadU(Four(), &matrix.rows[row].x);
}

/// The lanes of `row` with these numbers. The fourth repeats the third.
template <int X, int Y, int Z>
HWY_INLINE Row pickLanes(Row row) {
  static constexpr std::array<std::int32_t, 4> kLanes{X, Y, Z, Z};
  return hn::TableLookupLanes(row, hn::SetTableIndices(Four(), kLanes.data()));
}

/// `r` is read from memory, where copying a number to all lanes costs nothing.
HWY_INLINE Row timesRows(const Vec4& r, Row b0, Row b1, Row b2) {
  const Row translation = hn::IfThenZeroElse(hn::FirstN(Four(), 3), hn::LoadU(Four(), &r.x));
  return hn::Set(Four(), r.x) * b0 + hn::Set(Four(), r.y) * b1 + hn::Set(Four(), r.z) * b2 + translation;
}

/// One lane of each, in this order.
HWY_INLINE Row joinLanes(Row first, Row second, Row third, float fourth) {
  return hn::ConcatUpperLower(Four(), hn::OddEven(hn::Set(Four(), fourth), third),
                              hn::OddEven(second, first));
}

bool placeSlotsKernel(std::span<const SlotRange> ranges, const SlotHead* heads, const Transform* locals,
                      Affine* worlds) {
  static_assert(offsetof(Quat, w) == 12 && offsetof(Transform, scale) == offsetof(Transform, rotation) + 16);
  // The bits of floats without their signs have the order of their sizes, with NaN above all.
  const hn::RebindToSigned<Four> whole;
  const auto sizeOf = [whole](Row row) HWY_ATTR { return hn::BitCast(whole, hn::Abs(row)); };
  auto longest = hn::Zero(whole);
  for (const auto [first, count] : ranges) {
    for (SlotIndex slot = first; slot < first + count; ++slot) {
      const Transform& local = locals[slot];
      const Row q = hn::LoadU(Four(), &local.rotation.x);
      const Row scale = pickLanes<1, 2, 3>(hn::LoadU(Four(), &local.rotation.w));
      // Each column of a rotation has 1 - 2 (yy + zz), 2 (xy + wz) and 2 (zx - wy), with x, y and z taking
      // turns.
      const Row squares = q * q;
      const Row sum = pickLanes<1, 2, 0>(squares) + pickLanes<2, 0, 1>(squares);
      const Row pairs = q * pickLanes<1, 2, 0>(q);
      const Row withW = hn::Set(Four(), local.rotation.w) * pickLanes<2, 0, 1>(q);
      const Row two = hn::Set(Four(), 2);
      const Row diagonal = (hn::Set(Four(), 1) - two * sum) * scale;
      const Row plus = two * (pairs + withW) * scale;
      const Row minus = pickLanes<2, 0, 1>(two * (pairs - withW)) * scale;
      const Row b0 = joinLanes(diagonal, minus, plus, local.position.x);
      const Row b1 = joinLanes(plus, diagonal, minus, local.position.y);
      const Row b2 = joinLanes(minus, plus, diagonal, local.position.z);
      const Affine& parent = worlds[heads[slot].parent];
      const Row r0 = timesRows(parent.rows[0], b0, b1, b2);
      const Row r1 = timesRows(parent.rows[1], b0, b1, b2);
      const Row r2 = timesRows(parent.rows[2], b0, b1, b2);
      hn::StoreU(r0, Four(), &worlds[slot].rows[0].x);
      hn::StoreU(r1, Four(), &worlds[slot].rows[1].x);
      hn::StoreU(r2, Four(), &worlds[slot].rows[2].x);
      longest =
          hn::Max(longest, sizeOf(hn::ConcatUpperUpper(Four(), r2, hn::InterleaveUpper(Four(), r0, r1))));
    }
  }
  return !(hn::GetLane(hn::Broadcast<3>(hn::BitCast(Four(), longest))) < kFarDistance);
}

void multiplyMatricesKernel(const Affine& left, std::span<const Affine* const> right, Affine* out) {
  const auto [l0, l1, l2] = left.rows;
  for (const Affine* matrix : right) {
    const Row b0 = loadRow(*matrix, 0);
    const Row b1 = loadRow(*matrix, 1);
    const Row b2 = loadRow(*matrix, 2);
    hn::StoreU(timesRows(l0, b0, b1, b2), Four(), &out->rows[0].x);
    hn::StoreU(timesRows(l1, b0, b1, b2), Four(), &out->rows[1].x);
    hn::StoreU(timesRows(l2, b0, b1, b2), Four(), &out->rows[2].x);
    ++out;
  }
}

#endif

}  // namespace diorama::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace diorama {

bool placeSlots(std::span<const SlotRange> ranges, const SlotHead* heads, const Transform* locals,
                Affine* worlds) {
  return DIORAMA_KERNEL(placeSlotsKernel)(ranges, heads, locals, worlds);
}

void multiplyMatrices(const Affine& left, std::span<const Affine* const> right, Affine* out) {
  DIORAMA_KERNEL(multiplyMatricesKernel)(left, right, out);
}

}  // namespace diorama
#endif
