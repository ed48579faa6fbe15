#include "core/kernels/simd/product/line_rows.h"

#include <algorithm>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/line_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/blocks-inl.h"
#include "core/kernels/simd/common/store_tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

template <int kSteps>
HWY_INLINE void AddMatrixRows(const float* a, ConstRows b, int64_t columns, float* sums) {
  Floats factors[kSteps];
  TENON_UNROLL
  for (int k = 0; k < kSteps; ++k) factors[k] = Splat(a[k]);
  for (int64_t j = 0; j < columns; j += kLanes) {
    Floats sum = Load(sums + j);
    TENON_UNROLL
    for (int k = 0; k < kSteps; ++k)
      AddProduct(factors[k], LoadSome<float>(b.data + k * b.stride + j, columns - j), sum);
    Store(sum, sums + j);
  }
}

// Four depths of a vector of columns, which are transposed in registers. A block has one
// column's, and those of a vector are four columns apart.
HWY_INLINE void AddMatrixColumns(const float* a, ConstRows b, Floats& sum) {
  Floats rows[4];
  TENON_UNROLL
  for (int i = 0; i < 4; ++i) rows[i] = LoadBlocks(kFloatTag, b.data + i * b.stride, 4 * b.stride);
  const Floats even_low = hn::InterleaveLower(kFloatTag, rows[0], rows[2]);
  const Floats odd_low = hn::InterleaveLower(kFloatTag, rows[1], rows[3]);
  const Floats even_high = hn::InterleaveUpper(kFloatTag, rows[0], rows[2]);
  const Floats odd_high = hn::InterleaveUpper(kFloatTag, rows[1], rows[3]);
  AddProduct(Splat(a[0]), hn::InterleaveLower(kFloatTag, even_low, odd_low), sum);
  AddProduct(Splat(a[1]), hn::InterleaveUpper(kFloatTag, even_low, odd_low), sum);
  AddProduct(Splat(a[2]), hn::InterleaveLower(kFloatTag, even_high, odd_high), sum);
  AddProduct(Splat(a[3]), hn::InterleaveUpper(kFloatTag, even_high, odd_high), sum);
}

// Each sum waits for its last term, so a few vectors of them are in flight.
template <int kVectors>
HWY_INLINE void SumVectors(const float* a, ConstRows b, int64_t depth, int64_t columns,
                           float* sums) {
  Floats totals[kVectors];
  TENON_UNROLL
  for (int i = 0; i < kVectors; ++i) totals[i] = hn::Zero(kFloatTag);
  int64_t k = 0;
  for (; columns >= kVectors * kLanes && k + 4 <= depth; k += 4) {
    TENON_UNROLL
    for (int i = 0; i < kVectors; ++i)
      AddMatrixColumns(a + k, {b.data + i * kLanes * b.stride + k, b.stride}, totals[i]);
  }
  TENON_UNROLL
  for (int i = 0; i < kVectors; ++i) Store(totals[i], sums + i * kLanes);
  for (; k < depth; ++k) {
    for (int64_t j = 0; j < kVectors * kLanes; j += kLanes) {
      float weights[kLanes] = {};
      for (int64_t i = 0; i < std::min(kLanes, columns - j); ++i)
        weights[i] = b.data[(j + i) * b.stride + k];
      Floats sum = Load(sums + j);
      AddProduct(Splat(a[k]), Load(weights), sum);
      Store(sum, sums + j);
    }
  }
}

void SumColumns(const float* a, ConstRows b, int64_t depth, int64_t columns, float* sums) {
  constexpr int kVectors = std::max<int64_t>(kTransposedLineColumns / kLanes, 1);
  int64_t j = 0;
  for (; j + kVectors * kLanes <= columns; j += kVectors * kLanes)
    SumVectors<kVectors>(a, b.At(j, 0), depth, columns - j, sums + j);
  for (; j < columns; j += kLanes) SumVectors<1>(a, b.At(j, 0), depth, columns - j, sums + j);
}

}  // namespace

void MultiplyOneLine(const GemmBlock& block, ConstRows matrix, bool is_transposed) {
  constexpr int kSteps = 8;
  HWY_ALIGN float sums[kMostLineColumns];
  const auto* a = reinterpret_cast<const float*>(block.a.data);
  const int64_t columns = block.columns;
  if (is_transposed) {
    SumColumns(a, matrix, block.depth, columns, sums);
  } else {
    for (int64_t j = 0; j < columns; j += kLanes) Store(hn::Zero(kFloatTag), sums + j);
    int64_t k = 0;
    for (; k + kSteps <= block.depth; k += kSteps)
      AddMatrixRows<kSteps>(a + k, matrix.At(k, 0), columns, sums);
    for (; k < block.depth; ++k) AddMatrixRows<1>(a + k, matrix.At(k, 0), columns, sums);
  }
  StoreRagged({sums, 0}, {block.start, block.residual, block.c, block.min, block.max}, 1, columns);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(MultiplyOneLine);

void MultiplyLine(const GemmBlock& block, ConstRows matrix, bool is_transposed) {
  TENON_DISPATCH(MultiplyOneLine)(block, matrix, is_transposed);
}

}  // namespace tenon::simd
#endif
