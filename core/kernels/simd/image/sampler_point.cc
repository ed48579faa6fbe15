// One point at a time, for those that have no window: on the rim of a constant border, across the
// seam of a wrapped one, very far away, or in an image of extreme size. It also serves beside a NaN
// or an infinity, as it leaves out the taps of weight 0.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/kernels/simd/image/border.h"
#include "core/kernels/simd/image/sampler_stages.h"

namespace tenon::simd {
namespace {

// The taps along one axis.
template <int kSide>
struct Taps {
  int64_t offset[kSide];
  float weight[kSide];
  bool inside[kSide];
};

// A whole number as an integer. One that is too large gives way to another with the same taps.
int64_t ToIndex(float whole, int64_t length, Border border) {
  constexpr float kFar = 0x1p60F;
  if (std::abs(whole) < kFar) return static_cast<int64_t>(whole);
  const int64_t period = Period(border, length);
  if (period == 0) return static_cast<int64_t>(std::clamp(whole, -kFar, kFar));
  return static_cast<int64_t>(std::fmod(double{whole}, static_cast<double>(period)));
}

// Without the call that std::floor is on the oldest CPUs.
float Floor(float position) {
  if (std::abs(position) >= 0x1p23F) return position;
  const auto whole = static_cast<int32_t>(position);
  return static_cast<float>(whole - (static_cast<float>(whole) > position ? 1 : 0));
}

template <int kSide>
Taps<kSide> TapsAt(float position, int64_t length, int64_t stride, Border border) {
  Taps<kSide> taps;
  const float whole = kSide == 1 ? std::nearbyint(position) : Floor(position);
  const int64_t first = ToIndex(whole, length, border) - (kSide == 4 ? 1 : 0);
#pragma GCC unroll 4
  for (int i = 0; i < kSide; ++i) {
    int64_t index = first + i;
    const bool inside = index >= 0 && index < length;
    if (border != Border::kConstant && !inside) index = Fold(index, length, border);
    taps.inside[i] = inside || border != Border::kConstant;
    taps.offset[i] = taps.inside[i] ? index * stride : 0;
  }
  // Just below a whole number, f32 would round the fraction up to 1 and leave a tap no weight.
  const double fraction = double{position} - whole;
  const auto t = static_cast<float>(fraction);
  const auto u = static_cast<float>(1 - fraction);
  if constexpr (kSide == 2) {
    taps.weight[0] = u;
    taps.weight[1] = t;
  } else if constexpr (kSide == 4) {
    taps.weight[0] = -0.75F * t * u * u;
    taps.weight[1] = u * (1 + t - 1.25F * t * t);
    taps.weight[2] = t * (1 + u - 1.25F * u * u);
    taps.weight[3] = -0.75F * u * t * t;
  }
  return taps;
}

template <typename T>
T Rounded(float value) {
  if constexpr (std::is_integral_v<T>) {
    const auto code = static_cast<int32_t>(value + std::copysign(0.5F, value));
    return static_cast<T>(
        std::clamp<int32_t>(code, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  } else {
    return T(value);
  }
}

template <typename T, int kSide>
void BlendPixel(const std::byte* plane, const Taps<kSide>& rows, const Taps<kSide>& columns,
                const std::byte* border_pixel, int64_t channels, std::byte* target) {
  const T* pixels[kSide][kSide];
#pragma GCC unroll 4
  for (int r = 0; r < kSide; ++r) {
#pragma GCC unroll 4
    for (int c = 0; c < kSide; ++c) {
      const bool inside = rows.inside[r] && columns.inside[c];
      pixels[r][c] = reinterpret_cast<const T*>(inside ? plane + rows.offset[r] + columns.offset[c]
                                                       : border_pixel);
    }
  }
  T* result = reinterpret_cast<T*>(target);
  if constexpr (kSide == 1) {
    std::copy_n(pixels[0][0], channels, result);
  } else {
    for (int64_t channel = 0; channel < channels; ++channel) {
      float sum = 0;
#pragma GCC unroll 4
      for (int r = 0; r < kSide; ++r) {
        float row = 0;
#pragma GCC unroll 4
        for (int c = 0; c < kSide; ++c) {
          if (std::is_integral_v<T> || columns.weight[c] != 0)
            row += columns.weight[c] * static_cast<float>(pixels[r][c][channel]);
        }
        if (std::is_integral_v<T> || rows.weight[r] != 0) sum += rows.weight[r] * row;
      }
      result[channel] = Rounded<T>(sum);
    }
  }
}

bool IsWithin(float position, int64_t length) {
  return position >= 0 && position <= static_cast<double>(length - 1);
}

template <typename T, int kSide>
[[gnu::flatten]] void SamplePoint(const SamplerGeometry& geometry, const std::byte* image, float x,
                                  float y, const std::byte* border_pixel, std::byte* target) {
  const Border border = geometry.border;
  const bool within = IsWithin(x, geometry.width) && IsWithin(y, geometry.height);
  if (border == Border::kTransparent && !within) return;
  const bool finite = std::isfinite(x) && std::isfinite(y);
  const auto columns =
      TapsAt<kSide>(finite ? x : 0, geometry.width, geometry.column_stride, border);
  const auto rows = TapsAt<kSide>(finite ? y : 0, geometry.height, geometry.row_stride, border);
  for (int64_t plane = 0; plane < geometry.planes; ++plane, border_pixel += geometry.pixel_bytes) {
    std::byte* pixel = target + plane * geometry.target_plane_stride;
    if (finite) {
      BlendPixel<T>(image + plane * geometry.plane_stride, rows, columns, border_pixel,
                    geometry.channels, pixel);
    } else {
      std::memcpy(pixel, border_pixel, geometry.pixel_bytes);
    }
  }
}

}  // namespace

PointFunction ChoosePointSampler(const SamplerGeometry& geometry) {
  return ChooseByDType(geometry.dtype, [&]<typename T>() -> PointFunction {
    if (geometry.interpolation == Interpolation::kNearest) return SamplePoint<T, 1>;
    return geometry.interpolation == Interpolation::kLinear ? SamplePoint<T, 2> : SamplePoint<T, 4>;
  });
}

}  // namespace tenon::simd
