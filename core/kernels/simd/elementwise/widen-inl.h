// Two ways out for a function that f32 vectors cannot do: through f64, or a lane at a time.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_ELEMENTWISE_WIDEN_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_WIDEN_INL_H_
#undef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_WIDEN_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_WIDEN_INL_H_
#endif

#include <cstddef>

#include "core/kernels/simd/common/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

using DoubleTag = hn::Repartition<double, FloatTag>;
using Doubles = hn::Vec<DoubleTag>;

HWY_INLINE Doubles LowerDoubles(Floats x) { return hn::PromoteLowerTo(DoubleTag(), x); }
HWY_INLINE Doubles UpperDoubles(Floats x) { return hn::PromoteUpperTo(DoubleTag(), x); }
HWY_INLINE Floats Narrowed(Doubles lower, Doubles upper) {
  const hn::Half<FloatTag> half;
  return hn::Combine(kFloatTag, hn::DemoteTo(half, upper), hn::DemoteTo(half, lower));
}

template <typename Function, typename... V>
HWY_INLINE Floats InDoubles(const Function& function, V... operands) {
  return Narrowed(function(LowerDoubles(operands)...), function(UpperDoubles(operands)...));
}

// A function of one operand ignores its second.
template <typename Function, typename V>
HWY_INLINE V ByLane(Function function, V x, V y) {
  const hn::DFromV<V> tag;
  constexpr size_t kCount = hn::MaxLanes(tag);
  hn::TFromV<V> first[kCount];
  hn::TFromV<V> second[kCount];
  hn::StoreU(x, tag, first);
  hn::StoreU(y, tag, second);
  for (size_t i = 0; i < kCount; ++i)
    first[i] = static_cast<hn::TFromV<V>>(function(first[i], second[i]));
  return hn::LoadU(tag, first);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_WIDEN_INL_H_
