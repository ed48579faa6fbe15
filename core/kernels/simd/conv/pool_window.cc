#include "core/kernels/simd/conv/pool_window.h"

#include <algorithm>

#include "core/base/arithmetic.h"

namespace tenon::simd {

CountedVector<Cover> CoversOf(const Window& window, int axis, bool counts_padding) {
  CountedVector<Cover> covers(window.output[axis]);
  for (int64_t position = 0; position < window.output[axis]; ++position) {
    const auto taps_before = [&](int64_t coordinate) {
      const int64_t distance = std::max<int64_t>(coordinate - window.Source(axis, position, 0), 0);
      return std::min(CeilDiv(distance, window.dilations[axis]), window.kernel[axis]);
    };
    const int64_t taps = taps_before(window.input[axis]) - taps_before(0);
    covers[position] = {
        taps == 0 ? 0 : window.Source(axis, position, taps_before(0)), taps,
        static_cast<float>(counts_padding ? taps_before(window.input[axis] + window.pads_end[axis])
                                          : taps)};
  }
  return covers;
}

}  // namespace tenon::simd
