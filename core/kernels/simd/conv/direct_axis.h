// One axis of a direct convolution. The input is copied into sheets, in each of which neighbouring
// outputs read neighbouring elements, whatever the stride. A tap is then a sheet and a shift.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_DIRECT_AXIS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_DIRECT_AXIS_H_

#include <cstdint>

#include "core/base/counted.h"
#include "core/ops/nn/window.h"

namespace tenon::simd {

struct DirectAxis {
  struct Tap {
    int64_t index;  // In the kernel.
    int64_t sheet;
    int64_t shift;
  };
  // The outputs `first + position * output_step`, which have the same taps. A convolution has one
  // phase, and a transposed one as many as its stride.
  struct Phase {
    int64_t first;
    CountedVector<Tap> taps;
  };

  DirectAxis() = default;
  // Taps share a sheet if they are at most `most_gap` of its elements apart.
  DirectAxis(const Window& window, int axis, bool transposed, int64_t most_gap);

  // How many of the positions [position, position + count) a phase has.
  int64_t CountIn(const Phase& phase, int64_t position, int64_t count) const;

  int64_t input = 0;  // The length of each.
  int64_t output = 0;
  int64_t input_step = 1;
  int64_t output_step = 1;
  int64_t positions = 0;  // Of the longest phase.
  int64_t halo = 0;       // The largest shift.
  // For each, the coordinate of its element 0. Element i is `i * input_step` further.
  CountedVector<int64_t> sheets;
  CountedVector<Phase> phases;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_DIRECT_AXIS_H_
