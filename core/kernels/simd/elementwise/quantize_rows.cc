#include "core/kernels/simd/elementwise/quantize_rows.h"

#include <algorithm>
#include <cmath>

#include "core/base/interrupt.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/elementwise/quantize_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/codes-inl.h"
#include "core/kernels/simd/elementwise/map-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

template <typename V>
HWY_INLINE Floats Reals(V codes) {
  return hn::ConvertTo(kFloatTag, hn::PromoteTo(kIntTag, codes));
}

template <typename Code>
HWY_INLINE auto Codes(Floats steps, Floats zero) {
  return hn::DemoteTo(TagLike<Code, Floats>(), RoundCodes(steps, zero));
}

template <typename Code, bool kMultiplies>
HWY_FLATTEN bool Combine(const Block& block) {
  const auto& terms = *reinterpret_cast<const CodeTerms*>(block.inputs[2].data);
  const Floats a_zero = Splat(terms.a_zero);
  const Floats b_zero = Splat(terms.b_zero);
  const Floats a_factor = Splat(terms.a_factor);
  const Floats b_factor = Splat(terms.b_factor);
  const Floats zero = Splat(terms.zero);
  return Mapping<hn::ScalableTag<Code>, Code, Code, Code>::Run(
      Combine<Code, kMultiplies>, block, [=](auto a, auto b) HWY_ATTR {
        const hn::Repartition<int16_t, IntTag> shorts;
        const auto quarter = [=](Ints a_codes, Ints b_codes) HWY_ATTR {
          const Floats left = hn::Mul(hn::Sub(hn::ConvertTo(kFloatTag, a_codes), a_zero), a_factor);
          const Floats right = hn::Sub(hn::ConvertTo(kFloatTag, b_codes), b_zero);
          return RoundCodes(kMultiplies ? hn::Mul(left, right) : hn::MulAdd(right, b_factor, left),
                            zero);
        };
        const auto half = [=](auto a_codes, auto b_codes) HWY_ATTR {
          return hn::OrderedDemote2To(
              shorts,
              quarter(hn::PromoteLowerTo(kIntTag, a_codes), hn::PromoteLowerTo(kIntTag, b_codes)),
              quarter(hn::PromoteUpperTo(kIntTag, a_codes), hn::PromoteUpperTo(kIntTag, b_codes)));
        };
        return hn::OrderedDemote2To(
            hn::ScalableTag<Code>(),
            half(hn::PromoteLowerTo(shorts, a), hn::PromoteLowerTo(shorts, b)),
            half(hn::PromoteUpperTo(shorts, a), hn::PromoteUpperTo(shorts, b)));
      });
}

template <typename Code>
Loop LoopOf(Primitive primitive) {
  if (primitive == Primitive::kQuantize) {
    return Map<Code, float, float, float>([](auto x, auto scale, auto zero) HWY_ATTR {
      return Codes<Code>(hn::Div(x, scale), zero);
    });
  }
  if (primitive == Primitive::kDequantize) {
    return Map<float, Code, float, float>([](auto codes, auto scale, auto zero) HWY_ATTR {
      return hn::Mul(hn::Sub(Reals(codes), zero), scale);
    });
  }
  if constexpr (sizeof(Code) == 1)
    return primitive == Primitive::kMul ? Combine<Code, true> : Combine<Code, false>;
  return nullptr;
}

Range RangeOfRow(const float* values, int64_t count) {
  constexpr int64_t kBetweenLooks = 1 << 17;
  const Floats zero = hn::Zero(kFloatTag);
  Floats low = zero;
  Floats high = zero;
  auto nans = hn::MaskFalse(kFloatTag);
  const auto take = [&](Floats a, Floats b) HWY_ATTR {
    low = hn::Min(hn::Min(a, b), low);
    high = hn::Max(hn::Max(a, b), high);
    nans = hn::Or(nans, hn::IsEitherNaN(a, b));
  };
  int64_t i = 0;
  for (; i + 2 * kLanes <= count && ((i + 2 * kLanes) % kBetweenLooks != 0 || !Interrupted());
       i += 2 * kLanes)
    take(hn::LoadU(kFloatTag, values + i), hn::LoadU(kFloatTag, values + i + kLanes));
  for (const int64_t end = std::min(count, i + 2 * kLanes); i < end; i += kLanes)
    take(hn::LoadN(kFloatTag, values + i, end - i), zero);
  if (!hn::AllFalse(kFloatTag, nans)) return {std::nanf(""), std::nanf("")};
  return {hn::ReduceMin(kFloatTag, low), hn::ReduceMax(kFloatTag, high)};
}

Loop CodeLoop(Primitive primitive, DType dtype) {
  if (dtype == DType::kU16) return LoopOf<uint16_t>(primitive);
  if (dtype == DType::kI16) return LoopOf<int16_t>(primitive);
  return dtype == DType::kU8 ? LoopOf<uint8_t>(primitive) : LoopOf<int8_t>(primitive);
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(CodeLoop);
HWY_EXPORT(RangeOfRow);

Range RangeWithZero(const float* values, int64_t count) {
  return TENON_DISPATCH(RangeOfRow)(values, count);
}

Loop FindCodeLoop(Primitive primitive, DType dtype) {
  return TENON_DISPATCH(CodeLoop)(primitive, dtype);
}

void QuantizeRow(const float* values, int64_t count, float scale, float zero, DType dtype,
                 void* codes) {
  FindCodeLoop(Primitive::kQuantize, dtype)(
      {1,
       count,
       Operand::Of(codes, SizeOf(dtype)),
       {Operand::Of(values, sizeof(float)), Operand::Of(&scale, 0), Operand::Of(&zero, 0)}});
}

}  // namespace tenon::simd
#endif
