// Nearest only copies pixels, so their size matters and their dtype does not.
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
#pragma GCC unroll 16
    for (int64_t k = i; k < i + kGroupPoints; ++k) {
      std::memcpy(target + k * step, plane + offset[k], bytes);
    }
  }
  for (; i < count; ++i) std::memcpy(target + i * step, plane + offset[i], bytes);
}

template <size_t... kSizes>
BlendFunction CopyOfSize(size_t bytes) {
  BlendFunction chosen = CopyPixels<0>;
  ((chosen = bytes == kSizes ? CopyPixels<kSizes> : chosen), ...);
  return chosen;
}

}  // namespace

BlendFunction ChoosePixelCopy(const SamplerGeometry& geometry) {
  return CopyOfSize<1, 2, 3, 4, 6, 8, 12, 16>(geometry.pixel_bytes);
}

}  // namespace tenon::simd
