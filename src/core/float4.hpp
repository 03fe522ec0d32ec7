/// Four floats in one register: the width that every processor has, so it needs no dispatch.
#pragma once

#include <cstring>
#include <diorama/math.hpp>

namespace diorama {

using Float4 [[gnu::vector_size(16)]] = float;

inline Float4 splat(float value) { return Float4{value, value, value, value}; }
inline Float4 toFloat4(Vec3 v) { return Float4{v.x, v.y, v.z, 0}; }
inline Vec3 toVec3(Float4 v) { return {v[0], v[1], v[2]}; }
inline Float4 loadFloat4(const float* four) {
  Float4 result;
  std::memcpy(&result, four, sizeof result);
  return result;
}
/// These two give `a` where `b` is NaN.
inline Float4 least(Float4 a, Float4 b) { return b < a ? b : a; }
inline Float4 greatest(Float4 a, Float4 b) { return b > a ? b : a; }

}  // namespace diorama
