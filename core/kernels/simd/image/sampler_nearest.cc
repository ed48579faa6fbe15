// Nearest only copies pixels, so their size matters and their dtype does not.
#include <algorithm>
#include <cstring>

#include "core/kernels/simd/image/sampler_stages.h"

namespace tenon::simd {
namespace {

// A size of 0 stands for any.
template <size_t kBytes>
void CopyPixels(const SamplerGeometry& geometry, const WindowRun& run) {
  const size_t bytes = kBytes != 0 ? kBytes : geometry.pixel_bytes;
  const int64_t step = geometry.target_column_stride;
  const auto [plane, offset, fx, fy, count, target, ahead] = run;
  const RunPrefetcher prefetcher(geometry, run);
  int64_t i = 0;
  for (; i + kGroupPoints <= count; i += kGroupPoints) {
    prefetcher.ForGroup(offset + i, kGroupPoints);
#pragma GCC unroll 8
    for (int64_t k = i; k < i + kGroupPoints; ++k) {
      std::memcpy(target + k * step, plane + offset[k], bytes);
    }
  }
  for (; i < count; ++i) std::memcpy(target + i * step, plane + offset[i], bytes);
}

// Three bytes move as four, in half the loads and stores. The next pixel overwrites the extra one.
void CopyTriples(const SamplerGeometry& geometry, const WindowRun& run) {
  const auto [plane, offset, fx, fy, count, target, ahead] = run;
  const int64_t highest =
      std::max<int64_t>((geometry.height - 1) * geometry.row_stride, 0) + (geometry.width - 1) * 3;
  const RunPrefetcher prefetcher(geometry, run);
  int64_t i = 0;
  for (; i + kGroupPoints < count; i += kGroupPoints) {
    prefetcher.ForGroup(offset + i, kGroupPoints);
#pragma GCC unroll 8
    for (int64_t k = 0; k < kGroupPoints; ++k) {
      const int64_t from = offset[i + k];
      if (from != highest) [[likely]] {
        std::memcpy(target + 3 * (i + k), plane + from, 4);
      } else {
        std::memcpy(target + 3 * (i + k), plane + from, 3);
      }
    }
  }
  for (; i < count; ++i) std::memcpy(target + 3 * i, plane + offset[i], 3);
}

template <size_t... kSizes>
BlendFunction CopyOfSize(size_t bytes) {
  BlendFunction chosen = CopyPixels<0>;
  ((chosen = bytes == kSizes ? CopyPixels<kSizes> : chosen), ...);
  return chosen;
}

}  // namespace

BlendFunction ChooseNearestBlend(const SamplerGeometry& geometry) {
  return geometry.pixel_bytes == 3 && geometry.IsPacked() ? CopyTriples : ChoosePixelCopy(geometry);
}

BlendFunction ChoosePixelCopy(const SamplerGeometry& geometry) {
  return CopyOfSize<1, 2, 3, 4, 6, 8, 12, 16>(geometry.pixel_bytes);
}

}  // namespace tenon::simd
