#include "core/kernels/simd/attention/attention_rows.h"

#include <algorithm>
#include <bit>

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
#include "core/kernels/simd/attention/softmax-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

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
  // Keys lie along the depth and values across it. A loop for each has fewer pointers to advance.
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

// c = a x b, where b and c are panels. With `merges`, one for each vector, it is merged into c.
template <int kRows, int kVectors>
HWY_NOINLINE HWY_FLATTEN void MultiplyTiles(Strided<const float> a, const float* b, int64_t depth,
                                            const Merge* merges, float* c, int64_t tiles) {
  for (; tiles > 0; --tiles, a.data += kRows * a.row_stride, c += kRows * kPanel) {
    Tile<kRows, kVectors> tile;
    tile.ForEach([](Floats& sum, int /*i*/, int64_t /*j*/) HWY_ATTR { sum = hn::Zero(kFloatTag); });
    AddAll(tile, a, b, depth);
    if (merges != nullptr) {
      tile.ForEach([&](Floats& sum, int i, int64_t j)
                       HWY_ATTR { sum = merges[j / kLanes].Of(Load(c + i * kPanel + j), sum); });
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
    for (int64_t query = 0; query < kPanel; ++query)
      peaks_[query] = panel_.SinkOf(std::min(query, panel_.queries - 1));
    for (int64_t j = 0; j < kPanel; j += kLanes)
      Store(Weight(Load(peaks_ + j), Offset(Load(peaks_ + j))), totals_ + j);
    constexpr int64_t kBlock = AttentionPanel::kKeyBlock;
    const int64_t keys = panel_.EndOf(panel_.queries - 1);
    for (int64_t first = panel_.BeginOf(0), count = 0; first < keys; first += count) {
      if (Interrupted()) return;
      count = std::min(kBlock - first % kBlock, keys - first);
      Multiply({&panel_.k(first, 0), panel_.k.row_stride, panel_.k.column_stride}, count, queries_,
               panel_.key_size, nullptr, scores_);
      Adjust(first, count);
      Exponentiate(count);
      Multiply({&panel_.v(first, 0), panel_.v.column_stride, panel_.v.row_stride},
               panel_.value_size, scores_, count, merges_, sums_);
    }
    for (uint32_t doubtful = StoreResult(); doubtful != 0; doubtful &= doubtful - 1)
      AttendExactly(panel_, std::countr_zero(doubtful));
  }

 private:
  static void Multiply(Strided<const float> a, int64_t rows, const float* b, int64_t depth,
                       const Merge* merges, float* c) {
    ForEachTileHeight<kSumRegisters / 2>(rows, [&]<int kRows>(int64_t first,
                                                              int64_t tiles) HWY_ATTR {
      MultiplyTiles<kRows, kVectors>({a.data + first * a.row_stride, a.row_stride, a.column_stride},
                                     b, depth, merges, c + first * kPanel, tiles);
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

  void Adjust(int64_t first, int64_t count) {
    if (panel_.softcap > 0) {
      const Floats cap = Splat(panel_.softcap);
      MapScores(count, [&](Floats scores, int64_t /*key*/, int64_t /*lane*/)
                           HWY_ATTR { return Capped(scores, cap); });
    }
    if (const Strided<const float> added = panel_.added;
        added.data != nullptr && added.row_stride == 0) {
      for (int64_t key = 0; key < count; ++key) {
        const float mask = added(0, first + key);
        for (int64_t lane = 0; mask != 0 && lane < kVectors * kLanes; lane += kLanes) {
          Store(Masked(Load(scores_ + key * kPanel + lane), Splat(mask), panel_.hides_fully),
                scores_ + key * kPanel + lane);
        }
      }
    } else if (added.data != nullptr) {
      float mask[AttentionPanel::kKeyBlock * kPanel];
      if (panel_.queries < kVectors * kLanes) std::fill_n(mask, count * kPanel, 0.0F);
      CopyMatrix({&added(0, first), added.column_stride}, added.row_stride, {mask, kPanel}, count,
                 panel_.queries);
      MapScores(count, [&](Floats scores, int64_t key, int64_t lane) HWY_ATTR {
        return Masked(scores, Load(mask + key * kPanel + lane), panel_.hides_fully);
      });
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

  // Turns a block's scores into weights under its own peak, and says how to merge its sums.
  void Exponentiate(int64_t count) {
    Tile<1, kVectors> peak;
    Tile<1, kVectors> total;
    peak.ForEach([&](Floats& value, int /*i*/, int64_t /*j*/) HWY_ATTR { value = Splat(kHidden); });
    for (int64_t key = 0; key < count; ++key) {
      peak.ForEach([&](Floats& value, int /*i*/, int64_t j)
                       HWY_ATTR { value = hn::Max(Load(scores_ + key * kPanel + j), value); });
    }
    peak.ForEach([&](Floats& value, int /*i*/, int64_t j) HWY_ATTR {
      Floats overall = Load(peaks_ + j);
      merges_[j / kLanes] = RaisePeak(overall, value);
      Store(overall, peaks_ + j);
      value = Offset(value);
      total.sums[0][j / kLanes] = hn::Zero(kFloatTag);
    });
    MapScores(count, [&](Floats scores, int64_t /*key*/, int64_t lane) HWY_ATTR {
      const Floats weights = Weight(scores, peak.sums[0][lane / kLanes]);
      total.sums[0][lane / kLanes] = hn::Add(total.sums[0][lane / kLanes], weights);
      return weights;
    });
    total.ForEach([&](Floats& value, int /*i*/, int64_t j) HWY_ATTR {
      Store(merges_[j / kLanes].Of(Load(totals_ + j), value), totals_ + j);
    });
  }

  // Returns a bit for each query whose weights are sound, but whose result is not finite.
  uint32_t StoreResult() {
    uint32_t doubtful = 0;
    for (int64_t lane = 0; lane < panel_.queries; lane += kLanes) {
      const Floats total = Load(totals_ + lane);
      const Floats zero = hn::Zero(kFloatTag);
      const auto hidden = SeesNothing(panel_, total);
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
  Merge merges_[kVectors];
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
