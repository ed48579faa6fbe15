// Which element stands at a position outside an axis, for Pad and for image sampling.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_BORDER_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_BORDER_H_

#include <algorithm>
#include <cstdint>

#include "core/ops/image/image.h"

namespace tenon::naive {

// What BorderIndex gives where the border is a constant.
inline constexpr int64_t kOutside = -1;

// After how many positions the indices repeat, or 0 if they do not.
inline int64_t BorderPeriod(Border border, int64_t length) {
  if (border == Border::kReflect) return 2 * length;
  if (border == Border::kReflect101) return std::max<int64_t>(2 * length - 2, 1);
  return border == Border::kWrap ? length : 0;
}

// Only a constant border may have a length of 0.
inline int64_t BorderIndex(Border border, int64_t position, int64_t length) {
  if (position >= 0 && position < length) return position;
  if (border == Border::kConstant) return kOutside;
  const int64_t period = BorderPeriod(border, length);
  if (period == 0) return position < 0 ? 0 : length - 1;
  const int64_t phase = (position % period + period) % period;
  if (phase < length) return phase;
  return border == Border::kReflect ? period - 1 - phase : period - phase;
}

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_BORDER_H_
