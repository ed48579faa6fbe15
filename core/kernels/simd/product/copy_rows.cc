#include "core/kernels/simd/product/copy_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/copy_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

void CopyFloats(ConstRows from, Rows to, int64_t rows, int64_t columns) {
  for (; rows > 0; --rows, from.data += from.stride, to.data += to.stride) {
    for (int64_t i = 0; i < columns; i += CopyRows::kOverrun) {
      TENON_UNROLL
      for (int64_t j = 0; j < CopyRows::kOverrun; j += kLanes)
        Store(Load(from.data + i + j), to.data + i + j);
    }
  }
}

void CopyPicked(const float* from, const int32_t* offsets, Rows to, int64_t rows, int64_t columns) {
  for (int64_t i = 0; i < columns; i += kLanes) {
    for (int64_t row = 0; row < rows; ++row)
      Store(offsets[row] < 0 ? Splat(0) : Load(from + offsets[row] + i),
            to.data + row * to.stride + i);
  }
}

void CopyScaled(ConstRows from, const float* factors, Rows to, int64_t rows, int64_t columns) {
  for (; rows > 0; --rows, from.data += from.stride, to.data += to.stride) {
    for (int64_t i = 0; i < columns; i += kLanes)
      Store(hn::Mul(Load(from.data + i), Load(factors + i)), to.data + i);
  }
}

template <size_t kStep>
void CopyCodesBy(RowsOf<const uint8_t> from, bool flips, RowsOf<uint8_t> to, int64_t rows,
                 int64_t columns) {
  const hn::CappedTag<uint8_t, kStep> tag;
  const auto flip = hn::Set(tag, flips ? 0x80 : 0);
  for (; rows > 0; --rows, from.data += from.stride, to.data += to.stride) {
    for (int64_t i = 0; i < columns; i += hn::MaxLanes(tag))
      hn::StoreU(hn::Xor(hn::LoadU(tag, from.data + i), flip), tag, to.data + i);
  }
}

// Short rows are rarely aligned, and a wide vector would always span two cache lines.
void CopyCodes(RowsOf<const uint8_t> from, bool flips, RowsOf<uint8_t> to, int64_t rows,
               int64_t columns) {
  columns <= 32 ? CopyCodesBy<32>(from, flips, to, rows, columns)
                : CopyCodesBy<CopyRows::kCodeOverrun>(from, flips, to, rows, columns);
}

void CopyQuads(RowsOf<const uint8_t> from, RowsOf<uint8_t> to, int64_t rows, int64_t columns) {
  const hn::Full128<uint8_t> tag;
  for (; rows > 0; --rows, from.data += 4 * from.stride, to.data += to.stride) {
    for (int64_t i = 0; i < columns; i += hn::MaxLanes(tag)) {
      const auto row = [&](int k)
                           HWY_ATTR { return hn::LoadU(tag, from.data + k * from.stride + i); };
      hn::StoreInterleaved4(row(0), row(1), row(2), row(3), tag, to.data + 4 * i);
    }
  }
}

void SplitPairs(uint16_t* pairs, uint16_t* seconds, int64_t count) {
  const hn::ScalableTag<uint16_t> tag;
  const auto first = hn::Set(tag, 0x00FF);
  for (int64_t i = 0; i < count; i += hn::MaxLanes(tag)) {
    const auto both = hn::LoadU(tag, pairs + i);
    hn::StoreU(hn::AndNot(first, both), tag, seconds + i);
    hn::StoreU(hn::And(first, both), tag, pairs + i);
  }
}

}  // namespace

const CopyRows* FindCopyRows() {
  static_assert(kLanes <= CopyRows::kOverrun);
  static constexpr CopyRows kFunctions = {CopyFloats, CopyPicked, CopyScaled,
                                          CopyCodes,  CopyQuads,  SplitPairs};
  return &kFunctions;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindCopyRows);

const CopyRows& BestCopyRows() { return *TENON_DISPATCH(FindCopyRows)(); }

}  // namespace tenon::simd
#endif
