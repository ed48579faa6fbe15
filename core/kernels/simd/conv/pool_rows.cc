#include "core/kernels/simd/conv/pool_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/conv/pool_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// As x86 does it. Arm's own instruction would choose otherwise between 0 and -0.
template <typename Vector>
HWY_INLINE Vector LaterUnlessSmaller(Vector earlier, Vector later) {
  if constexpr (HWY_ARCH_X86 || !hwy::IsFloat<hn::TFromV<Vector>>()) return hn::Max(earlier, later);
  return hn::IfThenElse(hn::Gt(earlier, later), earlier, later);
}

template <typename T, bool kSums>
void Pool(const PixelPatch& patch, int64_t channels, float factor, void* to) {
  constexpr bool kWatchesNaN = !kSums && hwy::IsFloat<T>();
  const hn::ScalableTag<T> tag;
  const auto [first, height, line_stride, width, pixel_stride] = patch;
  for (int64_t channel = 0; channel < channels; channel += hn::MaxLanes(tag)) {
    const T* line = static_cast<const T*>(first) + channel;
    auto result = kSums ? hn::Zero(tag) : hn::LoadU(tag, line);
    [[maybe_unused]] auto nans = hn::Zero(tag);  // A maximum may drop them.
    for (int64_t y = 0; y < height; ++y, line += line_stride) {
      for (int64_t x = 0; x < width; ++x) {
        const auto value = hn::LoadU(tag, line + x * pixel_stride);
        result = kSums ? hn::Add(result, value) : LaterUnlessSmaller(result, value);
        if constexpr (kWatchesNaN) nans = hn::Or(nans, hn::VecFromMask(tag, hn::IsNaN(value)));
      }
    }
    if constexpr (kWatchesNaN) result = hn::Or(result, nans);
    if constexpr (kSums) result = hn::Mul(result, Splat(factor));
    if (channels - channel >= static_cast<int64_t>(hn::MaxLanes(tag))) {
      hn::StoreU(result, tag, static_cast<T*>(to) + channel);
    } else {
      hn::StoreN(result, tag, static_cast<T*>(to) + channel, channels - channel);
    }
  }
}

}  // namespace

PoolFunction FindPoolFunction(DType dtype, bool sums) {
  if (dtype == DType::kF32) return sums ? Pool<float, true> : Pool<float, false>;
  return dtype == DType::kU8 ? Pool<uint8_t, false> : Pool<int8_t, false>;
}

void SumRows(const float* const* pixels, int64_t count, int64_t channels, float* to) {
  for (int64_t i = 0; i < channels; i += kLanes) {
    Floats sum = LoadUpTo(pixels[0] + i, channels - i);
    for (int64_t j = 1; j < count; ++j) sum = hn::Add(sum, LoadUpTo(pixels[j] + i, channels - i));
    StoreUpTo(sum, to + i, channels - i);
  }
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindPoolFunction);
HWY_EXPORT(SumRows);

PoolFunction BestPoolFunction(DType dtype, bool sums) {
  return TENON_DISPATCH(FindPoolFunction)(dtype, sums);
}

void SumPixels(const float* const* pixels, int64_t count, int64_t channels, float* to) {
  TENON_DISPATCH(SumRows)(pixels, count, channels, to);
}

}  // namespace tenon::simd
#endif
