// The colour conversions of bytes that need arithmetic: from YUV, and to gray.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_COLOR_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_COLOR_ROWS_H_

#include <array>
#include <cstdint>

#include "core/kernels/simd/image/frame.h"

namespace tenon::simd {

using PlaneRows = std::array<const uint8_t*, kMaxPlanes>;
// Touches only the row's own bytes.
using ConvertPixels = void (*)(const FrameFormat& format, const PlaneRows& rows, int64_t width,
                               uint8_t* out);

// Null for a conversion that a shuffle does faster.
ConvertPixels ConvertPixelsFor(Packing packing, int out_channels);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_COLOR_ROWS_H_
