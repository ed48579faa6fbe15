#include "core/kernels/simd/attention_rows.h"

#include <algorithm>
#include <limits>

#include "core/kernels/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/attention_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

constexpr float kHidden = -std::numeric_limits<float>::infinity();

// c = c * keep + a x b, where b and c are panels. Without `keep`, c starts at zero.
template <int kRows, int kVectors>
HWY_NOINLINE void MultiplyTiles(Strided<const float> a, const float* b, int64_t depth,
                                const float* keep, float* c, int64_t tiles) {
  for (; tiles > 0; --tiles, a.data += kRows * a.row_stride, c += kRows * kPanel) {
    Tile<kRows, kVectors> tile;
    tile.ForEach([&](Floats& sum, int i, int64_t j) HWY_ATTR {
      sum =
          keep == nullptr ? hn::Zero(kFloatTag) : hn::Mul(Load(c + i * kPanel + j), Load(keep + j));
    });
    RowCursor<float> rows(a.data, a.row_stride);
    _Pragma("GCC unroll 4") for (int64_t k = 0; k < depth; ++k, rows.Advance(a.column_stride))
        tile.Add(rows, 0, b + k * kPanel);
    tile.ForEach([&](Floats& sum, int i, int64_t j) HWY_ATTR { Store(sum, c + i * kPanel + j); });
  }
}

template <int kVectors>
class Pass {
 public:
  // A careful pass keeps NaN in hidden values out of the result, and is slow.
  Pass(const AttentionPanel& panel, bool careful)
      : panel_(panel),
        careful_(careful),
        queries_(panel.scratch),
        sums_(queries_ + panel.key_size * kPanel),
        scores_(sums_ + panel.value_size * kPanel) {}

  // Returns whether every result is a number.
  bool Run() {
    std::fill_n(queries_, (panel_.key_size + panel_.value_size) * kPanel, 0.0F);
    for (int64_t query = 0; query < panel_.queries; ++query) {
      for (int64_t i = 0; i < panel_.key_size; ++i)
        queries_[i * kPanel + query] = panel_.q(query, i) * panel_.scale;
    }
    std::fill_n(peaks_, kPanel, kHidden);
    std::fill_n(totals_, kPanel, 0.0F);
    const int64_t keys = std::min(panel_.keys, panel_.first_sees + panel_.queries - 1);
    for (int64_t first = 0, count = 0; first < keys; first += count) {
      // The last two blocks share what is left, so that neither is tiny.
      const int64_t left = keys - first;
      count = left <= AttentionPanel::kKeyBlock
                  ? left
                  : std::min(AttentionPanel::kKeyBlock, (left + 1) / 2);
      Multiply({&panel_.k(first, 0), panel_.k.row_stride, panel_.k.column_stride}, count, queries_,
               panel_.key_size, nullptr, scores_);
      Adjust(first, count);
      Exponentiate(count);
      Blend(first, count);
    }
    return StoreResult();
  }

 private:
  static void Multiply(Strided<const float> a, int64_t rows, const float* b, int64_t depth,
                       const float* keep, float* c) {
    ForEachTileHeight(rows, [&]<int kRows>(int64_t first, int64_t tiles) HWY_ATTR {
      MultiplyTiles<kRows, kVectors>({a.data + first * a.row_stride, a.row_stride, a.column_stride},
                                     b, depth, keep, c + first * kPanel, tiles);
    });
  }

  // Replaces each vector of scores by `change(scores, key, first query)`.
  template <typename Change>
  HWY_INLINE void MapScores(int64_t count, const Change& change) {
    for (int64_t key = 0; key < count; ++key) {
      TENON_UNROLL
      for (int64_t lane = 0; lane < kVectors * kLanes; lane += kLanes) {
        float* scores = scores_ + key * kPanel + lane;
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
      MapScores(count, [&](Floats scores, int64_t key, int64_t /*lane*/)
                           HWY_ATTR { return Masked(scores, Splat(added(0, first + key))); });
    } else if (added.data != nullptr) {
      float mask[AttentionPanel::kKeyBlock * kPanel];
      if (panel_.queries < kVectors * kLanes) std::fill_n(mask, count * kPanel, 0.0F);
      for (int64_t query = 0; query < panel_.queries; ++query) {
        for (int64_t key = 0; key < count; ++key)
          mask[key * kPanel + query] = added(query, first + key);
      }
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
  }

  static HWY_INLINE Floats ExpOfNegative(Floats x) {
    return hn::IfThenZeroElse(hn::Lt(x, Splat(-80)), QuickExp(x));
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

  void Blend(int64_t first, int64_t count) {
    const Strided<const float> values = {&panel_.v(first, 0), panel_.v.column_stride,
                                         panel_.v.row_stride};
    if (!careful_) return Multiply(values, panel_.value_size, scores_, count, keep_, sums_);
    for (int64_t i = 0; i < panel_.value_size; ++i) {
      for (int64_t lane = 0; lane < kVectors * kLanes; lane += kLanes) {
        Floats sum = hn::Mul(Load(sums_ + i * kPanel + lane), Load(keep_ + lane));
        for (int64_t key = 0; key < count; ++key) {
          const Floats weights = Load(scores_ + key * kPanel + lane);
          sum = hn::IfThenElse(hn::Eq(weights, Splat(0)), sum,
                               hn::MulAdd(Splat(values(i, key)), weights, sum));
        }
        Store(sum, sums_ + i * kPanel + lane);
      }
    }
  }

  bool StoreResult() {
    bool numbers = true;
    for (int64_t query = 0; query < panel_.queries; ++query) {
      const float total = totals_[query];
      const bool zeros = panel_.keys == 0 || (panel_.zero_if_hidden &&
                                              (panel_.hides_fully ? total == 0 : !(total > 0)));
      const float factor = 1 / total;
      for (int64_t i = 0; i < panel_.value_size; ++i) {
        const float value = panel_.result(query, i) =
            zeros ? 0 : sums_[i * kPanel + query] * factor;
        numbers &= !std::isnan(value);
      }
    }
    return numbers;
  }

  const AttentionPanel panel_;
  bool careful_;
  // Panels, with a row for each element or key.
  float* queries_;
  float* sums_;
  float* scores_;
  float peaks_[kPanel];
  float totals_[kPanel];
  float keep_[kPanel];
};

}  // namespace

void AttendPanel(const AttentionPanel& panel) {
  for (const bool careful : {false, true}) {
    const bool numbers =
        panel.queries > kLanes ? Pass<2>(panel, careful).Run() : Pass<1>(panel, careful).Run();
    if (numbers || !panel.hides_fully) return;
  }
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(AttendPanel);

void Attend(const AttentionPanel& panel) { TENON_DISPATCH(AttendPanel)(panel); }

}  // namespace tenon::simd
#endif
