// Which pixel stands at a position outside an axis. Naive has its own, so that the checker can find
// a mistake in either.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_BORDER_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_BORDER_H_

#include <cstdint>

#include "core/ops/image/image.h"

namespace tenon::simd {

// After how many pixels the extended image repeats; 0 if it never does.
int64_t Period(Border border, int64_t length);

// A constant border is the caller's to handle; here it replicates.
int64_t Fold(int64_t index, int64_t length, Border border);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_BORDER_H_
