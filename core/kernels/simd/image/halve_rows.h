// The mean of each 2x2 square of u8 pixels, in integers: what linear and area resizing come to at
// exactly half the size, several times as fast as the general filter.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_HALVE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_HALVE_ROWS_H_

#include <cstdint>

namespace tenon::simd {

inline constexpr int64_t kMinHalvedWidth = 64;

// `width` counts output pixels, and is at least kMinHalvedWidth.
using HalveRows = void (*)(const uint8_t* upper, const uint8_t* lower, int64_t width, uint8_t* out);

// Null unless there are 1, 3 or 4 channels.
HalveRows HalveRowsFor(int64_t channels);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_HALVE_ROWS_H_
