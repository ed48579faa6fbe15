#include "core/kernels/simd/image/border.h"

#include <algorithm>

namespace tenon::simd {

int64_t Period(Border border, int64_t length) {
  if (border == Border::kWrap) return length;
  if (border == Border::kReflect) return 2 * length;
  return border == Border::kReflect101 ? std::max<int64_t>(2 * length - 2, 1) : 0;
}

int64_t Fold(int64_t index, int64_t length, Border border) {
  const int64_t period = Period(border, length);
  if (period == 0) return std::clamp<int64_t>(index, 0, length - 1);
  const int64_t phase = (index % period + period) % period;
  if (phase < length) return phase;
  return period - phase - (border == Border::kReflect ? 1 : 0);
}

}  // namespace tenon::simd
