// Loads and stores of any lanes, which may end within a vector and may convert.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_COMMON_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_COMMON_LANES_INL_H_
#undef TENON_CORE_KERNELS_SIMD_COMMON_LANES_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_COMMON_LANES_INL_H_
#endif

#include <cstdint>
#include <type_traits>

#include "core/kernels/simd/common/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

template <typename T>
inline constexpr hn::ScalableTag<T> kTagOf;
template <typename T>
inline constexpr int64_t kLanesOf = hn::MaxLanes(kTagOf<T>);
template <typename T>
using VectorOf = hn::Vec<hn::ScalableTag<T>>;

// What sums of T are kept in.
template <typename T>
using WideOf = std::conditional_t<std::is_floating_point_v<T>, double, int64_t>;

// These take up to a vector's worth of the `left` elements that remain, converted to or from Lane.
template <typename Lane, typename T>
HWY_INLINE VectorOf<Lane> LoadSome(const T* values, int64_t left, T filler = 0) {
  const hn::Rebind<T, hn::ScalableTag<Lane>> tag;
  const auto loaded = HWY_LIKELY(left >= kLanesOf<Lane>)
                          ? hn::LoadU(tag, values)
                          : hn::LoadNOr(hn::Set(tag, filler), tag, values, left);
  if constexpr (std::is_same_v<Lane, T>) {
    return loaded;
  } else {
    return hn::PromoteTo(kTagOf<Lane>, loaded);
  }
}

template <typename Vector, typename T>
HWY_INLINE void StoreSome(Vector vector, T* values, int64_t left) {
  const hn::Rebind<T, hn::DFromV<Vector>> tag;
  if constexpr (!std::is_same_v<hn::TFromV<Vector>, T>) {
    StoreSome(hn::DemoteTo(tag, vector), values, left);
  } else if (HWY_LIKELY(left >= static_cast<int64_t>(hn::MaxLanes(tag)))) {
    hn::StoreU(vector, tag, values);
  } else {
    hn::StoreN(vector, tag, values, left);
  }
}

// Calls `visit(i, left)` for each vector of a row. For all but the last, `left` is a constant.
template <typename Lane, typename Visit>
HWY_INLINE void ForEachVector(int64_t count, const Visit& visit) {
  int64_t i = 0;
  for (; i + kLanesOf<Lane> <= count; i += kLanesOf<Lane>) visit(i, kLanesOf<Lane>);
  if (i < count) visit(i, (count - i) & (kLanesOf<Lane> - 1));
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
