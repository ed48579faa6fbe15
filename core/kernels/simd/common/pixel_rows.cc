#include "core/kernels/simd/common/pixel_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/common/pixel_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

void SumRows(const float* const* pixels, int64_t count, int64_t channels, float* to) {
  for (int64_t i = 0; i < channels; i += kLanes) {
    Floats sum = LoadSome<float>(pixels[0] + i, channels - i);
    for (int64_t j = 1; j < count; ++j)
      sum = hn::Add(sum, LoadSome<float>(pixels[j] + i, channels - i));
    StoreSome(sum, to + i, channels - i);
  }
}

// Four vectors at a time, so that no sum waits on itself.
template <typename Combine>
HWY_INLINE void CombinePixels(const float* const* pixels, const float* weights, int64_t count,
                              float start, float factor, int64_t channels, float* to,
                              const Combine& combine) {
  const auto run = [&]<int kVectors>(int64_t first, int64_t left) HWY_ATTR {
    Floats totals[kVectors];
    TENON_UNROLL
    for (int i = 0; i < kVectors; ++i) totals[i] = Splat(start);
    for (int64_t j = 0; j < count; ++j) {
      TENON_UNROLL
      for (int i = 0; i < kVectors; ++i)
        totals[i] = combine(LoadSome<float>(pixels[j] + first + i * kLanes, left),
                            Splat(weights[j]), totals[i]);
    }
    TENON_UNROLL
    for (int i = 0; i < kVectors; ++i)
      StoreSome(hn::Mul(totals[i], Splat(factor)), to + first + i * kLanes, left);
  };
  int64_t first = 0;
  for (; first + 4 * kLanes <= channels; first += 4 * kLanes)
    run.template operator()<4>(first, kLanes);
  for (; first < channels; first += kLanes) run.template operator()<1>(first, channels - first);
}

HWY_FLATTEN void BlendRows(const float* const* pixels, const float* weights, int64_t count,
                           float factor, int64_t channels, float* to) {
  CombinePixels(pixels, weights, count, 0, factor, channels, to,
                [](Floats x, Floats weight, Floats sum)
                    HWY_ATTR { return hn::MulAdd(x, weight, sum); });
}

HWY_FLATTEN void LargestOfRows(const float* const* pixels, const float* weights, int64_t count,
                               int64_t channels, float* to) {
  CombinePixels(pixels, weights, count, -std::numeric_limits<float>::infinity(), 1, channels, to,
                [](Floats x, Floats weight, Floats best)
                    HWY_ATTR { return Larger(best, hn::Mul(x, weight)); });
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(SumRows);
HWY_EXPORT(BlendRows);
HWY_EXPORT(LargestOfRows);

void SumPixels(const float* const* pixels, int64_t count, int64_t channels, float* to) {
  TENON_DISPATCH(SumRows)(pixels, count, channels, to);
}

void BlendPixels(const float* const* pixels, const float* weights, int64_t count, float factor,
                 int64_t channels, float* to) {
  TENON_DISPATCH(BlendRows)(pixels, weights, count, factor, channels, to);
}

void LargestOfPixels(const float* const* pixels, const float* weights, int64_t count,
                     int64_t channels, float* to) {
  TENON_DISPATCH(LargestOfRows)(pixels, weights, count, channels, to);
}

}  // namespace tenon::simd
#endif
