#include "core/kernels/simd/reduce/reduce_rows.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/reduce/reduce_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/fold-inl.h"
#include "core/kernels/simd/common/lanes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// A rule has the type of its totals, the value that they start from and that changes none, the
// rule that merges them, and `Take`, which gives a total with one more value in it.
template <typename T>
struct Summing : Plus {
  using Total = WideOf<T>;
  using Merging = Summing<Total>;
  using Vector = VectorOf<Total>;
  static constexpr T kStart = 0;
  static HWY_INLINE Vector Take(Vector sum, Vector x) { return hn::Add(sum, x); }
};

template <typename T>
struct SummingMagnitudes : Summing<T> {
  using Vector = VectorOf<WideOf<T>>;
  static HWY_INLINE Vector Take(Vector sum, Vector x) { return hn::Add(sum, hn::Abs(x)); }
};

template <typename T>
struct SummingSquares : Summing<T> {
  using Vector = VectorOf<WideOf<T>>;
  static HWY_INLINE Vector Take(Vector sum, Vector x) { return hn::MulAdd(x, x, sum); }
};

template <typename T>
struct Multiplying {
  using Total = WideOf<T>;
  using Merging = Multiplying<Total>;
  static constexpr T kStart = 1;
  template <typename Vector>
  static HWY_INLINE Vector Take(Vector product, Vector x) {
    return hn::Mul(product, x);
  }
  template <typename Vector>
  HWY_INLINE Vector operator()(Vector a, Vector b) const {
    return Take(a, b);
  }
};

template <typename T, bool kLargest, bool kNanWins = std::is_floating_point_v<T>>
struct Choosing {
  using Total = T;
  using Merging = Choosing;
  using Limits = std::numeric_limits<T>;
  static constexpr T kStart = Limits::has_infinity
                                  ? (kLargest ? -Limits::infinity() : Limits::infinity())
                                  : (kLargest ? Limits::min() : Limits::max());
  template <typename Vector>
  static HWY_INLINE Vector Take(Vector best, Vector x) {
    if constexpr (kNanWins) {
      return kLargest ? Larger(best, x) : Smaller(best, x);
    } else {
      return kLargest ? hn::Max(best, x) : hn::Min(best, x);
    }
  }
  template <typename Vector>
  HWY_INLINE Vector operator()(Vector a, Vector b) const {
    return Take(a, b);
  }
};

// These two keep a second total, through `TakeSecond`.
template <typename T>
struct SummingDeviations : Summing<T> {
  using Vector = VectorOf<double>;
  static constexpr bool kCentred = true;  // The given centre is first taken off each value.
  static HWY_INLINE Vector TakeSecond(Vector sum, Vector x) { return hn::MulAdd(x, x, sum); }
};

template <typename T>
struct SummingBesideOnes : Summing<T> {
  using Vector = VectorOf<double>;
  static HWY_INLINE auto IsOne(Vector x) { return hn::Eq(x, hn::Set(kTagOf<double>, 1)); }
  static HWY_INLINE Vector Take(Vector sum, Vector x) {
    return hn::Add(sum, hn::IfThenZeroElse(IsOne(x), x));
  }
  static HWY_INLINE Vector TakeSecond(Vector count, Vector x) {
    return hn::Add(count, hn::IfThenElseZero(IsOne(x), x));
  }
};

template <typename Rule>
constexpr bool kHasSecond = requires { Rule::TakeSecond; };
template <typename Rule>
constexpr bool kIsCentred = requires { Rule::kCentred; };

template <typename Rule, typename Vector>
HWY_INLINE void TakeInto(Vector& first, Vector& second, Vector x, Vector centre) {
  if constexpr (kIsCentred<Rule>) x = hn::Sub(x, centre);
  first = Rule::Take(first, x);
  if constexpr (kHasSecond<Rule>) second = Rule::TakeSecond(second, x);
}

template <typename Rule, typename Vector, size_t kCount, typename Total>
HWY_INLINE void MergePartials(Vector (&partials)[kCount], Total& total) {
  const auto folded = FoldVectors<1>(partials, Rule());
  total = hn::GetLane(Rule()(hn::Set(hn::DFromV<decltype(folded)>(), total), folded));
}

// A row has 128 bytes of partial totals on every CPU, and its elements go to each in turn.
template <typename Rule, typename T, typename Total = typename Rule::Total>
HWY_INLINE void FoldAlong(const FiberTile tile, const Total* centres, Total* totals) {
  constexpr int64_t kPartials = 128 / sizeof(Total);
  constexpr int64_t kStep = kLanesOf<Total>;
  constexpr int kVectors = kPartials / kStep;
  for (int64_t row = 0; row < tile.rows; ++row) {
    const T* values = tile.Row<T>(row);
    const T neutral = kIsCentred<Rule> ? static_cast<T>(centres[row]) : Rule::kStart;
    const auto centre = hn::Set(kTagOf<Total>, neutral);
    VectorOf<Total> first[kVectors];
    VectorOf<Total> second[kVectors];
    TENON_UNROLL
    for (int j = 0; j < kVectors; ++j) first[j] = second[j] = hn::Set(kTagOf<Total>, Rule::kStart);
    int64_t left = tile.columns;
    for (; left >= kPartials; left -= kPartials, values += kPartials) {
      TENON_UNROLL
      for (int j = 0; j < kVectors; ++j)
        TakeInto<Rule>(first[j], second[j], LoadSome<Total>(values + j * kStep, kStep), centre);
    }
    TENON_UNROLL
    for (int j = 0; j < kVectors; ++j) {
      if (j * kStep >= left) break;
      TakeInto<Rule>(first[j], second[j],
                     LoadSome<Total>(values + j * kStep, left - j * kStep, neutral), centre);
    }
    MergePartials<Rule>(first, totals[row]);
    if constexpr (kHasSecond<Rule>) MergePartials<Rule>(second, totals[PitchOf(tile.rows) + row]);
  }
}

// Several rows for each load and store of a total.
template <typename Rule, typename T, int kRows, typename Total = typename Rule::Total>
HWY_INLINE void FoldAcross(const T* values, int64_t stride, int64_t columns, const Total* centres,
                           Total* totals) {
  Total* const seconds = totals + PitchOf(columns);
  ForEachVector<Total>(columns, [=](int64_t i, int64_t left) HWY_ATTR {
    auto first = hn::LoadU(kTagOf<Total>, totals + i);
    auto second = kHasSecond<Rule> ? hn::LoadU(kTagOf<Total>, seconds + i) : first;
    const auto centre = kIsCentred<Rule> ? LoadSome<Total>(centres + i, left) : first;
    TENON_UNROLL
    for (int row = 0; row < kRows; ++row)
      TakeInto<Rule>(first, second, LoadSome<Total>(values + row * stride + i, left), centre);
    hn::StoreU(first, kTagOf<Total>, totals + i);
    if constexpr (kHasSecond<Rule>) hn::StoreU(second, kTagOf<Total>, seconds + i);
  });
}

template <typename Rule, typename T>
HWY_FLATTEN void Fold(const FiberTile& given_tile, const void* given, void* given_totals) {
  constexpr int kRows = 4;
  const FiberTile tile = given_tile;
  const auto* centres = static_cast<const typename Rule::Total*>(given);
  auto* totals = static_cast<typename Rule::Total*>(given_totals);
  if (tile.along) return FoldAlong<Rule, T>(tile, centres, totals);
  int64_t row = 0;
  for (; row + kRows <= tile.rows; row += kRows)
    FoldAcross<Rule, T, kRows>(tile.Row<T>(row), tile.stride, tile.columns, centres, totals);
  for (; row < tile.rows; ++row)
    FoldAcross<Rule, T, 1>(tile.Row<T>(row), tile.stride, tile.columns, centres, totals);
}

template <typename Rule, typename Total = typename Rule::Total>
void Start(void* totals, int64_t count) {
  for (int64_t i = 0; i < count; i += kLanesOf<Total>)
    hn::StoreU(hn::Set(kTagOf<Total>, Rule::kStart), kTagOf<Total>,
               static_cast<Total*>(totals) + i);
}

template <typename Rule, typename T>
constexpr Folder kFolder = {Start<typename Rule::Merging>, Fold<Rule, T>,
                            Fold<typename Rule::Merging, typename Rule::Total>,
                            kHasSecond<Rule> ? 2 : 1};

template <typename T>
constexpr Folders FoldersOf() {
  Folders folders = {kFolder<Choosing<T, false>, T>, kFolder<Choosing<T, true>, T>,
                     kFolder<Summing<T>, T>};
  if constexpr (!std::is_same_v<T, int32_t>) {
    folders.magnitudes = kFolder<SummingMagnitudes<T>, T>;
    folders.squares = kFolder<SummingSquares<T>, T>;
    folders.product = kFolder<Multiplying<T>, T>;
  }
  if constexpr (std::is_floating_point_v<T>) {
    folders.peak = kFolder<Choosing<T, true, std::is_same_v<T, double>>, T>;
    folders.deviations = kFolder<SummingDeviations<T>, T>;
    folders.beside_ones = kFolder<SummingBesideOnes<T>, T>;
  }
  return folders;
}

const ReduceRows* FindReduceRows() {
  static constexpr ReduceRows kRows = {FoldersOf<float>(), FoldersOf<double>(),
                                       FoldersOf<int32_t>(), FoldersOf<int64_t>()};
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
