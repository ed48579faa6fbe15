#include "core/kernels/simd/image/point_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/point_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// This must follow foreach_target.h.
#include "core/kernels/simd/image/sampler_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

void Deinterleave(const float* map, int count, Points& points) {
  for (int64_t next = 0; next < count; next += kPointLanes) {
    const int64_t i = HWY_MIN(next, count - kPointLanes);
    // The map is read in bursts, between which the hardware stops fetching ahead.
    const uintptr_t ahead = reinterpret_cast<uintptr_t>(map + 2 * i) + 2 * sizeof(Points);
    Prefetch(ahead);
    if constexpr (kPointLanes == 16) Prefetch(ahead + 64);
    PointFloats x;
    PointFloats y;
    hn::LoadInterleaved2(kPointFloats, map + 2 * i, x, y);
    hn::StoreU(x, kPointFloats, points.x + i);
    hn::StoreU(y, kPointFloats, points.y + i);
  }
}

template <bool kPerspective>
HWY_INLINE void Transform(const std::array<float, 9>& matrix, int64_t column, int64_t row,
                          int count, Points& points) {
  const std::array<float, 9> m = matrix;  // Stores to the points could alias the original.
  const auto oy = static_cast<float>(row);
  const auto transform = [&](int i, PointFloats ox) HWY_ATTR {
    const auto dot = [&](int first) HWY_ATTR {
      return hn::Add(hn::Add(hn::Mul(AllPoints(m[first]), ox), AllPoints(m[first + 1] * oy)),
                     AllPoints(m[first + 2]));
    };
    hn::Store(kPerspective ? hn::Div(dot(0), dot(6)) : dot(0), kPointFloats, points.x + i);
    hn::Store(kPerspective ? hn::Div(dot(3), dot(6)) : dot(3), kPointFloats, points.y + i);
  };
  PointFloats ox = hn::Iota(kPointFloats, static_cast<float>(column));
#pragma GCC unroll 2
  for (int i = 0; i < count; i += kPointLanes, ox = hn::Add(ox, AllPoints(kPointLanes)))
    transform(i, ox);
}

void Affine(const std::array<float, 9>& matrix, int64_t column, int64_t row, int count,
            Points& points) {
  Transform<false>(matrix, column, row, count, points);
}

void Perspective(const std::array<float, 9>& matrix, int64_t column, int64_t row, int count,
                 Points& points) {
  Transform<true>(matrix, column, row, count, points);
}

void Denormalize(int64_t length, bool align_corners, int count, float* positions) {
  const PointFloats scale = AllPoints(static_cast<float>(align_corners ? length - 1 : length));
  const PointFloats shift = AllPoints(align_corners ? 0 : 1);
  for (int i = 0; i < count; i += kPointLanes) {
    const PointFloats from_zero =
        hn::Add(hn::LoadN(kPointFloats, positions + i, count - i), AllPoints(1));
    hn::Store(hn::Mul(hn::Sub(hn::Mul(from_zero, scale), shift), AllPoints(0.5F)), kPointFloats,
              positions + i);
  }
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(Deinterleave);
HWY_EXPORT(Affine);
HWY_EXPORT(Perspective);
HWY_EXPORT(Denormalize);

void ReadPoints(const float* map, int64_t point_stride, int64_t coordinate_stride, int count,
                Points& points) {
  if (point_stride == 2 && coordinate_stride == 1 && count >= kGroupPoints) {
    return TENON_DISPATCH(Deinterleave)(map, count, points);
  }
  for (int i = 0; i < count; ++i) {
    points.x[i] = map[i * point_stride];
    points.y[i] = map[i * point_stride + coordinate_stride];
  }
}

void AffinePoints(const std::array<float, 9>& matrix, int64_t column, int64_t row, int count,
                  Points& points) {
  TENON_DISPATCH(Affine)(matrix, column, row, count, points);
}

void PerspectivePoints(const std::array<float, 9>& matrix, int64_t column, int64_t row, int count,
                       Points& points) {
  TENON_DISPATCH(Perspective)(matrix, column, row, count, points);
}

void DenormalizePoints(int64_t width, int64_t height, bool align_corners, int count,
                       Points& points) {
  TENON_DISPATCH(Denormalize)(width, align_corners, count, points.x);
  TENON_DISPATCH(Denormalize)(height, align_corners, count, points.y);
}

}  // namespace tenon::simd
#endif
