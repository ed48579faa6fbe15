#include "core/kernels/simd/movement/interleave_rows.h"

#include "core/kernels/simd/common/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/movement/interleave_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T, int kPlanes>
int64_t InterleaveAs(const std::byte* planes, int64_t plane_stride, int64_t pixels, std::byte* to) {
  const hn::ScalableTag<T> tag;
  constexpr int64_t kStep = hn::MaxLanes(tag);
  int64_t i = 0;
  for (; i + kStep <= pixels; i += kStep) {
    const auto plane = [&](int index) HWY_ATTR {
      return hn::LoadU(tag, reinterpret_cast<const T*>(planes + index * plane_stride) + i);
    };
    T* first = reinterpret_cast<T*>(to) + kPlanes * i;
    if constexpr (kPlanes == 2) hn::StoreInterleaved2(plane(0), plane(1), tag, first);
    if constexpr (kPlanes == 3) hn::StoreInterleaved3(plane(0), plane(1), plane(2), tag, first);
    if constexpr (kPlanes == 4)
      hn::StoreInterleaved4(plane(0), plane(1), plane(2), plane(3), tag, first);
  }
  return i;
}

template <typename T, int kPlanes>
int64_t DeinterleaveAs(const std::byte* from, int64_t pixels, std::byte* planes,
                       int64_t plane_stride) {
  const hn::ScalableTag<T> tag;
  constexpr int64_t kStep = hn::MaxLanes(tag);
  int64_t i = 0;
  for (; i + kStep <= pixels; i += kStep) {
    const T* first = reinterpret_cast<const T*>(from) + kPlanes * i;
    hn::Vec<decltype(tag)> parts[kPlanes];
    if constexpr (kPlanes == 2) hn::LoadInterleaved2(tag, first, parts[0], parts[1]);
    if constexpr (kPlanes == 3) hn::LoadInterleaved3(tag, first, parts[0], parts[1], parts[2]);
    if constexpr (kPlanes == 4)
      hn::LoadInterleaved4(tag, first, parts[0], parts[1], parts[2], parts[3]);
#pragma GCC unroll 4
    for (int plane = 0; plane < kPlanes; ++plane)
      hn::StoreU(parts[plane], tag, reinterpret_cast<T*>(planes + plane * plane_stride) + i);
  }
  return i;
}

// Gives `run<T, kPlanes>()`, or 0 if there is no such form.
template <typename Run>
int64_t WithForm(int64_t plane_count, int64_t size, const Run& run) {
  const auto with_planes = [&]<typename T>() -> int64_t {
    if (plane_count == 2) return run.template operator()<T, 2>();
    if (plane_count == 3) return run.template operator()<T, 3>();
    return plane_count == 4 ? run.template operator()<T, 4>() : 0;
  };
  if (size == 1) return with_planes.template operator()<uint8_t>();
  return size == 4 ? with_planes.template operator()<uint32_t>() : 0;
}

}  // namespace

int64_t InterleaveRows(const std::byte* planes, int64_t plane_stride, int64_t plane_count,
                       int64_t size, int64_t pixels, std::byte* to) {
  return WithForm(plane_count, size, [=]<typename T, int kPlanes>() {
    return InterleaveAs<T, kPlanes>(planes, plane_stride, pixels, to);
  });
}

int64_t DeinterleaveRows(const std::byte* from, int64_t plane_count, int64_t size, int64_t pixels,
                         std::byte* planes, int64_t plane_stride) {
  return WithForm(plane_count, size, [=]<typename T, int kPlanes>() {
    return DeinterleaveAs<T, kPlanes>(from, pixels, planes, plane_stride);
  });
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(InterleaveRows);
HWY_EXPORT(DeinterleaveRows);

int64_t Interleave(const std::byte* planes, int64_t plane_stride, int64_t plane_count, int64_t size,
                   int64_t pixels, std::byte* to) {
  return TENON_DISPATCH(InterleaveRows)(planes, plane_stride, plane_count, size, pixels, to);
}

int64_t Deinterleave(const std::byte* from, int64_t plane_count, int64_t size, int64_t pixels,
                     std::byte* planes, int64_t plane_stride) {
  return TENON_DISPATCH(DeinterleaveRows)(from, plane_count, size, pixels, planes, plane_stride);
}

}  // namespace tenon::simd
#endif
