#include "core/kernels/simd/attention/stream_rows.h"

#include <algorithm>
#include <cmath>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/attention/attention_exact.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/attention/stream_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/attention/softmax-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

constexpr int64_t kBlock = AttentionPanel::kKeyBlock;
constexpr int kMostRows = 6;

// The cache comes from memory, so each loop fetches what the next will read.
class Prefetcher {
 public:
  // Rows with gaps between them are left to the CPU.
  Prefetcher(const Strided<const float>& rows, int64_t first, int64_t size)
      : next_(&rows(first, 0)), step_(rows.row_stride == size ? 1 : 0) {}

  template <int64_t kFloats>
  HWY_INLINE void Fetch() {
    TENON_UNROLL
    for (int64_t done = 0; done < kFloats; done += kLine) PrefetchToL2(next_ + done);
    Forget(next_ += step_ * kFloats);
  }

 private:
  static constexpr int64_t kLine = 16;

  const float* next_;
  int64_t step_;
};

// Each factor serves once, and GCC would load them all ahead and spill them.
HWY_INLINE void AddMultiple(const float& factor, Floats values, Floats& sum) {
#if HWY_ARCH_X86 && HWY_TARGET < HWY_AVX2
  auto raw = sum.raw;
  asm("vfmadd231ps %2%{1to16%}, %1, %0" : "+v"(raw) : "v"(values.raw), "m"(factor));
  sum.raw = raw;
#else
  AddProduct(Splat(factor), values, sum);
#endif
}

// GCC would otherwise load it again for each use.
HWY_INLINE Floats InRegister(Floats values) {
#if HWY_ARCH_X86
  auto raw = values.raw;
  asm("" : "+v"(raw));
  values.raw = raw;
#endif
  return values;
}

constexpr int kQuads = kLanes / 4;

// Transposes a square of 128-bit blocks.
HWY_INLINE void TransposeQuads([[maybe_unused]] Floats (&rows)[kQuads]) {
#if HWY_ARCH_X86 && HWY_TARGET < HWY_AVX2
  TENON_UNROLL
  for (int round = 0; round < 2; ++round) {
    const Floats before[] = {rows[0], rows[1], rows[2], rows[3]};
    TENON_UNROLL
    for (int i = 0; i < 2; ++i) {
      rows[i].raw = _mm512_shuffle_f32x4(before[2 * i].raw, before[2 * i + 1].raw, 0x88);
      rows[2 + i].raw = _mm512_shuffle_f32x4(before[2 * i].raw, before[2 * i + 1].raw, 0xDD);
    }
  }
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  const Floats first = rows[0];
  rows[0] = hn::ConcatLowerLower(kFloatTag, rows[1], first);
  rows[1] = hn::ConcatUpperUpper(kFloatTag, rows[1], first);
#endif
}

// Transposes the four by four elements within each block.
HWY_INLINE void TransposeWithinQuads(const Floats (&keys)[4], Floats (&to)[4]) {
  const hn::Repartition<double, FloatTag> pairs;
  const auto low01 = hn::BitCast(pairs, hn::InterleaveLower(kFloatTag, keys[0], keys[1]));
  const auto low23 = hn::BitCast(pairs, hn::InterleaveLower(kFloatTag, keys[2], keys[3]));
  const auto high01 = hn::BitCast(pairs, hn::InterleaveUpper(kFloatTag, keys[0], keys[1]));
  const auto high23 = hn::BitCast(pairs, hn::InterleaveUpper(kFloatTag, keys[2], keys[3]));
  to[0] = hn::BitCast(kFloatTag, hn::InterleaveLower(pairs, low01, low23));
  to[1] = hn::BitCast(kFloatTag, hn::InterleaveUpper(pairs, low01, low23));
  to[2] = hn::BitCast(kFloatTag, hn::InterleaveLower(pairs, high01, high23));
  to[3] = hn::BitCast(kFloatTag, hn::InterleaveUpper(pairs, high01, high23));
}

// The queries from `row` on, and the `count` keys from `first` on, which lie in one block.
template <int kRows>
class BlockPass {
 public:
  BlockPass(const AttentionPanel& panel, int64_t row, int64_t first, int64_t count, float* partials)
      : panel_(panel),
        row_(row),
        first_(first),
        count_(count),
        partials_{partials + row * PartialFloats(panel.value_size),
                  PartialFloats(panel.value_size)} {}

  void Run() {
    for (int64_t key = 0; key < count_; key += kPanel) {
      Prefetcher next = key + kPanel < count_
                            ? Prefetcher(panel_.k, first_ + key + kPanel, panel_.key_size)
                            : Prefetcher(panel_.v, first_, panel_.value_size);
      Score(key, next);
    }
    for (int row = 0; row < kRows; ++row) Exponentiate(row);
    AddUpWeights();
    constexpr int kVectors = kSumRegisters / kMostRows;
    int64_t element = 0;
    for (; element + kVectors * kLanes <= panel_.value_size; element += kVectors * kLanes)
      Blend<kVectors>(element, kLanes);
    for (; element < panel_.value_size; element += kLanes)
      Blend<1>(element, panel_.value_size - element);
  }

 private:
  // Adds `count` elements, up to a vector's worth, for each of a vector's worth of keys.
  HWY_INLINE void AddElements(const float* elements, const int64_t* offsets, int64_t count,
                              const RowCursor<float, kRows>& queries, Tile<kRows, 2>& tile,
                              int vector, Prefetcher& upcoming) {
    Floats quads[4][kQuads];
    TENON_UNROLL
    for (int i = 0; i < 4; ++i) {
      TENON_UNROLL
      for (int j = 0; j < kQuads; ++j)
        quads[i][j] = LoadSome<float>(elements + offsets[i + 4 * j], count);
      upcoming.Fetch<kLanes * kLanes / 8>();
      TransposeQuads(quads[i]);
    }
    TENON_UNROLL
    for (int j = 0; j < kQuads; ++j) {
      if (4 * j >= count) break;
      upcoming.Fetch<2 * kLanes>();
      Floats columns[4];
      TransposeWithinQuads({quads[0][j], quads[1][j], quads[2][j], quads[3][j]}, columns);
      TENON_UNROLL
      for (int i = 0; i < 4; ++i) {
        TENON_UNROLL
        for (int row = 0; row < kRows; ++row)
          AddMultiple(queries.Row(row)[4 * j + i], columns[i], tile.sums[row][vector]);
      }
    }
  }

  // A panel's worth of keys. Past the last, that one is read again.
  HWY_INLINE void Score(int64_t key, Prefetcher& upcoming) {
    int64_t offsets[kPanel];
    const int64_t last = count_ - 1 - key;
    for (int64_t i = 0, offset = 0; i < kPanel; offset += i++ < last ? panel_.k.row_stride : 0)
      offsets[i] = offset;
    Tile<kRows, 2> tile;
    tile.ForEach([](Floats& sum, int /*i*/, int64_t /*j*/) HWY_ATTR { sum = hn::Zero(kFloatTag); });
    RowCursor<float, kRows> queries(panel_.scratch + row_ * panel_.key_size, panel_.key_size);
    const float* elements = &panel_.k(first_ + key, 0);
    int64_t left = panel_.key_size;
    for (; left >= kLanes; left -= kLanes, elements += kLanes, queries.Advance(kLanes)) {
      // There are too few registers to hold the offsets or the queries.
      const int64_t* reloaded = offsets;
      Forget(reloaded);
      TENON_UNROLL
      for (int vector = 0; vector < 2; ++vector) {
        queries.Advance(0);
        AddElements(elements, reloaded + vector * kLanes, kLanes, queries, tile, vector, upcoming);
      }
    }
    if (kQuads > 1 && left != 0) {
      TENON_UNROLL
      for (int vector = 0; vector < 2; ++vector)
        AddElements(elements, offsets + vector * kLanes, left & (kLanes - 1), queries, tile, vector,
                    upcoming);
    }
    tile.ForEach([&](Floats& sum, int i, int64_t j) HWY_ATTR { Store(sum, scores_[i] + key + j); });
  }

  void Adjust(int row) {
    float* scores = scores_[row];
    for (int64_t key = 0; panel_.softcap > 0 && key < count_; key += kLanes)
      Store(Capped(Load(scores + key), Splat(panel_.softcap)), scores + key);
    if (const Strided<const float>& added = panel_.added; added.data != nullptr) {
      float gathered[kBlock];
      const float* mask = &added(row_ + row, first_);
      if (added.column_stride != 1) {
        for (int64_t key = 0; key < count_; ++key) gathered[key] = added(row_ + row, first_ + key);
        mask = gathered;
      }
      for (int64_t key = 0; key < count_; key += kLanes) {
        Store(Masked(Load(scores + key), LoadSome<float>(mask + key, count_ - key),
                     panel_.hides_fully),
              scores + key);
      }
    }
    for (int64_t key = 0; panel_.visible.data != nullptr && key < count_; ++key) {
      if (panel_.visible(row_ + row, first_ + key) == 0) scores[key] = kHidden;
    }
    std::fill(scores + count_, scores + RoundUp(count_, kLanes), kHidden);
  }

  void Exponentiate(int row) {
    Adjust(row);
    float* scores = scores_[row];
    Floats peak = Splat(kHidden);
    for (int64_t key = 0; key < count_; key += kLanes) peak = hn::Max(Load(scores + key), peak);
    peak = hn::MaxOfLanes(kFloatTag, peak);
    *partials_.At(row, panel_.value_size).data = hn::GetLane(peak);
    for (int64_t key = 0; key < count_; key += kLanes)
      Store(Weight(Load(scores + key), Offset(peak)), scores + key);
  }

  // One by one, as a lane of the other kernel does.
  HWY_INLINE void AddUpWeights() {
    float totals[kRows] = {};
    for (int64_t key = 0; key < count_; ++key) {
      TENON_UNROLL
      for (int row = 0; row < kRows; ++row) totals[row] += scores_[row][key];
    }
    for (int row = 0; row < kRows; ++row)
      *partials_.At(row, panel_.value_size + 1).data = totals[row];
  }

  // Each vector has `lanes` elements, or all if that is more.
  template <int kVectors>
  HWY_INLINE void Blend(int64_t element, int64_t lanes) {
    Tile<kRows, kVectors> tile;
    tile.ForEach([](Floats& sum, int /*i*/, int64_t /*j*/) HWY_ATTR { sum = hn::Zero(kFloatTag); });
    const float* values = &panel_.v(first_, element);
    const float* next = &panel_.k(first_ + kPanel, element);
    for (int64_t key = 0; key < count_; ++key, values += panel_.v.row_stride) {
      const float* ahead = key + kPanel < count_ ? values + kPanel * panel_.v.row_stride
                                                 : next + key * panel_.k.row_stride;
      TENON_UNROLL
      for (int64_t i = 0; i < kVectors * kLanes; i += 16) PrefetchToL2(ahead + i);
      Floats loaded[kVectors];
      TENON_UNROLL
      for (int i = 0; i < kVectors; ++i)
        loaded[i] = InRegister(LoadSome<float>(values + i * kLanes, lanes));
      tile.ForEach([&](Floats& sum, int row, int64_t j)
                       HWY_ATTR { AddProduct(Splat(scores_[row][key]), loaded[j / kLanes], sum); });
    }
    tile.ForEach([&](Floats& sum, int row, int64_t j)
                     HWY_ATTR { StoreSome(sum, partials_.At(row, element + j).data, lanes); });
  }

  const AttentionPanel& panel_;
  int64_t row_;
  int64_t first_;
  int64_t count_;
  Rows partials_;
  alignas(Floats) float scores_[kRows][kBlock];
};

template <int kRows>
HWY_NOINLINE HWY_FLATTEN void RunBlockPass(const AttentionPanel& panel, int64_t row, int64_t first,
                                           int64_t count, float* partials) {
  BlockPass<kRows>(panel, row, first, count, partials).Run();
}

void MergeQuery(const AttentionPanel& panel, const float* partials, int64_t query) {
  const int64_t size = panel.value_size;
  float* sums = panel.scratch;
  std::fill_n(sums, size, 0.0F);
  Floats peak = Splat(panel.SinkOf(query));
  Floats total = Weight(peak, Offset(peak));
  const int64_t end = panel.BeginOf(0) < panel.EndOf(0) ? CeilDiv(panel.EndOf(0), kBlock) : 0;
  for (int64_t block = panel.BeginOf(0) / kBlock; block < end; ++block) {
    const float* partial = partials + (block * panel.queries + query) * PartialFloats(size);
    const Merge merge = RaisePeak(peak, Splat(partial[size]));
    total = merge.Of(total, Splat(partial[size + 1]));
    for (int64_t i = 0; i < size; i += kLanes) {
      StoreSome(
          merge.Of(LoadSome<float>(sums + i, size - i), LoadSome<float>(partial + i, size - i)),
          sums + i, size - i);
    }
  }
  const bool zeros = hn::AllTrue(kFloatTag, SeesNothing(panel, total));
  const float factor = 1 / hn::GetLane(total);
  bool finite = true;
  for (int64_t i = 0; i < size; ++i) {
    panel.result(query, i) = zeros ? 0 : sums[i] * factor;
    finite &= std::isfinite(panel.result(query, i));
  }
  if (!finite && hn::GetLane(total) > 0) AttendExactly(panel, query);
}

}  // namespace

void AttendToEachBlock(const AttentionPanel& panel, int64_t begin, int64_t end, float* partials) {
  for (int64_t query = 0; query < panel.queries; ++query) {
    for (int64_t i = 0; i < panel.key_size; ++i)
      panel.scratch[query * panel.key_size + i] = panel.q(query, i) * panel.scale;
  }
  for (int64_t block = begin; block < end; ++block) {
    const int64_t first = std::max(block * kBlock, panel.BeginOf(0));
    const int64_t count = std::min((block + 1) * kBlock, panel.EndOf(0)) - first;
    if (count <= 0) continue;
    if (block % 16 == 15 && Interrupted()) return;
    float* own = partials + block * panel.queries * PartialFloats(panel.value_size);
    ForEachTileHeight<kMostRows>(panel.queries,
                                 [&]<int kRows>(int64_t row, int64_t tiles) HWY_ATTR {
                                   for (; tiles > 0; --tiles, row += kRows)
                                     RunBlockPass<kRows>(panel, row, first, count, own);
                                 });
  }
}

void MergeEachQuery(const AttentionPanel& panel, const float* partials) {
  for (int64_t query = 0; query < panel.queries; ++query) MergeQuery(panel, partials, query);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(AttendToEachBlock);
HWY_EXPORT(MergeEachQuery);

void AttendToBlocks(const AttentionPanel& panel, int64_t begin, int64_t end, float* partials) {
  TENON_DISPATCH(AttendToEachBlock)(panel, begin, end, partials);
}

void MergeBlocks(const AttentionPanel& panel, const float* partials) {
  TENON_DISPATCH(MergeEachQuery)(panel, partials);
}

}  // namespace tenon::simd
#endif
