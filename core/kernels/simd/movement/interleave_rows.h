// Turns a few planes into pixels, as an image's way into a channels-last network does, and back.
#ifndef TENON_CORE_KERNELS_SIMD_MOVEMENT_INTERLEAVE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_MOVEMENT_INTERLEAVE_ROWS_H_

#include <cstddef>
#include <cstdint>

namespace tenon::simd {

// Each takes as many of the `pixels` as fill whole vectors, and returns their number. That is 0
// unless there are 2 to 4 planes, of elements of 1 or 4 bytes. The stride counts bytes.
int64_t Interleave(const std::byte* planes, int64_t plane_stride, int64_t plane_count, int64_t size,
                   int64_t pixels, std::byte* to);
int64_t Deinterleave(const std::byte* from, int64_t plane_count, int64_t size, int64_t pixels,
                     std::byte* planes, int64_t plane_stride);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_MOVEMENT_INTERLEAVE_ROWS_H_
