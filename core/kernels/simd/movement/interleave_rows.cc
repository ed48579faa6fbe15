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

template <typename T>
int64_t InterleaveAny(const std::byte* planes, int64_t plane_stride, int64_t plane_count,
                      int64_t pixels, std::byte* to) {
  if (plane_count == 2) return InterleaveAs<T, 2>(planes, plane_stride, pixels, to);
  if (plane_count == 3) return InterleaveAs<T, 3>(planes, plane_stride, pixels, to);
  return plane_count == 4 ? InterleaveAs<T, 4>(planes, plane_stride, pixels, to) : 0;
}

}  // namespace

int64_t InterleaveRows(const std::byte* planes, int64_t plane_stride, int64_t plane_count,
                       int64_t size, int64_t pixels, std::byte* to) {
  if (size == 1) return InterleaveAny<uint8_t>(planes, plane_stride, plane_count, pixels, to);
  return size == 4 ? InterleaveAny<uint32_t>(planes, plane_stride, plane_count, pixels, to) : 0;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(InterleaveRows);

int64_t Interleave(const std::byte* planes, int64_t plane_stride, int64_t plane_count, int64_t size,
                   int64_t pixels, std::byte* to) {
  return TENON_DISPATCH(InterleaveRows)(planes, plane_stride, plane_count, size, pixels, to);
}

}  // namespace tenon::simd
#endif
