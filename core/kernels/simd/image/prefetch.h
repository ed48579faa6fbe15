// Asking for memory ahead of its use.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_PREFETCH_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_PREFETCH_H_

#include <cstdint>

namespace tenon::simd {

// A hint, so any address will do. It is an integer because a pointer must stay in its object.
// GCC drops a call to a function that only prefetches, unless it is made to inline it first.
[[gnu::always_inline]] inline void Prefetch(uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_PREFETCH_H_
