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

HWY_INLINE Row makeRow(float x, float y, float z, float w) {
  const std::array lanes{x, y, z, w};
  return hn::LoadU(Four(), lanes.data());
}

/// The lanes of `row` with these numbers. The fourth repeats the third.
template <int X, int Y, int Z>
HWY_INLINE Row pickLanes(Row row) {
  static constexpr std::array<std::int32_t, 4> kLanes{X, Y, Z, Z};
  return hn::TableLookupLanes(row, hn::SetTableIndices(Four(), kLanes.data()));
}

HWY_INLINE Row timesRows(Row r, Row b0, Row b1, Row b2) {
  const Row translation = hn::IfThenZeroElse(hn::FirstN(Four(), 3), r);
  return hn::Broadcast<0>(r) * b0 + hn::Broadcast<1>(r) * b1 + hn::Broadcast<2>(r) * b2 + translation;
}

/// One row of the matrix of `local`. Each of its first three entries is `1 - 2 * (a + b)` on the diagonal and
/// `2 * (a ± b)` off it, where `a` and `b` are products of two of the quaternion's numbers.
template <int Number>
HWY_INLINE Row localRow(Row a, Row b, Row signsOfB, const Transform& local, Row scale) {
  const auto onDiagonal = [](float on, float off) HWY_ATTR {
    return makeRow(Number == 0 ? on : off, Number == 1 ? on : off, Number == 2 ? on : off, off);
  };
  // Adding -0 leaves every number as it is, both zeros included.
  const Row turn = onDiagonal(1, -0.F) + onDiagonal(-2, 2) * (a + b * signsOfB);
  return hn::IfThenElse(hn::FirstN(Four(), 3), turn * scale, hn::Set(Four(), local.position[Number]));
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
      const Row b0 =
          localRow<0>(pickLanes<1, 0, 0>(q) * pickLanes<1, 1, 2>(q),
                      pickLanes<2, 2, 1>(q) * pickLanes<2, 3, 3>(q), makeRow(1, -1, 1, 1), local, scale);
      const Row b1 =
          localRow<1>(pickLanes<0, 0, 1>(q) * pickLanes<1, 0, 2>(q),
                      pickLanes<2, 2, 0>(q) * pickLanes<3, 2, 3>(q), makeRow(1, 1, -1, 1), local, scale);
      const Row b2 =
          localRow<2>(pickLanes<0, 1, 0>(q) * pickLanes<2, 2, 0>(q),
                      pickLanes<1, 0, 1>(q) * pickLanes<3, 3, 1>(q), makeRow(-1, 1, 1, 1), local, scale);
      const Affine& parent = worlds[heads[slot].parent];
      const Row r0 = timesRows(loadRow(parent, 0), b0, b1, b2);
      const Row r1 = timesRows(loadRow(parent, 1), b0, b1, b2);
      const Row r2 = timesRows(loadRow(parent, 2), b0, b1, b2);
      hn::StoreU(r0, Four(), &worlds[slot].rows[0].x);
      hn::StoreU(r1, Four(), &worlds[slot].rows[1].x);
      hn::StoreU(r2, Four(), &worlds[slot].rows[2].x);
      longest = hn::Max(longest, hn::Max(sizeOf(r0), hn::Max(sizeOf(r1), sizeOf(r2))));
    }
  }
  return !(hn::GetLane(hn::Broadcast<3>(hn::BitCast(Four(), longest))) < kFarDistance);
}

void multiplyMatricesKernel(const Affine& left, std::span<const Affine* const> right, Affine* out) {
  const Row l0 = loadRow(left, 0);
  const Row l1 = loadRow(left, 1);
  const Row l2 = loadRow(left, 2);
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
