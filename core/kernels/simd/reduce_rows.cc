#include "core/kernels/simd/reduce_rows.h"

#include <cmath>
#include <limits>

#include "core/kernels/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/reduce_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

using DoubleTag = hn::ScalableTag<double>;
using Doubles = hn::Vec<DoubleTag>;
constexpr DoubleTag kDoubleTag;
constexpr hn::Rebind<float, DoubleTag> kNarrowTag;
constexpr int64_t kDoubleLanes = hn::MaxLanes(kDoubleTag);
constexpr float kInfinity = std::numeric_limits<float>::infinity();

// These take up to a vector's worth of the `left` elements that remain.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> LoadSome(Tag tag, const float* values, int64_t left, float filler = 0) {
  if (HWY_LIKELY(left >= static_cast<int64_t>(hn::MaxLanes(tag)))) return hn::LoadU(tag, values);
  return hn::LoadNOr(hn::Set(tag, filler), tag, values, left);
}

template <typename Tag>
HWY_INLINE void StoreSome(hn::Vec<Tag> vector, Tag tag, float* values, int64_t left) {
  if (HWY_LIKELY(left >= static_cast<int64_t>(hn::MaxLanes(tag)))) {
    hn::StoreU(vector, tag, values);
  } else {
    hn::StoreN(vector, tag, values, left);
  }
}

HWY_INLINE Doubles LoadWide(const float* values, int64_t left, float filler = 0) {
  return hn::PromoteTo(kDoubleTag, LoadSome(kNarrowTag, values, left, filler));
}

struct Summing {
  static constexpr float kStart = 0;
  static Doubles Combine(Doubles a, Doubles b) { return hn::Add(a, b); }
  static double Finish(Doubles lanes) { return hn::ReduceSum(kDoubleTag, lanes); }
};

template <bool kLargest>
struct Choosing {
  static constexpr float kStart = kLargest ? -kInfinity : kInfinity;
  static Doubles Combine(Doubles a, Doubles b) { return kLargest ? Larger(a, b) : Smaller(a, b); }
  static double Finish(Doubles lanes) {
    if (!hn::AllFalse(kDoubleTag, hn::IsNaN(lanes))) return std::nan("");
    return kLargest ? hn::ReduceMax(kDoubleTag, lanes) : hn::ReduceMin(kDoubleTag, lanes);
  }
};

template <typename Rule>
double ReduceRow(const float* values, int64_t count) {
  // Two chains hide part of each step's latency.
  Doubles even = hn::Set(kDoubleTag, Rule::kStart);
  Doubles odd = even;
  int64_t i = 0;
  for (; i + 2 * kDoubleLanes <= count; i += 2 * kDoubleLanes) {
    even = Rule::Combine(even, LoadWide(values + i, kDoubleLanes));
    odd = Rule::Combine(odd, LoadWide(values + i + kDoubleLanes, kDoubleLanes));
  }
  for (; i < count; i += kDoubleLanes) {
    even = Rule::Combine(even, LoadWide(values + i, count - i, Rule::kStart));
  }
  return Rule::Finish(Rule::Combine(even, odd));
}

template <typename Rule, int kRows>
HWY_INLINE void CombineRows(const float* values, int64_t stride, int64_t count, double* results) {
  for (int64_t i = 0; i < count; i += kDoubleLanes) {
    Doubles result = hn::LoadU(kDoubleTag, results + i);
    if (HWY_LIKELY(i + kDoubleLanes <= count)) {
      _Pragma("GCC unroll 8") for (int row = 0; row < kRows; ++row) result =
          Rule::Combine(result, LoadWide(values + row * stride + i, kDoubleLanes));
    } else {
      for (int row = 0; row < kRows; ++row)
        result = Rule::Combine(result, LoadWide(values + row * stride + i, count - i));
    }
    hn::StoreU(result, kDoubleTag, results + i);
  }
}

template <typename Rule>
void ReduceColumns(const float* values, int64_t rows, int64_t stride, int64_t count,
                   double* results) {
  for (int64_t i = 0; i < count; i += kDoubleLanes) {
    hn::StoreU(hn::Set(kDoubleTag, Rule::kStart), kDoubleTag, results + i);
  }
  // Several rows for each load and store of a result.
  constexpr int kRows = 8;
  int64_t row = 0;
  for (; row + kRows <= rows; row += kRows)
    CombineRows<Rule, kRows>(values + row * stride, stride, count, results);
  for (; row < rows; ++row) CombineRows<Rule, 1>(values + row * stride, stride, count, results);
}

template <typename Rule>
constexpr Reducer kReducer = {ReduceRow<Rule>, ReduceColumns<Rule>};

Range RangeWithZero(const float* values, int64_t count) {
  Floats low = hn::Zero(kFloatTag);
  Floats high = low;
  for (int64_t i = 0; i < count; i += kLanes) {
    const Floats next = LoadSome(kFloatTag, values + i, count - i);
    low = hn::Min(next, low);
    high = hn::Max(next, high);
  }
  return {hn::ReduceMin(kFloatTag, low), hn::ReduceMax(kFloatTag, high)};
}

// Writes exp(input - peak), and returns the row's peak. A NaN may be missed in finding the peak,
// but it still reaches the sum.
Floats Exponentiate(const float* input, float* output, int64_t count) {
  Floats peak = Splat(-kInfinity);
  for (int64_t i = 0; i < count; i += kLanes) {
    peak = hn::Max(peak, LoadSome(kFloatTag, input + i, count - i, -kInfinity));
  }
  peak = Splat(hn::ReduceMax(kFloatTag, peak));
  for (int64_t i = 0; i < count; i += kLanes) {
    const Floats shifted = hn::Sub(LoadSome(kFloatTag, input + i, count - i), peak);
    StoreSome(ExpWithoutOverflow(shifted), kFloatTag, output + i, count - i);
  }
  return peak;
}

void Softmax(const float* input, float* output, int64_t count) {
  Exponentiate(input, output, count);
  const Floats scale = Splat(static_cast<float>(1 / ReduceRow<Summing>(output, count)));
  for (int64_t i = 0; i < count; i += kLanes) {
    const Floats value = LoadSome(kFloatTag, output + i, count - i);
    StoreSome(hn::Mul(value, scale), kFloatTag, output + i, count - i);
  }
}

void LogSoftmax(const float* input, float* output, int64_t count) {
  const Floats peak = Exponentiate(input, output, count);
  const Floats log_sum = Splat(static_cast<float>(std::log(ReduceRow<Summing>(output, count))));
  for (int64_t i = 0; i < count; i += kLanes) {
    const Floats shifted = hn::Sub(LoadSome(kFloatTag, input + i, count - i), peak);
    StoreSome(hn::Sub(shifted, log_sum), kFloatTag, output + i, count - i);
  }
}

double SumOfSquaredDeviations(const float* values, int64_t count, Doubles mean) {
  Doubles even = hn::Zero(kDoubleTag);
  Doubles odd = even;
  int64_t i = 0;
  for (; i + 2 * kDoubleLanes <= count; i += 2 * kDoubleLanes) {
    const Doubles first = hn::Sub(LoadWide(values + i, kDoubleLanes), mean);
    const Doubles second = hn::Sub(LoadWide(values + i + kDoubleLanes, kDoubleLanes), mean);
    even = hn::MulAdd(first, first, even);
    odd = hn::MulAdd(second, second, odd);
  }
  for (; i < count; i += kDoubleLanes) {
    const Doubles last = hn::IfThenElseZero(hn::FirstN(kDoubleTag, count - i),
                                            hn::Sub(LoadWide(values + i, count - i), mean));
    even = hn::MulAdd(last, last, even);
  }
  return hn::ReduceSum(kDoubleTag, hn::Add(even, odd));
}

Moments Normalize(const float* input, const float* scale, const float* bias, float epsilon,
                  float* output, int64_t count) {
  const auto length = static_cast<double>(count);
  Moments moments{ReduceRow<Summing>(input, count) / length};
  const Doubles mean = hn::Set(kDoubleTag, moments.mean);
  const double variance = SumOfSquaredDeviations(input, count, mean) / length;
  moments.inverse_deviation = 1 / std::sqrt(variance + epsilon);
  const Doubles factor = hn::Set(kDoubleTag, moments.inverse_deviation);
  for (int64_t i = 0; i < count; i += kDoubleLanes) {
    const int64_t left = count - i;
    const Doubles standard = hn::Mul(hn::Sub(LoadWide(input + i, left), mean), factor);
    auto value = hn::Mul(hn::DemoteTo(kNarrowTag, standard), LoadSome(kNarrowTag, scale + i, left));
    if (bias != nullptr) value = hn::Add(value, LoadSome(kNarrowTag, bias + i, left));
    StoreSome(value, kNarrowTag, output + i, left);
  }
  return moments;
}

const ReduceRows* FindReduceRows() {
  static constexpr ReduceRows kRows = {kReducer<Summing>,
                                       kReducer<Choosing<false>>,
                                       kReducer<Choosing<true>>,
                                       RangeWithZero,
                                       Softmax,
                                       LogSoftmax,
                                       Normalize};
  return &kRows;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindReduceRows);

const ReduceRows& BestReduceRows() { return *TENON_DISPATCH(FindReduceRows)(); }

}  // namespace tenon::simd
#endif
