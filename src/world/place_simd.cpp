#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "world/place_simd.cpp"
#include <hwy/foreach_target.h>  // It must come before highway.h.
#include <hwy/highway.h>

#include <cstring>

#include "world/place.hpp"

HWY_BEFORE_NAMESPACE();
namespace diorama::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

void placeSlotsKernel(std::span<const PlaceJob> jobs, const PlaceArrays& arrays) {
  for (const auto [parent, slot] : jobs) {
    arrays.worlds[slot] = *parent * toAffine(arrays.locals[slot]);
    arrays.bounds[slot] = arrays.worlds[slot] * arrays.extents[slot];
  }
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
  const Four d;
  const Row xy = hn::InterleaveLower(d, hn::Set(d, x), hn::Set(d, y));
  const Row zw = hn::InterleaveLower(d, hn::Set(d, z), hn::Set(d, w));
  return hn::ConcatLowerLower(d, zw, xy);
}

HWY_INLINE Row timesRows(Row r, Row b0, Row b1, Row b2) {
  const Row translation = hn::IfThenZeroElse(hn::FirstN(Four(), 3), r);
  return hn::Broadcast<0>(r) * b0 + hn::Broadcast<1>(r) * b1 + hn::Broadcast<2>(r) * b2 + translation;
}

HWY_INLINE void storeBounds(Row r0, Row r1, Row r2, const Bounds& extent, Bounds& out) {
  const Four d;
  const Row low01 = hn::InterleaveLower(d, r0, r1);
  const Row high01 = hn::InterleaveUpper(d, r0, r1);
  const Row low2 = hn::InterleaveLower(d, r2, r2);
  const Row high2 = hn::InterleaveUpper(d, r2, r2);
  Row min = hn::ConcatUpperUpper(d, high2, high01);
  Row max = min;
  const auto addAxis = [&](Row axis, float from, float to) HWY_ATTR {
    const Row a = axis * hn::Set(d, from);
    const Row b = axis * hn::Set(d, to);
    min = min + hn::Min(a, b);
    max = max + hn::Max(a, b);
  };
  addAxis(hn::ConcatLowerLower(d, low2, low01), extent.min.x, extent.max.x);
  addAxis(hn::ConcatUpperUpper(d, low2, low01), extent.min.y, extent.max.y);
  addAxis(hn::ConcatLowerLower(d, high2, high01), extent.min.z, extent.max.z);
  std::array<float, 8> lanes;
  hn::StoreU(min, d, lanes.data());
  hn::StoreU(max, d, lanes.data() + 4);
  out = {{lanes[0], lanes[1], lanes[2]}, {lanes[4], lanes[5], lanes[6]}};
}

void placeSlotsKernel(std::span<const PlaceJob> jobs, const PlaceArrays& arrays) {
  for (const auto [parent, slot] : jobs) {
    const Transform& local = arrays.locals[slot];
    const float x = local.rotation.x;
    const float y = local.rotation.y;
    const float z = local.rotation.z;
    const float w = local.rotation.w;
    const Vec3 p = local.position;
    const Row s = makeRow(local.scale.x, local.scale.y, local.scale.z, 1);
    const Row b0 = makeRow(1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), p.x) * s;
    const Row b1 = makeRow(2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), p.y) * s;
    const Row b2 = makeRow(2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), p.z) * s;
    const Row r0 = timesRows(loadRow(*parent, 0), b0, b1, b2);
    const Row r1 = timesRows(loadRow(*parent, 1), b0, b1, b2);
    const Row r2 = timesRows(loadRow(*parent, 2), b0, b1, b2);
    Affine& world = arrays.worlds[slot];
    hn::StoreU(r0, Four(), &world.rows[0].x);
    hn::StoreU(r1, Four(), &world.rows[1].x);
    hn::StoreU(r2, Four(), &world.rows[2].x);
    if (arrays.extents[slot].empty()) {
      arrays.bounds[slot] = {};
    } else {
      storeBounds(r0, r1, r2, arrays.extents[slot], arrays.bounds[slot]);
    }
  }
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

HWY_EXPORT(placeSlotsKernel);
HWY_EXPORT(multiplyMatricesKernel);

void placeSlots(std::span<const PlaceJob> jobs, const PlaceArrays& arrays) {
  HWY_DYNAMIC_DISPATCH(placeSlotsKernel)(jobs, arrays);
}

void multiplyMatrices(const Affine& left, std::span<const Affine* const> right, Affine* out) {
  HWY_DYNAMIC_DISPATCH(multiplyMatricesKernel)(left, right, out);
}

}  // namespace diorama
#endif
