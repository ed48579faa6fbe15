// Copies chosen pixels of a row, as nearest-neighbour resizing does. Where a few 16-byte windows of
// the source hold each 16 bytes of the result, they are shuffled instead of copied one by one.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_PICK_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_PICK_ROWS_H_

#include <array>
#include <cstdint>

#include "core/base/counted.h"

namespace tenon::simd {

struct ColumnPicker {
  static constexpr int kChunk = 16;
  using Mask = std::array<uint8_t, kChunk>;

  // `columns` has the first source pixel of each run, and only rises or only falls.
  static ColumnPicker Of(const CountedVector<int32_t>& columns, int64_t source_width,
                         int64_t pixel_bytes, int64_t run = 1);

  // Touches nothing outside the two rows.
  void (*pick)(const ColumnPicker& picker, const uint8_t* in, uint8_t* out) = nullptr;

  int64_t run_bytes = 0;
  int64_t source_bytes = 0;
  int64_t bytes = 0;
  int64_t windows = 0;             // For each chunk, or 0 if runs are copied.
  CountedVector<int32_t> offsets;  // Of each window, or else of each run, in bytes.
  CountedVector<Mask> masks;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_PICK_ROWS_H_
