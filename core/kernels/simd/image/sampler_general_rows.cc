// Linear and cubic blends in f32, for every dtype, number of channels and stride. A vector holds
// four channels of one pixel or, where pixels are narrower, one channel of several points.
#include <algorithm>
#include <cstring>
#include <type_traits>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/image/sampler_stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/sampler_general_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/halves-inl.h"
#include "core/kernels/simd/image/sampler_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

template <typename T>
using Lane =
    std::conditional_t<std::is_same_v<T, Float16>, hwy::float16_t,
                       std::conditional_t<std::is_same_v<T, BFloat16>, hwy::bfloat16_t, T>>;

template <typename T, typename D>
HWY_INLINE hn::Vec<D> LoadAsFloats(D floats, const void* source) {
  if constexpr (std::is_same_v<T, hwy::float16_t>) return LoadF16(floats, source);
  const auto values = hn::LoadU(hn::Rebind<T, D>(), static_cast<const T*>(source));
  if constexpr (std::is_same_v<T, float>) {
    return values;
  } else if constexpr (std::is_integral_v<T>) {
    return hn::ConvertTo(floats, hn::PromoteTo(hn::RebindToSigned<D>(), values));
  } else {
    return hn::PromoteTo(floats, values);
  }
}

// Integers round half away from zero, and saturate.
template <typename T, typename D>
HWY_INLINE void StoreRounded(D floats, hn::Vec<D> values, void* target) {
  const hn::Rebind<T, D> narrow;
  if constexpr (std::is_same_v<T, float>) {
    hn::StoreU(values, narrow, static_cast<T*>(target));
  } else if constexpr (std::is_integral_v<T>) {
    const auto half = hn::Set(floats, 0.5F);
    const auto shifted =
        hn::Add(values, std::is_signed_v<T> ? hn::CopySignToAbs(half, values) : half);
    hn::StoreU(hn::DemoteTo(narrow, hn::ConvertInRangeTo(hn::RebindToSigned<D>(), shifted)), narrow,
               static_cast<T*>(target));
  } else if constexpr (std::is_same_v<T, hwy::float16_t>) {
    StoreF16(values, target);
  } else {
    hn::StoreU(hn::DemoteTo(narrow, values), narrow, static_cast<T*>(target));
  }
}

// The cubic weights of a run's points along one axis, with a = -0.75.
struct alignas(64) CubicWeights {
  float of_tap[4][kSpanPoints];
};

void ComputeWeights(const float* fractions, int count, CubicWeights& weights) {
  for (int i = 0; i < count; i += kPointLanes) {
    const auto store_half = [&](PointFloats t, PointFloats u, int far, int near) HWY_ATTR {
      const PointFloats outer = hn::Mul(hn::Mul(AllPoints(-0.75F), t), hn::Mul(u, u));
      const PointFloats inner = hn::MulAdd(hn::MulAdd(AllPoints(1.25F), t, AllPoints(-2.25F)),
                                           hn::Mul(t, t), AllPoints(1));
      hn::Store(outer, kPointFloats, weights.of_tap[far] + i);
      hn::Store(inner, kPointFloats, weights.of_tap[near] + i);
    };
    const PointFloats t = hn::LoadU(kPointFloats, fractions + i);
    store_half(t, hn::Sub(AllPoints(1), t), 0, 1);
    store_half(hn::Sub(AllPoints(1), t), t, 3, 2);
  }
}

constexpr hn::Full128<float> kQuad;

// For vectors that belong to one point, and for those with a point in each lane.
struct SpreadOne {
  HWY_INLINE auto operator()(const float* number) const { return hn::Set(kQuad, *number); }
};
struct SpreadEach {
  HWY_INLINE auto operator()(const float* numbers) const {
    return hn::LoadU(kPointFloats, numbers);
  }
};

// Blends along one axis. `spread` makes a vector from the address of point i's number.
template <int kSide>
class AxisBlend {
 public:
  HWY_INLINE AxisBlend(const float* fractions, int count) : fractions_(fractions) {
    if constexpr (kSide == 4) ComputeWeights(fractions, count, weights_);
  }

  template <typename Spread, typename Tap>
  HWY_INLINE auto operator()(int i, const Spread& spread, const Tap& tap) const {
    if constexpr (kSide == 2) {
      return Lerp(tap(0), tap(1), spread(fractions_ + i));
    } else {
      auto sum = hn::Mul(tap(0), spread(weights_.of_tap[0] + i));
      sum = hn::MulAdd(tap(1), spread(weights_.of_tap[1] + i), sum);
      sum = hn::MulAdd(tap(2), spread(weights_.of_tap[2] + i), sum);
      return hn::MulAdd(tap(3), spread(weights_.of_tap[3] + i), sum);
    }
  }

 private:
  const float* fractions_;
  CubicWeights weights_;
};

// For three channels with positive strides, or for four and more.
template <typename T, int kSide, bool kThree>
HWY_FLATTEN void BlendPixels(const SamplerGeometry& geometry, const WindowRun& run) {
  constexpr int64_t kQuadBytes = 4 * sizeof(T);
  const auto [plane, offset, fx, fy, count, target, ahead] = run;
  const SamplerGeometry g = geometry;  // Stores of bytes could alias the original.
  const RunPrefetcher prefetcher(geometry, run);
  const AxisBlend<kSide> across(fx, count);
  const AxisBlend<kSide> down(fy, count);
  const auto blend = [&](int i, const std::byte* window) HWY_ATTR {
    return down(i, SpreadOne(), [&](int row) HWY_ATTR {
      return across(i, SpreadOne(), [&](int column) HWY_ATTR {
        const std::byte* pixel = window + row * g.row_stride + column * g.column_stride;
        // The last tap may be the image's last pixel, which has no fourth value after it.
        if (kThree && row == kSide - 1 && column == kSide - 1) {
          return hn::Shuffle0321(LoadAsFloats<T>(kQuad, pixel - sizeof(T)));
        }
        return LoadAsFloats<T>(kQuad, pixel);
      });
    });
  };
  for (int i = 0; i < count; ++i) {
    prefetcher.ForGroup(offset + i, 1);
    std::byte* pixel = target + i * g.target_column_stride;
    if constexpr (kThree) {
      T quad[4];
      StoreRounded<T>(kQuad, blend(i, plane + offset[i]), quad);
      std::memcpy(pixel, quad, 3 * sizeof(T));
    } else {
      // The last four channels may overlap the four before them.
      for (int64_t next = 0; next < g.pixel_bytes; next += kQuadBytes) {
        const int64_t at = HWY_MIN(next, g.pixel_bytes - kQuadBytes);
        StoreRounded<T>(kQuad, blend(i, plane + offset[i] + at), pixel + at);
      }
    }
  }
}

// Copies each tap of a run into an array of its own, from which vectors load.
template <typename T, int kSide>
HWY_FLATTEN void BlendPoints(const SamplerGeometry& geometry, const WindowRun& run) {
  const auto [plane, offset, fx, fy, count, target, ahead] = run;
  const SamplerGeometry g = geometry;
  const RunPrefetcher prefetcher(geometry, run);
  const AxisBlend<kSide> across(fx, count);
  const AxisBlend<kSide> down(fy, count);

  alignas(64) T taps[kSide][kSide][kSpanPoints + 16];  // The padding keeps them in different sets.
  alignas(64) T results[kSpanPoints];
  const int padded = (count + kPointLanes - 1) / kPointLanes * kPointLanes;
  for (int64_t at = 0; at < g.pixel_bytes; at += sizeof(T)) {
    for (int i = 0; i < padded; ++i) {
      const std::byte* window = plane + at + offset[i];
#pragma GCC unroll 16
      for (int tap = 0; tap < kSide * kSide; ++tap) {
        const int row = tap / kSide;
        const int column = tap % kSide;
        std::memcpy(&taps[row][column][i], window + row * g.row_stride + column * g.column_stride,
                    sizeof(T));
      }
    }
    for (int i = 0; i < count; i += kPointLanes) {
      prefetcher.ForGroup(offset + i, kPointLanes);
      const PointFloats blended = down(i, SpreadEach(), [&](int row) HWY_ATTR {
        return across(i, SpreadEach(), [&](int column) HWY_ATTR {
          return LoadAsFloats<T>(kPointFloats, taps[row][column] + i);
        });
      });
      StoreRounded<T>(kPointFloats, blended, results + i);
    }
    for (int i = 0; i < count; ++i) {
      std::memcpy(target + at + i * g.target_column_stride, results + i, sizeof(T));
    }
  }
}

// For a packed plane, where one load gives a whole row of a cubic window.
template <typename T>
HWY_FLATTEN void BlendCubicPlane(const SamplerGeometry& geometry, const WindowRun& run) {
  const auto [plane, offset, fx, fy, count, target, ahead] = run;
  const SamplerGeometry g = geometry;
  const RunPrefetcher prefetcher(geometry, run);
  const AxisBlend<4> across(fx, count);
  const AxisBlend<4> down(fy, count);
  alignas(64) float columns[kSpanPoints][4];
  alignas(64) T results[kSpanPoints];
  for (int group = 0; group < count; group += kPointLanes) {
    prefetcher.ForGroup(offset + group, kPointLanes);
#pragma GCC unroll 2
    for (int i = group; i < group + kPointLanes; ++i) {
      const auto sums = down(i, SpreadOne(), [&](int row) HWY_ATTR {
        return LoadAsFloats<T>(kQuad, plane + offset[i] + row * g.row_stride);
      });
      hn::Store(sums, kQuad, columns[i]);
    }
  }
  for (int i = 0; i < count; i += kPointLanes) {
    PointFloats sums[4];
    hn::LoadInterleaved4(kPointFloats, columns[i], sums[0], sums[1], sums[2], sums[3]);
    const auto tap = [&](int column) HWY_ATTR { return sums[column]; };
    StoreRounded<T>(kPointFloats, across(i, SpreadEach(), tap), results + i);
  }
  std::memcpy(target, results, count * sizeof(T));
}

template <typename T, int kSide>
BlendFunction BlendOfSide(const SamplerGeometry& geometry) {
  if (kSide == 4 && geometry.channels == 1 && geometry.IsPacked()) return BlendCubicPlane<T>;
  if (geometry.channels >= 4) return BlendPixels<T, kSide, false>;
  const bool ascends = geometry.row_stride > 0 && geometry.column_stride > 0;
  return geometry.channels == 3 && ascends ? BlendPixels<T, kSide, true> : BlendPoints<T, kSide>;
}

BlendFunction GeneralBlendFor(const SamplerGeometry& geometry) {
  return ChooseByDType(geometry.dtype, [&]<typename T>() HWY_ATTR {
    return geometry.interpolation == Interpolation::kLinear ? BlendOfSide<Lane<T>, 2>(geometry)
                                                            : BlendOfSide<Lane<T>, 4>(geometry);
  });
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(GeneralBlendFor);

BlendFunction ChooseGeneralBlend(const SamplerGeometry& geometry) {
  return TENON_DISPATCH(GeneralBlendFor)(geometry);
}

}  // namespace tenon::simd
#endif
