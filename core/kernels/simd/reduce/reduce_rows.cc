#include "core/kernels/simd/reduce/reduce_rows.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/interrupt.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/reduce/reduce_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/fold-inl.h"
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

// Calls `visit(i)` at each step below `end`, and gives the next. One row may take seconds, so this
// looks for an interrupt now and then.
template <int64_t kStep, typename Visit>
HWY_INLINE int64_t ForEachStep(int64_t end, const Visit& visit) {
  int64_t i = 0;
  do {
    for (const int64_t stop = std::min(i + (kStep << 13), end); i < stop; i += kStep) visit(i);
  } while (HWY_UNLIKELY(i < end) && !Interrupted());
  return std::max(i, end);
}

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

struct Summing : Plus {
  static constexpr float kStart = 0;
};

template <bool kLargest>
struct Choosing {
  static constexpr float kStart = kLargest ? -kInfinity : kInfinity;
  template <typename Vector>
  HWY_INLINE Vector operator()(Vector a, Vector b) const {
    return kLargest ? Larger(a, b) : Smaller(a, b);
  }
};

// Element i goes to partial result i % kPartials, on every CPU. `take(partials, i, left)` gives
// those of one vector, with up to `left` elements from i on.
template <typename Rule, typename Take>
HWY_INLINE double ReduceInPartials(int64_t count, const Take& take) {
  constexpr int64_t kPartials = 16;
  constexpr int kVectors = kPartials / kDoubleLanes;
  Doubles partials[kVectors];
  TENON_UNROLL
  for (Doubles& vector : partials) vector = hn::Set(kDoubleTag, Rule::kStart);
  const int64_t rest = ForEachStep<kPartials>(count - count % kPartials, [&](int64_t i) HWY_ATTR {
    TENON_UNROLL
    for (int j = 0; j < kVectors; ++j)
      partials[j] = take(partials[j], i + j * kDoubleLanes, kDoubleLanes);
  });
  TENON_UNROLL
  for (int j = 0; j < kVectors; ++j) {
    const int64_t i = rest + j * kDoubleLanes;
    if (i < count) partials[j] = take(partials[j], i, count - i);
  }
  return hn::GetLane(FoldVectors<1>(partials, Rule()));
}

template <typename Rule>
HWY_FLATTEN double ReduceRow(const float* values, int64_t count) {
  return ReduceInPartials<Rule>(count, [=](Doubles partials, int64_t i, int64_t left) HWY_ATTR {
    return Rule()(partials, LoadWide(values + i, left, Rule::kStart));
  });
}

template <typename Rule, int kRows>
HWY_INLINE void CombineRows(const float* values, int64_t stride, int64_t count, double* results) {
  for (int64_t i = 0; i < count; i += kDoubleLanes) {
    Doubles result = hn::LoadU(kDoubleTag, results + i);
    if (HWY_LIKELY(i + kDoubleLanes <= count)) {
      _Pragma("GCC unroll 8") for (int row = 0; row < kRows; ++row) result =
          Rule()(result, LoadWide(values + row * stride + i, kDoubleLanes));
    } else {
      for (int row = 0; row < kRows; ++row)
        result = Rule()(result, LoadWide(values + row * stride + i, count - i));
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
  int64_t row = ForEachStep<kRows>(rows - rows % kRows, [&](int64_t first) HWY_ATTR {
    CombineRows<Rule, kRows>(values + first * stride, stride, count, results);
  });
  for (; row < rows; ++row) CombineRows<Rule, 1>(values + row * stride, stride, count, results);
}

template <typename Rule>
constexpr Reducer kReducer = {ReduceRow<Rule>, ReduceColumns<Rule>};

Range RangeWithZero(const float* values, int64_t count) {
  Floats low = hn::Zero(kFloatTag);
  Floats high = low;
  auto nans = hn::MaskFalse(kFloatTag);
  ForEachStep<kLanes>(count, [&](int64_t i) HWY_ATTR {
    const Floats next = LoadSome(kFloatTag, values + i, count - i);
    low = hn::Min(next, low);
    high = hn::Max(next, high);
    nans = hn::Or(nans, hn::IsNaN(next));
  });
  if (!hn::AllFalse(kFloatTag, nans)) return {std::nanf(""), std::nanf("")};
  return {hn::ReduceMin(kFloatTag, low), hn::ReduceMax(kFloatTag, high)};
}

// It may miss a NaN, but that still reaches the sum of the exponentials.
Floats Peak(const float* values, int64_t count) {
  Floats peak = Splat(-kInfinity);
  ForEachStep<kLanes>(count, [&](int64_t i) HWY_ATTR {
    peak = hn::Max(peak, LoadSome(kFloatTag, values + i, count - i, -kInfinity));
  });
  return Splat(hn::ReduceMax(kFloatTag, peak));
}

// Lanes past the end are given -inf.
template <typename Function>
HWY_INLINE void MapRow(const float* input, float* output, int64_t count, const Function& function) {
  ForEachStep<kLanes>(count, [&](int64_t i) HWY_ATTR {
    StoreSome(function(LoadSome(kFloatTag, input + i, count - i, -kInfinity)), kFloatTag,
              output + i, count - i);
  });
}

void Softmax(const float* input, float* output, int64_t count) {
  const Floats peak = Peak(input, count);
  MapRow(input, output, count,
         [=](Floats x) HWY_ATTR { return ExpWithoutOverflow(hn::Sub(x, peak)); });
  const Floats scale = Splat(static_cast<float>(1 / ReduceRow<Summing>(output, count)));
  MapRow(output, output, count, [=](Floats x) HWY_ATTR { return hn::Mul(x, scale); });
}

// The peak's own term stays out of the sum, where it would swallow the others.
void LogSoftmax(const float* input, float* output, int64_t count) {
  const Floats peak = Peak(input, count);
  double other_peaks = -1;
  MapRow(input, output, count, [&](Floats x) HWY_ATTR {
    const Floats shifted = hn::Sub(x, peak);
    const auto is_peak = hn::Eq(shifted, Splat(0));
    other_peaks += static_cast<int>(hn::CountTrue(kFloatTag, is_peak));
    return hn::IfThenZeroElse(is_peak, ExpWithoutOverflow(shifted));
  });
  const Floats log_sum =
      Splat(static_cast<float>(std::log1p(other_peaks + ReduceRow<Summing>(output, count))));
  MapRow(input, output, count,
         [=](Floats x) HWY_ATTR { return hn::Sub(hn::Sub(x, peak), log_sum); });
}

HWY_FLATTEN double SumOfSquaredDeviations(const float* values, int64_t count, Doubles mean) {
  return ReduceInPartials<Summing>(count, [=](Doubles partials, int64_t i, int64_t left) HWY_ATTR {
    Doubles deviation = hn::Sub(LoadWide(values + i, left), mean);
    if (left < kDoubleLanes)
      deviation = hn::IfThenElseZero(hn::FirstN(kDoubleTag, left), deviation);
    return hn::MulAdd(deviation, deviation, partials);
  });
}

Moments Normalize(const float* input, const float* scale, const float* bias, float epsilon,
                  float* output, int64_t count) {
  const auto length = static_cast<double>(count);
  Moments moments{ReduceRow<Summing>(input, count) / length};
  const Doubles mean = hn::Set(kDoubleTag, moments.mean);
  const double variance = SumOfSquaredDeviations(input, count, mean) / length;
  moments.inverse_deviation = 1 / std::sqrt(variance + epsilon);
  const Doubles factor = hn::Set(kDoubleTag, moments.inverse_deviation);
  ForEachStep<kDoubleLanes>(count, [&](int64_t i) HWY_ATTR {
    const int64_t left = count - i;
    const Doubles standard = hn::Mul(hn::Sub(LoadWide(input + i, left), mean), factor);
    auto value = hn::Mul(hn::DemoteTo(kNarrowTag, standard), LoadSome(kNarrowTag, scale + i, left));
    if (bias != nullptr) value = hn::Add(value, LoadSome(kNarrowTag, bias + i, left));
    StoreSome(value, kNarrowTag, output + i, left);
  });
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
