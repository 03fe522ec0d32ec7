/// Chooses among the copies of a kernel that Highway compiles. Highway's own choice lives in its shared
/// library, which times the processor's clock as it loads and so adds 10 ms to the start of a program.
#pragma once

#include <cstdint>

// A kernel's file includes this header before Highway's. The kernels' rows are too short for AVX-512.
#define HWY_DISABLED_TARGETS (HWY_AVX3 | HWY_AVX3_DL | HWY_SSSE3)

/// The chosen copy of a function in `diorama::HWY_NAMESPACE`.
#define DIORAMA_KERNEL(name) \
  chooseKernel(&HWY_STATIC_DISPATCH(name), HWY_CHOOSE_SSE4(name), HWY_CHOOSE_AVX2(name))

namespace diorama {

/// Baseline is what the compiler's flags allow on every processor.
enum class InstructionSet : std::uint8_t { Baseline, Sse4, Avx2 };

inline InstructionSet bestInstructionSet() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma"))
    return InstructionSet::Avx2;
  if (__builtin_cpu_supports("sse4.2")) return InstructionSet::Sse4;
#endif
  return InstructionSet::Baseline;
}

/// Tests set it lower, while no other thread is at work.
inline InstructionSet chosenInstructionSet = bestInstructionSet();

/// A copy that was not compiled is null.
template <class Kernel>
Kernel* chooseKernel(Kernel* baseline, decltype(baseline) sse4, decltype(baseline) avx2) {
  if (avx2 != nullptr && chosenInstructionSet >= InstructionSet::Avx2) return avx2;
  return sse4 != nullptr && chosenInstructionSet >= InstructionSet::Sse4 ? sse4 : baseline;
}

}  // namespace diorama
