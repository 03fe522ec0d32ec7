/// Chooses among the kernels that Highway has compiled. Its own dispatch needs its shared library, whose
/// initialiser times the clock for 4 ms in every process.
#pragma once

#include <cstdint>

namespace diorama {

/// Each includes those before it.
enum class InstructionSet : std::uint8_t { Baseline, Sse4, Avx2 };

/// The best that the processor has. Tests lower it.
inline InstructionSet& instructionSet() {
#if defined(__x86_64__)
  static InstructionSet best = __builtin_cpu_supports("x86-64-v3")   ? InstructionSet::Avx2
                               : __builtin_cpu_supports("x86-64-v2") ? InstructionSet::Sse4
                                                                     : InstructionSet::Baseline;
#else
  static InstructionSet best = InstructionSet::Baseline;
#endif
  return best;
}

/// A kernel that was not compiled is null.
template <class Kernel>
Kernel chooseKernel(Kernel baseline, decltype(baseline) sse4, decltype(baseline) avx2) {
  if (avx2 != nullptr && instructionSet() >= InstructionSet::Avx2) return avx2;
  return sse4 != nullptr && instructionSet() >= InstructionSet::Sse4 ? sse4 : baseline;
}

}  // namespace diorama

#define DIORAMA_KERNEL(name) \
  chooseKernel(&HWY_STATIC_DISPATCH(name), HWY_CHOOSE_SSE4(name), HWY_CHOOSE_AVX2(name))
