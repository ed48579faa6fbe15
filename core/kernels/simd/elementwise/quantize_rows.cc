#include "core/kernels/simd/elementwise/quantize_rows.h"

#include "core/kernels/simd/common/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/elementwise/quantize_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/codes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

template <typename Code>
void Quantize(const Row& row) {
  const auto* values = static_cast<const float*>(row.inputs[0]);
  auto* codes = static_cast<Code*>(row.output);
  const Floats scale = Splat(row.coefficients[0]);
  const float zero = row.coefficients[1];
  for (int64_t i = 0, count = row.count; i < count; i += kLanes) {
    StoreCodes(hn::Div(LoadUpTo(values + i, count - i), scale), zero, codes + i, count - i);
  }
}

template <typename Code>
void Dequantize(const Row& row) {
  const auto* codes = static_cast<const Code*>(row.inputs[0]);
  auto* values = static_cast<float*>(row.output);
  const Floats scale = Splat(row.coefficients[0]);
  const Floats zero = Splat(row.coefficients[1]);
  for (int64_t i = 0, count = row.count; i < count; i += kLanes) {
    StoreUpTo(hn::Mul(hn::Sub(LoadCodes(codes + i, count - i), zero), scale), values + i,
              count - i);
  }
}

template <typename Code, bool kMultiplies>
void Combine(const Row& row) {
  const auto* a = static_cast<const Code*>(row.inputs[0]);
  const auto* b = static_cast<const Code*>(row.inputs[1]);
  auto* codes = static_cast<Code*>(row.output);
  const auto [a_zero, b_zero, a_factor, b_factor, zero] = row.coefficients;
  for (int64_t i = 0, count = row.count; i < count; i += kLanes) {
    const Floats left =
        hn::Mul(hn::Sub(LoadCodes(a + i, count - i), Splat(a_zero)), Splat(a_factor));
    const Floats right = hn::Sub(LoadCodes(b + i, count - i), Splat(b_zero));
    StoreCodes(kMultiplies ? hn::Mul(left, right) : hn::MulAdd(right, Splat(b_factor), left), zero,
               codes + i, count - i);
  }
}

template <typename Code>
constexpr QuantizeRows kFunctions = {Quantize<Code>, Dequantize<Code>, Combine<Code, false>,
                                     Combine<Code, true>};

}  // namespace

const QuantizeRows* FindQuantizeRows(DType codes) {
  if (codes == DType::kU16) return &kFunctions<uint16_t>;
  if (codes == DType::kI16) return &kFunctions<int16_t>;
  return codes == DType::kU8 ? &kFunctions<uint8_t> : &kFunctions<int8_t>;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindQuantizeRows);

const QuantizeRows& BestQuantizeRows(DType codes) {
  return *TENON_DISPATCH(FindQuantizeRows)(codes);
}

}  // namespace tenon::simd
#endif
