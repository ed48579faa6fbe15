// The arithmetic on scores that both kernels must do alike.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_ATTENTION_SOFTMAX_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_ATTENTION_SOFTMAX_INL_H_
#undef TENON_CORE_KERNELS_SIMD_ATTENTION_SOFTMAX_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_ATTENTION_SOFTMAX_INL_H_
#endif

#include "core/kernels/simd/attention/attention_panel.h"
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

inline constexpr float kHidden = AttentionPanel::kHidden;

HWY_INLINE Floats Capped(Floats scores, Floats cap) {
  return hn::Mul(cap, HyperbolicTangent(hn::Div(scores, cap)));
}

HWY_INLINE Floats Masked(Floats scores, Floats mask, bool hides_fully) {
  const Floats sum = hn::Add(scores, mask);
  return hides_fully ? hn::IfThenElse(hn::Eq(mask, Splat(kHidden)), mask, sum) : sum;
}

// What to subtract from scores that have this peak.
HWY_INLINE Floats Offset(Floats peak) {
  return hn::IfThenZeroElse(hn::Eq(peak, Splat(kHidden)), peak);
}

// Smaller weights would make denormal products, which are slow.
HWY_INLINE Floats Weight(Floats score, Floats offset) {
  const Floats below = hn::Sub(score, offset);
  return hn::IfThenZeroElse(hn::Lt(below, Splat(-82)), QuickExp(below));
}

// The weights of the earlier blocks and of a new one, under the peak of them all.
struct Merge {
  HWY_INLINE Floats Of(Floats earlier, Floats block) const {
    return hn::MulAdd(earlier, keep, hn::Mul(block, take));
  }

  Floats keep;
  Floats take;
};

HWY_INLINE Merge RaisePeak(Floats& peak, Floats block_peak) {
  const Floats before = peak;
  peak = hn::Max(block_peak, before);
  return {Weight(before, Offset(peak)), Weight(block_peak, Offset(peak))};
}

// The queries whose result is zeros.
HWY_INLINE auto SeesNothing(const AttentionPanel& panel, Floats total) {
  const Floats zero = hn::Zero(kFloatTag);
  if (!panel.zero_if_hidden && panel.keys != 0) return hn::MaskFalse(kFloatTag);
  return panel.hides_fully ? hn::Eq(total, zero) : hn::Not(hn::Gt(total, zero));
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
