// The stages of the sampler, and what passes between them.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_STAGES_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_STAGES_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "core/kernels/simd/image/prefetch.h"
#include "core/ops/image/image.h"
#include "core/tensor/small_float.h"

namespace tenon::simd {

// Long enough to hide the cost of calls, short enough to stay in the first-level cache.
inline constexpr int kSpanPoints = 256;
// The stages work on whole groups of points, and no vector of theirs holds more.
inline constexpr int kGroupPoints = 16;

// In source pixels, with whole numbers at pixel centres. Any float is allowed.
struct alignas(64) Points {
  float x[kSpanPoints];
  float y[kSpanPoints];
};

// One bit for each point of a span.
struct PointSet {
  bool contains(int point) const { return ((words[point / 64] >> (point % 64)) & 1) != 0; }

  uint64_t words[kSpanPoints / 64];
};

// Each window is a square of pixels inside the image, whatever the point was.
struct alignas(64) Windows {
  // A run may start at any point, so a spare group follows the span.
  static constexpr int kCapacity = kSpanPoints + kGroupPoints;

  int32_t offset[kCapacity];  // In bytes, of the top left pixel.
  // From 0 to 1: where the point lies between the window's middle two columns and rows.
  float fx[kCapacity];
  float fy[kCapacity];
  // The points whose windows are only stand-ins.
  PointSet outside;    // They take the border value or, with a transparent border, are skipped.
  PointSet irregular;  // Their taps do not form a window.
};

// An image is planes of pixels, and a pixel's channels are adjacent. Strides count bytes.
struct SamplerGeometry {
  bool IsPacked() const {
    return column_stride == pixel_bytes && target_column_stride == pixel_bytes;
  }

  DType dtype = DType::kUndefined;
  Interpolation interpolation = Interpolation::kLinear;
  Border border = Border::kReplicate;
  int64_t width = 0;
  int64_t height = 0;
  int64_t planes = 0;
  int64_t channels = 0;  // Of one plane.
  int64_t pixel_bytes = 0;
  int64_t plane_stride = 0;
  int64_t row_stride = 0;
  int64_t column_stride = 0;
  int64_t target_plane_stride = 0;
  int64_t target_column_stride = 0;
};

constexpr int WindowSide(Interpolation interpolation) {
  return 1 << static_cast<int>(interpolation);
}

// Below this, sums of a few sides and coordinates are exact in f32.
inline constexpr int64_t kMaxLocatedSide = 1 << 22;

// `count` is a multiple of kGroupPoints. Returns whether any point is outside or irregular.
using LocateFunction = bool (*)(const SamplerGeometry& geometry, const Points& points, int count,
                                Windows& windows);

// The windows of consecutive points in one plane.
struct WindowRun {
  const std::byte* plane;
  const int32_t* offset;
  const float* fx;
  const float* fy;
  int count;
  std::byte* target;
  int64_t ahead = 0;  // In bytes, from a window to those that later rows will need.
};

// Asks for the pixels ahead of a run. The hardware cannot follow a slanted or curved path through
// an image, and without this, half the time or more goes in waiting.
class RunPrefetcher {
 public:
  RunPrefetcher(const SamplerGeometry& geometry, const WindowRun& run)
      : ahead_(reinterpret_cast<uintptr_t>(run.plane) + run.ahead),
        steep_(std::abs(int64_t{run.offset[run.count - 1]} - run.offset[0]) >
               run.count * std::abs(geometry.row_stride) / 4) {}

  // A steep path crosses several rows within one group.
  [[gnu::always_inline]] void ForGroup(const int32_t* offset, int points) const {
#pragma GCC unroll 2
    for (int i = 0; i < points; i += 8) Prefetch(ahead_ + offset[i]);
    if (!steep_) return;
#pragma GCC unroll 8
    for (int i = 2; i < points; i += 2) {
      if (i % 8 != 0) Prefetch(ahead_ + offset[i]);
    }
  }

 private:
  uintptr_t ahead_;
  bool steep_;
};

// A whole group of windows may be read from a run's start, however short the run is.
using BlendFunction = void (*)(const SamplerGeometry& geometry, const WindowRun& run);

// Any point, in every plane. `border_pixel` holds the border value of each plane's channels.
using PointFunction = void (*)(const SamplerGeometry& geometry, const std::byte* image, float x,
                               float y, const std::byte* border_pixel, std::byte* target);

// Calls `choose`, a `[]<typename T>()`, with the element type of one of Remap's dtypes.
template <typename Choose>
auto ChooseByDType(DType dtype, const Choose& choose) {
  if (dtype == DType::kU8) return choose.template operator()<uint8_t>();
  if (dtype == DType::kI8) return choose.template operator()<int8_t>();
  if (dtype == DType::kU16) return choose.template operator()<uint16_t>();
  if (dtype == DType::kF16) return choose.template operator()<Float16>();
  if (dtype == DType::kBF16) return choose.template operator()<BFloat16>();
  return choose.template operator()<float>();
}

LocateFunction ChooseLocate(Interpolation interpolation);
// Reads exactly the pixels at the offsets, so it also serves where they are not in the image.
BlendFunction ChoosePixelCopy(const SamplerGeometry& geometry);
BlendFunction ChooseNearestBlend(const SamplerGeometry& geometry);
// For the common kinds of pixel, and otherwise null.
BlendFunction ChooseLinearBlend(const SamplerGeometry& geometry);
BlendFunction ChooseGeneralBlend(const SamplerGeometry& geometry);
PointFunction ChoosePointSampler(const SamplerGeometry& geometry);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_STAGES_H_
