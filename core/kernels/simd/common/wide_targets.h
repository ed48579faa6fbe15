// Adds AVX-512 to the instruction sets of the file that includes this ahead of Highway: AVX3, and
// AVX3_DL, which has VNNI. Every file that depends on the width of a panel must, so that they agree
// on it. tools/emulate-avx512 runs their tests on a CPU without AVX-512.
#ifndef TENON_CORE_KERNELS_SIMD_COMMON_WIDE_TARGETS_H_
#define TENON_CORE_KERNELS_SIMD_COMMON_WIDE_TARGETS_H_

#ifdef HWY_TARGETS
#error "wide_targets.h must come before Highway's headers"
#endif

#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | (HWY_AVX3_DL - 1))
#define HWY_WANT_AVX3_DL

#endif  // TENON_CORE_KERNELS_SIMD_COMMON_WIDE_TARGETS_H_
