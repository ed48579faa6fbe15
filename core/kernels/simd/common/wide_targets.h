// Adds AVX-512 to the instruction sets of the file that includes this ahead of Highway. Files that
// share a layout which depends on the vector's width must agree on it.
#ifndef TENON_CORE_KERNELS_SIMD_COMMON_WIDE_TARGETS_H_
#define TENON_CORE_KERNELS_SIMD_COMMON_WIDE_TARGETS_H_

#ifdef HWY_TARGETS
#error "wide_targets.h must come before Highway's headers"
#endif

#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | (HWY_AVX3 - 1))

#endif  // TENON_CORE_KERNELS_SIMD_COMMON_WIDE_TARGETS_H_
