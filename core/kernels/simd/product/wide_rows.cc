#include "core/kernels/simd/product/wide_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/wide_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/lanes-inl.h"
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

constexpr int kVectors = 2;
constexpr int kHeight = kSumRegisters / kVectors / 3 * 2;

template <typename T, int kRows>
void MultiplyTile(const WideBlock& block, int64_t row, int64_t column) {
  const auto at = [](RowsOf<const std::byte> rows, int64_t i) {
    return reinterpret_cast<const T*>(rows.At(i, 0).data);
  };
  const int64_t left = block.columns - column;
  // A second vector that lies past the columns repeats the first.
  const int64_t second = left > kLanesOf<T> ? kLanesOf<T> : 0;
  VectorOf<T> sums[kRows][kVectors];
  TENON_UNROLL
  for (int i = 0; i < kRows; ++i) sums[i][0] = sums[i][1] = hn::Zero(kTagOf<T>);
  for (int64_t k = 0; k < block.depth; ++k) {
    const T* b = at(block.b, k) + column;
    const VectorOf<T> weights[] = {hn::LoadU(kTagOf<T>, b), hn::LoadU(kTagOf<T>, b + second)};
    TENON_UNROLL
    for (int i = 0; i < kRows; ++i) {
      const VectorOf<T> factor = hn::Set(kTagOf<T>, at(block.a, row + i)[k]);
      sums[i][0] = hn::MulAdd(factor, weights[0], sums[i][0]);
      sums[i][1] = hn::MulAdd(factor, weights[1], sums[i][1]);
    }
  }
  TENON_UNROLL
  for (int i = 0; i < kRows; ++i) {
    TENON_UNROLL
    for (int j = 0; j < kVectors; ++j) {
      const int64_t offset = j * kLanesOf<T>;
      if (offset >= left) continue;
      VectorOf<T> sum = sums[i][j];
      if (block.start.data != nullptr)
        sum = hn::Add(sum, LoadSome<T>(at(block.start, row + i) + column + offset, left - offset));
      StoreSome(sum, reinterpret_cast<T*>(block.c.At(row + i, 0).data) + column + offset,
                left - offset);
    }
  }
}

template <typename T>
void MultiplyAs(const WideBlock& block) {
  const auto multiply_rows = [&]<int kRows>(int64_t row) HWY_ATTR {
    for (int64_t column = 0; column < block.columns; column += kVectors * kLanesOf<T>)
      MultiplyTile<T, kRows>(block, row, column);
  };
  int64_t row = 0;
  for (; row + kHeight <= block.rows; row += kHeight)
    multiply_rows.template operator()<kHeight>(row);
  for (; row < block.rows; ++row) multiply_rows.template operator()<1>(row);
}

}  // namespace

void MultiplyWideBlock(DType dtype, const WideBlock& block) {
  if (dtype == DType::kF64) return MultiplyAs<double>(block);
  SizeOf(dtype) == 4 ? MultiplyAs<uint32_t>(block) : MultiplyAs<uint64_t>(block);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(MultiplyWideBlock);

void MultiplyWide(DType dtype, const WideBlock& block) {
  TENON_DISPATCH(MultiplyWideBlock)(dtype, block);
}

}  // namespace tenon::simd
#endif
