#include "core/kernels/simd/attention/attention_rows.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/attention/attention_exact.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/movement/strided_copy.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/attention/attention_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

constexpr float kHidden = -std::numeric_limits<float>::infinity();

// Adds one column of A times one row of a panel.
template <int kRows, int kVectors>
HWY_INLINE void AddStep(Tile<kRows, kVectors>& tile, const RowCursor<float, kRows>& a, int k,
                        const float* b) {
  Floats columns[kVectors];
  TENON_UNROLL
  for (int vector = 0; vector < kVectors; ++vector) columns[vector] = Load(b + vector * kLanes);
  tile.ForEach([&](Floats& sum, int row, int64_t j)
                   HWY_ATTR { AddProduct(Splat(a.Row(row)[k]), columns[j / kLanes], sum); });
}

template <int kRows, int kVectors>
HWY_INLINE void AddAll(Tile<kRows, kVectors>& tile, Strided<const float> a, const float* b,
                       int64_t depth) {
  const float* end = b + depth * kPanel;
  const float* last_four = b + (depth & ~3) * kPanel;
  // Keys lie along the depth and values across it. Knowing which saves moving a pointer or two.
  RowCursor<float, kRows> rows(a.data, a.row_stride);
  if (a.column_stride == 1) {
    for (; b != last_four; rows.Advance(4), Forget(b += 4 * kPanel)) {
      TENON_UNROLL
      for (int k = 0; k < 4; ++k) AddStep(tile, rows, k, b + k * kPanel);
    }
  } else if (a.row_stride == 1) {
    for (; b != last_four; Forget(b += 4 * kPanel)) {
      TENON_UNROLL
      for (int k = 0; k < 4; ++k, Forget(a.data += a.column_stride))
        AddStep(tile, {a.data, 1}, 0, b + k * kPanel);
    }
    rows = {a.data, 1};
  }
  for (; b != end; rows.Advance(a.column_stride), b += kPanel) AddStep(tile, rows, 0, b);
}

// c = c * keep + a x b, where b and c are panels. Without `keep`, c starts at zero.
template <int kRows, int kVectors>
HWY_NOINLINE HWY_FLATTEN void MultiplyTiles(Strided<const float> a, const float* b, int64_t depth,
                                            const float* keep, float* c, int64_t tiles) {
  for (; tiles > 0; --tiles, a.data += kRows * a.row_stride, c += kRows * kPanel) {
    Tile<kRows, kVectors> tile;
    tile.ForEach([](Floats& sum, int /*i*/, int64_t /*j*/) HWY_ATTR { sum = hn::Zero(kFloatTag); });
    AddAll(tile, a, b, depth);
    if (keep != nullptr) {
      tile.ForEach([&](Floats& sum, int i, int64_t j)
                       HWY_ATTR { AddProduct(Load(c + i * kPanel + j), Load(keep + j), sum); });
    }
    tile.ForEach([&](Floats& sum, int i, int64_t j) HWY_ATTR { Store(sum, c + i * kPanel + j); });
  }
}

template <int kVectors>
class Pass {
 public:
  explicit Pass(const AttentionPanel& panel)
      : panel_(panel),
        queries_(panel.scratch),
        sums_(queries_ + panel.key_size * kPanel),
        scores_(sums_ + panel.value_size * kPanel) {}

  void Run() {
    std::fill_n(queries_, (panel_.key_size + panel_.value_size) * kPanel, 0.0F);
    CopyMatrix({panel_.q.data, panel_.q.column_stride}, panel_.q.row_stride, {queries_, kPanel},
               panel_.key_size, panel_.queries);
    const Floats scale = Splat(panel_.scale);
    for (float* next = queries_; next != sums_; next += kLanes)
      Store(hn::Mul(Load(next), scale), next);
    std::fill_n(peaks_, kPanel, kHidden);
    std::fill_n(totals_, kPanel, 0.0F);
    const int64_t keys = std::min(panel_.keys, panel_.first_sees + panel_.queries - 1);
    // The blocks are nearly equal, and lie alike for every panel. Hidden keys add exact zeros, so a
    // query's sums do not depend on which others share its panel.
    const int64_t block =
        CeilDiv(panel_.keys, std::max<int64_t>(CeilDiv(panel_.keys, AttentionPanel::kKeyBlock), 1));
    for (int64_t first = std::max<int64_t>(panel_.first_key, 0), count = 0; first < keys;
         first += count) {
      if (Interrupted()) return;
      count = std::min(block - first % block, keys - first);
      Multiply({&panel_.k(first, 0), panel_.k.row_stride, panel_.k.column_stride}, count, queries_,
               panel_.key_size, nullptr, scores_);
      Adjust(first, count);
      Exponentiate(count);
      Multiply({&panel_.v(first, 0), panel_.v.column_stride, panel_.v.row_stride},
               panel_.value_size, scores_, count, keep_, sums_);
    }
    for (uint32_t doubtful = StoreResult(); doubtful != 0; doubtful &= doubtful - 1)
      AttendExactly(panel_, std::countr_zero(doubtful));
  }

 private:
  static void Multiply(Strided<const float> a, int64_t rows, const float* b, int64_t depth,
                       const float* keep, float* c) {
    ForEachTileHeight<kSumRegisters / 2>(rows, [&]<int kRows>(int64_t first,
                                                              int64_t tiles) HWY_ATTR {
      MultiplyTiles<kRows, kVectors>({a.data + first * a.row_stride, a.row_stride, a.column_stride},
                                     b, depth, keep, c + first * kPanel, tiles);
    });
  }

  // Replaces each vector of scores by `change(scores, key, first query)`.
  template <typename Change>
  HWY_INLINE void MapScores(int64_t count, const Change& change) {
    float* all = scores_;
    for (int64_t key = 0; key < count; ++key) {
      TENON_UNROLL
      for (int64_t lane = 0; lane < kVectors * kLanes; lane += kLanes) {
        float* scores = all + key * kPanel + lane;
        Store(change(Load(scores), key, lane), scores);
      }
    }
  }

  HWY_INLINE Floats Masked(Floats scores, Floats mask) const {
    const Floats sum = hn::Add(scores, mask);
    return panel_.hides_fully ? hn::IfThenElse(hn::Eq(mask, Splat(kHidden)), mask, sum) : sum;
  }

  void Adjust(int64_t first, int64_t count) {
    if (panel_.softcap > 0) {
      const Floats cap = Splat(panel_.softcap);
      MapScores(count, [&](Floats scores, int64_t /*key*/, int64_t /*lane*/) HWY_ATTR {
        return hn::Mul(cap, HyperbolicTangent(hn::Div(scores, cap)));
      });
    }
    if (const Strided<const float> added = panel_.added;
        added.data != nullptr && added.row_stride == 0) {
      for (int64_t key = 0; key < count; ++key) {
        const float mask = added(0, first + key);
        for (int64_t lane = 0; mask != 0 && lane < kVectors * kLanes; lane += kLanes) {
          Store(Masked(Load(scores_ + key * kPanel + lane), Splat(mask)),
                scores_ + key * kPanel + lane);
        }
      }
    } else if (added.data != nullptr) {
      float mask[AttentionPanel::kKeyBlock * kPanel];
      if (panel_.queries < kVectors * kLanes) std::fill_n(mask, count * kPanel, 0.0F);
      CopyMatrix({&added(0, first), added.column_stride}, added.row_stride, {mask, kPanel}, count,
                 panel_.queries);
      MapScores(count, [&](Floats scores, int64_t key, int64_t lane)
                           HWY_ATTR { return Masked(scores, Load(mask + key * kPanel + lane)); });
    }
    for (int64_t query = 0; panel_.visible.data != nullptr && query < panel_.queries; ++query) {
      for (int64_t key = 0; key < count; ++key) {
        if (panel_.visible(query, first + key) == 0) scores_[key * kPanel + query] = kHidden;
      }
    }
    for (int64_t key = std::max<int64_t>(panel_.first_sees - first, 0); key < count; ++key) {
      std::fill_n(scores_ + key * kPanel, std::min(first + key - panel_.first_sees + 1, kPanel),
                  kHidden);
    }
    for (int64_t key = 0; key < count && first + key - panel_.first_key + 1 < kPanel; ++key) {
      const int64_t seeing = first + key - panel_.first_key + 1;
      std::fill_n(scores_ + key * kPanel + seeing, kPanel - seeing, kHidden);
    }
  }

  // Smaller weights would make denormal products, which are slow.
  static HWY_INLINE Floats ExpOfNegative(Floats x) {
    return hn::IfThenZeroElse(hn::Lt(x, Splat(-82)), QuickExp(x));
  }

  // Turns scores into weights under the new peak, and says how much the earlier sums shrink.
  void Exponentiate(int64_t count) {
    Tile<1, kVectors> peak;
    Tile<1, kVectors> total;
    peak.ForEach([&](Floats& value, int /*i*/, int64_t j) HWY_ATTR { value = Load(peaks_ + j); });
    for (int64_t key = 0; key < count; ++key) {
      peak.ForEach([&](Floats& value, int /*i*/, int64_t j)
                       HWY_ATTR { value = hn::Max(Load(scores_ + key * kPanel + j), value); });
    }
    peak.ForEach([&](Floats& value, int /*i*/, int64_t j) HWY_ATTR {
      const Floats before = Load(peaks_ + j);
      Store(value, peaks_ + j);
      value = hn::IfThenZeroElse(hn::Eq(value, Splat(kHidden)), value);
      Store(ExpOfNegative(hn::Sub(before, value)), keep_ + j);
      total.sums[0][j / kLanes] = hn::Zero(kFloatTag);
    });
    MapScores(count, [&](Floats scores, int64_t /*key*/, int64_t lane) HWY_ATTR {
      const Floats weights = ExpOfNegative(hn::Sub(scores, peak.sums[0][lane / kLanes]));
      total.sums[0][lane / kLanes] = hn::Add(total.sums[0][lane / kLanes], weights);
      return weights;
    });
    total.ForEach([&](Floats& value, int /*i*/, int64_t j) HWY_ATTR {
      Store(hn::MulAdd(Load(totals_ + j), Load(keep_ + j), value), totals_ + j);
    });
  }

  // Returns a bit for each query whose weights are sound, but whose result is not finite.
  uint32_t StoreResult() {
    uint32_t doubtful = 0;
    for (int64_t lane = 0; lane < panel_.queries; lane += kLanes) {
      const Floats total = Load(totals_ + lane);
      const Floats zero = hn::Zero(kFloatTag);
      auto hidden = panel_.hides_fully ? hn::Eq(total, zero) : hn::Not(hn::Gt(total, zero));
      if (!panel_.zero_if_hidden && panel_.keys != 0) hidden = hn::MaskFalse(kFloatTag);
      const Floats factor = hn::Div(Splat(1), total);
      Floats nans = zero;
      for (float* next = sums_ + lane; next < scores_; next += kPanel) {
        const Floats value = hn::IfThenZeroElse(hidden, hn::Mul(Load(next), factor));
        nans = hn::Or(nans, hn::Sub(value, value));
        Store(value, next);
      }
      const auto sound = hn::And(hn::Gt(total, zero), hn::FirstN(kFloatTag, panel_.queries - lane));
      uint8_t bits[8] = {};
      hn::StoreMaskBits(kFloatTag, hn::And(sound, hn::IsNaN(nans)), bits);
      doubtful |= (bits[0] | uint32_t{bits[1]} << 8) << lane;
    }
    const Strided<float>& result = panel_.result;
    if (result.column_stride == 1) {
      CopyMatrix({sums_, 1}, kPanel, {result.data, result.row_stride}, panel_.queries,
                 panel_.value_size);
      return doubtful;
    }
    for (int64_t query = 0; query < panel_.queries; ++query) {
      for (int64_t i = 0; i < panel_.value_size; ++i) result(query, i) = sums_[i * kPanel + query];
    }
    return doubtful;
  }

  const AttentionPanel panel_;
  // Panels, with a row for each element or key.
  float* queries_;
  float* sums_;
  float* scores_;
  float peaks_[kPanel];
  float totals_[kPanel];
  float keep_[kPanel];
};

}  // namespace

int64_t PanelWidth() { return kPanel; }

void AttendPanel(const AttentionPanel& panel) {
  panel.queries > kLanes ? Pass<2>(panel).Run() : Pass<1>(panel).Run();
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(PanelWidth);
HWY_EXPORT(AttendPanel);

int64_t AttentionPanelWidth() { return TENON_DISPATCH(PanelWidth)(); }

void Attend(const AttentionPanel& panel) { TENON_DISPATCH(AttendPanel)(panel); }

}  // namespace tenon::simd
#endif
