#include "core/kernels/simd/attention/attention_rows.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/base/interrupt.h"
#include "core/kernels/simd/attention/attention_exact.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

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

template <int kRows, int kVectors>
HWY_INLINE void AddAll(Tile<kRows, kVectors>& tile, Strided<const float> a, const float* b,
                       int64_t depth) {
  const float* end = b + depth * kPanel;
  const float* last_four = b + (depth & ~3) * kPanel;
  // Keys lie along the depth and values across it. Knowing which saves moving a pointer or two.
  RowCursor<float> rows(a.data, a.row_stride);
  if (a.column_stride == 1) {
    for (; b != last_four; rows.Advance(4), Forget(b += 4 * kPanel)) {
      TENON_UNROLL
      for (int k = 0; k < 4; ++k) tile.Add(rows, k, b + k * kPanel);
    }
  } else if (a.row_stride == 1) {
    for (; b != last_four; Forget(b += 4 * kPanel)) {
      TENON_UNROLL
      for (int k = 0; k < 4; ++k, Forget(a.data += a.column_stride))
        tile.Add({a.data, 1}, 0, b + k * kPanel);
    }
    rows = {a.data, 1};
  }
  for (; b != end; rows.Advance(a.column_stride), b += kPanel) tile.Add(rows, 0, b);
}

// c = c * keep + a x b, where b and c are panels. Without `keep`, c starts at zero.
template <int kRows, int kVectors>
HWY_NOINLINE void MultiplyTiles(Strided<const float> a, const float* b, int64_t depth,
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

void CopySpaced(const float* from, int64_t from_stride, float* to, int64_t to_stride,
                int64_t count) {
  _Pragma("GCC unroll 8") for (int64_t i = 0; i < count; ++i) to[i * to_stride] =
      from[i * from_stride];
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
    for (int64_t query = 0; query < panel_.queries; ++query) {
      CopySpaced(&panel_.q(query, 0), panel_.q.column_stride, queries_ + query, kPanel,
                 panel_.key_size);
    }
    const Floats scale = Splat(panel_.scale);
    for (float* next = queries_; next != sums_; next += kLanes)
      Store(hn::Mul(Load(next), scale), next);
    std::fill_n(peaks_, kPanel, kHidden);
    std::fill_n(totals_, kPanel, 0.0F);
    const int64_t keys = std::min(panel_.keys, panel_.first_sees + panel_.queries - 1);
    for (int64_t first = std::max<int64_t>(panel_.first_key, 0), count = 0; first < keys;
         first += count) {
      if (Interrupted()) return;
      // The last two blocks share what is left, so that neither is tiny.
      const int64_t left = keys - first;
      count = left <= AttentionPanel::kKeyBlock
                  ? left
                  : std::min(AttentionPanel::kKeyBlock, (left + 1) / 2);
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
    ForEachTileHeight(rows, [&]<int kRows>(int64_t first, int64_t tiles) HWY_ATTR {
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
      for (int64_t query = 0; query < panel_.queries; ++query) {
        CopySpaced(&added(query, first), added.column_stride, mask + query, kPanel, count);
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
    for (int64_t query = 0; query < panel_.queries; ++query) {
      CopySpaced(sums_ + query, kPanel, &panel_.result(query, 0), panel_.result.column_stride,
                 panel_.value_size);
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

void AttendPanel(const AttentionPanel& panel) {
  panel.queries > kLanes ? Pass<2>(panel).Run() : Pass<1>(panel).Run();
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(AttendPanel);

void Attend(const AttentionPanel& panel) { TENON_DISPATCH(AttendPanel)(panel); }

}  // namespace tenon::simd
#endif
