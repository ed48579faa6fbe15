#include "core/kernels/simd/reduce/order_rows.h"

#include <algorithm>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/reduce/order_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/exponential-inl.h"
#include "core/kernels/simd/common/lanes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

template <typename Vector>
HWY_INLINE auto Matches(Vector x, Vector wanted) {
  if constexpr (std::is_floating_point_v<hn::TFromV<Vector>>) {
    return hn::Or(hn::Eq(x, wanted), hn::IsNaN(x));
  } else {
    return hn::Eq(x, wanted);
  }
}

template <typename T, bool kLast>
HWY_INLINE void FindAlong(const FiberTile tile, const T* wanted, int64_t* found) {
  constexpr int64_t kStep = kLanesOf<T>;
  const int64_t vectors = (tile.columns + kStep - 1) / kStep;
  for (int64_t row = 0; row < tile.rows; ++row) {
    if (!kLast && found[row] < tile.position) continue;
    const T* values = tile.Row<T>(row);
    const auto target = hn::Set(kTagOf<T>, wanted[row]);
    for (int64_t turn = 0; turn < vectors; ++turn) {
      const int64_t i = (kLast ? vectors - 1 - turn : turn) * kStep;
      const int64_t left = tile.columns - i;
      auto matches = Matches(LoadSome<T>(values + i, left), target);
      if (HWY_LIKELY(hn::AllFalse(kTagOf<T>, matches))) continue;
      matches = hn::And(matches, hn::FirstN(kTagOf<T>, std::min(left, kStep)));
      if (hn::AllFalse(kTagOf<T>, matches)) continue;
      found[row] = tile.position + i +
                   (kLast ? hn::FindKnownLastTrue(kTagOf<T>, matches)
                          : hn::FindKnownFirstTrue(kTagOf<T>, matches));
      break;
    }
  }
}

template <typename T, bool kLast>
HWY_INLINE void FindAcross(const FiberTile tile, const T* wanted, int64_t* found) {
  using Row = hwy::MakeSigned<T>;
  constexpr int64_t kWideStep = kLanesOf<int64_t>;
  ForEachVector<T>(tile.columns, [=](int64_t i, int64_t left) HWY_ATTR {
    const auto target = LoadSome<T>(wanted + i, left);
    auto rows = hn::Set(kTagOf<Row>, -1);
    for (int64_t turn = 0; turn < tile.rows; ++turn) {
      const int64_t row = kLast ? turn : tile.rows - 1 - turn;
      const auto matches = Matches(LoadSome<T>(tile.Row<T>(row) + i, left), target);
      rows = hn::IfThenElse(hn::RebindMask(kTagOf<Row>, matches),
                            hn::Set(kTagOf<Row>, static_cast<Row>(row)), rows);
    }
    Row lanes[kLanesOf<T>];
    hn::StoreU(rows, kTagOf<Row>, lanes);
    for (int64_t lane = 0; lane < left; lane += kWideStep) {
      const auto row = LoadSome<int64_t>(lanes + lane, kWideStep);
      const auto before = hn::LoadU(kTagOf<int64_t>, found + i + lane);
      const auto here = hn::Add(row, hn::Set(kTagOf<int64_t>, tile.position));
      hn::StoreU(hn::IfNegativeThenElse(row, before, kLast ? here : hn::Min(here, before)),
                 kTagOf<int64_t>, found + i + lane);
    }
  });
}

template <typename T, bool kLast>
HWY_FLATTEN void Find(const FiberTile& tile, const void* wanted, void* found) {
  if (tile.along) {
    FindAlong<T, kLast>(tile, static_cast<const T*>(wanted), static_cast<int64_t*>(found));
  } else {
    FindAcross<T, kLast>(tile, static_cast<const T*>(wanted), static_cast<int64_t*>(found));
  }
}

template <bool kProduct, typename T, typename Total>
HWY_INLINE void ScanFiber(const T* x, int64_t x_step, T* y, int64_t y_step, int64_t count,
                          bool exclusive, Total& total) {
  Total running = total;
  if (exclusive) {
    y[0] = static_cast<T>(running);
    y += y_step;
  }
#pragma GCC unroll 4
  for (int64_t i = 0; i + 1 < count; ++i) {
    running = kProduct ? running * x[i * x_step] : running + x[i * x_step];
    y[i * y_step] = static_cast<T>(running);
  }
  const T last = x[(count - 1) * x_step];
  total = kProduct ? running * last : running + last;
  if (!exclusive) y[(count - 1) * y_step] = static_cast<T>(total);
}

template <typename T, bool kProduct, int kRows, typename Total>
HWY_INLINE void ScanRows(const FiberTile& x, int64_t top, bool exclusive, Total* totals,
                         const FiberTile& y) {
  const T* from = x.Row<T>(top);
  T* to = y.Row<T>(top);
  const int64_t x_stride = x.stride;
  const int64_t y_stride = y.stride;
  ForEachVector<Total>(x.columns, [=](int64_t i, int64_t left) HWY_ATTR {
    // All loads come first, as a load waits for a store whose address has the same low bits.
    VectorOf<Total> sums[kRows + 1];
    sums[0] = hn::LoadU(kTagOf<Total>, totals + i);
#pragma GCC unroll 4
    for (int row = 0; row < kRows; ++row) {
      const auto value = LoadSome<Total>(from + row * x_stride + i, left);
      sums[row + 1] = kProduct ? hn::Mul(sums[row], value) : hn::Add(sums[row], value);
    }
    hn::StoreU(sums[kRows], kTagOf<Total>, totals + i);
#pragma GCC unroll 4
    for (int row = 0; row < kRows; ++row)
      StoreSome(exclusive ? sums[row] : sums[row + 1], to + row * y_stride + i, left);
  });
}

// T is unsigned for integers, so that they wrap.
template <typename T, bool kProduct>
HWY_FLATTEN void Scan(const FiberTile& given_x, bool exclusive, void* given_totals,
                      const FiberTile& given_y) {
  using Total = std::conditional_t<std::is_floating_point_v<T>, double, T>;
  const FiberTile x = given_x;
  const FiberTile y = given_y;
  auto* totals = static_cast<Total*>(given_totals);
  if (x.along || x.columns == 1) {
    for (int64_t fiber = 0; fiber < x.fibers(); ++fiber) {
      ScanFiber<kProduct>(x.Row<T>(fiber), x.along ? 1 : x.stride, y.Row<T>(fiber),
                          x.along ? 1 : y.stride, x.positions(), exclusive, totals[fiber]);
    }
    return;
  }
  // A total stays in its register for a few rows.
  constexpr int64_t kRows = 4;
  int64_t top = 0;
  for (; top + kRows <= x.rows; top += kRows)
    ScanRows<T, kProduct, kRows>(x, top, exclusive, totals, y);
  for (; top < x.rows; ++top) ScanRows<T, kProduct, 1>(x, top, exclusive, totals, y);
}

// Its vectors run across the fibers.
template <typename T>
HWY_FLATTEN void ScanLogSums(const FiberTile& x, bool exclusive, void* given_totals,
                             const FiberTile& y) {
  if constexpr (std::is_floating_point_v<T>) {
    auto* totals = static_cast<double*>(given_totals);
    for (int64_t row = 0; row < x.rows; ++row) {
      ForEachVector<double>(x.columns, [&](int64_t i, int64_t left) HWY_ATTR {
        const auto before = hn::LoadU(kTagOf<double>, totals + i);
        const auto value = LoadSome<double>(x.Row<T>(row) + i, left);
        // Two equal infinities have no difference.
        const auto gap = hn::IfThenZeroElse(hn::Eq(before, value), hn::Abs(hn::Sub(before, value)));
        const auto after = hn::Add(Larger(before, value), Softplus(hn::Neg(gap)));
        hn::StoreU(after, kTagOf<double>, totals + i);
        StoreSome(exclusive ? before : after, y.Row<T>(row) + i, left);
      });
    }
  }
}

template <typename T, typename Wrapping = T>
constexpr OrderRows kOrderRows = {Find<T, false>, Find<T, true>, Scan<Wrapping, false>,
                                  Scan<Wrapping, true>, ScanLogSums<T>};

const OrderRows* FindOrderRows(DType lanes) {
  if (lanes == DType::kF32) return &kOrderRows<float>;
  if (lanes == DType::kF64) return &kOrderRows<double>;
  return lanes == DType::kI32 ? &kOrderRows<int32_t, uint32_t> : &kOrderRows<int64_t, uint64_t>;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindOrderRows);

const OrderRows& BestOrderRows(DType lanes) { return *TENON_DISPATCH(FindOrderRows)(lanes); }

}  // namespace tenon::simd
#endif
