// Rows of masks: making them, growing and shrinking them, and finding their runs. None of this
// touches an element outside the rows.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_MASK_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_MASK_ROWS_H_

#include <cstdint>

#include "core/ops/image/morphology.h"

namespace tenon::simd {

// The largest or least of several rows, at each place.
using ExtremeRows = void (*)(const void* const* rows, int64_t taps, int64_t count, void* out);

struct MaskRows {
  static const MaskRows& Get();

  void (*threshold_bytes)(const ThresholdParams& params, const uint8_t* row, int64_t count,
                          uint8_t* out);
  void (*threshold_floats)(const ThresholdParams& params, const float* row, int64_t count,
                           uint8_t* out);
  // For u8 or u16.
  ExtremeRows (*extreme)(DType dtype, bool largest);
  // Lists where each run of set pixels begins and ends, and returns the end of the list.
  int32_t* (*find_runs)(const uint8_t* row, int32_t width, int32_t* edges);
  void (*fill)(int32_t* labels, int32_t count, int32_t label);
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_MASK_ROWS_H_
