// Reduces the lanes of several vectors in an order that does not depend on their width, so that
// every instruction set gives the same bits.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_COMMON_FOLD_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_COMMON_FOLD_INL_H_
#undef TENON_CORE_KERNELS_SIMD_COMMON_FOLD_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_COMMON_FOLD_INL_H_
#endif

#include <cstddef>

#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

// Combines the lower half with the upper one, until so many lanes are left.
template <size_t kLeft, typename Vector, typename Combine>
HWY_INLINE auto FoldLanes(Vector lanes, const Combine& combine) {
  using Tag = hn::DFromV<Vector>;
  if constexpr (hn::MaxLanes(Tag()) == kLeft) {
    return lanes;
  } else {
    const hn::Half<Tag> half;
    return FoldLanes<kLeft>(combine(hn::LowerHalf(half, lanes), hn::UpperHalf(half, lanes)),
                            combine);
  }
}

// The same, for vectors that stand for one long one. It overwrites them.
template <size_t kLeft, typename Vector, size_t kCount, typename Combine>
HWY_INLINE auto FoldVectors(Vector (&vectors)[kCount], const Combine& combine) {
  TENON_UNROLL
  for (size_t half = kCount / 2; half > 0; half /= 2) {
    TENON_UNROLL
    for (size_t i = 0; i < half; ++i) vectors[i] = combine(vectors[i], vectors[i + half]);
  }
  return FoldLanes<kLeft>(vectors[0], combine);
}

struct Plus {
  template <typename Vector>
  HWY_INLINE Vector operator()(Vector a, Vector b) const {
    return hn::Add(a, b);
  }
};

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
