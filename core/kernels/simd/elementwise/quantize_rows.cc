#include "core/kernels/simd/elementwise/quantize_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/elementwise/quantize_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/codes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// `steps_at(i, left)` gives a vector of the row's unrounded codes.
template <typename Code, typename StepsAt>
HWY_INLINE void StoreRow(const Row& row, float zero, const StepsAt& steps_at) {
  auto* codes = static_cast<Code*>(row.output);
  const int64_t count = row.count;
  int64_t i = 0;
  for (; i + 4 * kLanes <= count; i += 4 * kLanes) {
    Ints numbers[4];
    TENON_UNROLL
    for (int j = 0; j < 4; ++j) numbers[j] = RoundCodes(steps_at(i + j * kLanes, kLanes), zero);
    StoreSaturated(numbers, codes + i);
  }
  for (; i < count; i += kLanes) StoreCodes(steps_at(i, count - i), zero, codes + i, count - i);
}

template <typename Code>
void Quantize(const Row& row) {
  const auto* values = static_cast<const float*>(row.inputs[0]);
  const Floats scale = Splat(row.coefficients[0]);
  StoreRow<Code>(row, row.coefficients[1], [=](int64_t i, int64_t left) HWY_ATTR {
    return hn::Div(LoadUpTo(values + i, left), scale);
  });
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
  const Floats a_zero = Splat(row.coefficients[0]);
  const Floats b_zero = Splat(row.coefficients[1]);
  const Floats a_factor = Splat(row.coefficients[2]);
  const Floats b_factor = Splat(row.coefficients[3]);
  StoreRow<Code>(row, row.coefficients[4], [=](int64_t i, int64_t count) HWY_ATTR {
    const Floats left = hn::Mul(hn::Sub(LoadCodes(a + i, count), a_zero), a_factor);
    const Floats right = hn::Sub(LoadCodes(b + i, count), b_zero);
    return kMultiplies ? hn::Mul(left, right) : hn::MulAdd(right, b_factor, left);
  });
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
