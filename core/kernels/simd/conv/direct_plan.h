// How a direct convolution is cut into tasks, and where each keeps its sheets and sums. A task is a
// block of one layer's positions, for some whole groups or some of one group's outputs.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_DIRECT_PLAN_H_
#define TENON_CORE_KERNELS_SIMD_CONV_DIRECT_PLAN_H_

#include <array>
#include <cstdint>

#include "core/base/counted.h"
#include "core/kernels/simd/conv/direct_axis.h"
#include "core/kernels/simd/conv/direct_rows.h"
#include "core/ops/nn/conv.h"

namespace tenon::simd {

struct DirectPlan {
  // One phase of each axis.
  struct Phase {
    std::array<const DirectAxis::Phase*, 3> axes;
    CountedVector<DirectTerm> terms;
  };

  // It points into itself, so it is made in place.
  void Prepare(const ConvParams& params, bool transposed, int threads);

  std::array<DirectAxis, 3> axes;
  CountedVector<Phase> phases;
  int64_t weight_row_stride = 0;

  Dims tasks;           // Samples, chunks of groups, shares of their outputs, and blocks by axis.
  int64_t groups = 0;   // Of a task.
  int64_t outputs = 0;  // Of each of those groups.
  int64_t lines = 0;
  int64_t width = 0;

  // Sheets and sums have one pitch, so a block is a single row with some useless columns in it.
  int64_t pitch = 0;
  int64_t sheet_floats = 0;
  int64_t channel_floats = 0;  // Of all of a channel's sheets.
  int64_t sums_stride = 0;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_DIRECT_PLAN_H_
