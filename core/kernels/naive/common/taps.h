// The taps of a sliding window, for convolution and pooling.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_TAPS_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_TAPS_H_

#include <algorithm>
#include <cstdint>

#include "core/base/arithmetic.h"
#include "core/kernels/naive/common/stopping.h"
#include "core/ops/nn/window.h"

namespace tenon::naive {

// How many of a window's taps along an axis lie before the input coordinate `bound`.
inline int64_t TapsBefore(const Window& window, int axis, int64_t position, int64_t bound) {
  const int64_t distance = std::max<int64_t>(bound - window.Source(axis, position, 0), 0);
  return std::min(CeilDiv(distance, window.dilations[axis]), window.kernel[axis]);
}

// Calls `visit(tap, source)`, in row-major order, for the taps that fall on the input and not on
// padding. `output` is an index (n, c, spatial...), and so are `tap` and `source`, with n = c = 0.
template <typename Visitor>
void ForEachTap(const Window& window, const Dims& output, const Visitor& visit) {
  Dims first;
  Dims counts;
  for (int axis = 0; axis < window.rank(); ++axis) {
    first.push_back(TapsBefore(window, axis, output[2 + axis], 0));
    counts.push_back(TapsBefore(window, axis, output[2 + axis], window.input[axis]) - first[axis]);
  }
  if (counts.contains(0)) return;
  Dims step = Dims::Filled(window.rank(), 0);
  Dims tap = Dims::Filled(output.size(), 0);
  Dims source = tap;
  do {
    for (int axis = 0; axis < window.rank(); ++axis) {
      tap[2 + axis] = first[axis] + step[axis];
      source[2 + axis] = window.Source(axis, output[2 + axis], tap[2 + axis]);
    }
    visit(tap, source);
  } while (NextIndex(counts, step) && !ShouldStop());
}

// Calls `visit(tap)` for the others. In a convolution they add 0, unless their weight is not
// finite.
template <typename Visitor>
void ForEachTapOnPadding(const Window& window, const Dims& output, const Visitor& visit) {
  const auto is_inside = [&](const Dims& tap) {
    for (int axis = 0; axis < window.rank(); ++axis) {
      const int64_t source = window.Source(axis, output[2 + axis], tap[2 + axis]);
      if (source < 0 || source >= window.input[axis]) return false;
    }
    return true;
  };
  Dims taps = {1, 1};
  taps.append(window.kernel);
  Dims tap = Dims::Filled(output.size(), 0);
  Dims last = taps;
  for (int64_t& position : last) --position;
  if (is_inside(tap) && is_inside(last)) return;
  do {
    if (!is_inside(tap)) visit(tap);
  } while (NextIndex(taps, tap) && !ShouldStop());
}

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_TAPS_H_
