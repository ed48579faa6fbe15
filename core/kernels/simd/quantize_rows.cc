#include "core/kernels/simd/quantize_rows.h"

#include <cstring>

#include "core/kernels/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/quantize_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

constexpr int64_t kRows = QuantizeRows::kTileRows;
constexpr int64_t kColumns = QuantizeRows::kTileColumns;

void MultiplyTile(const int16_t* rows, const int16_t* panel, int64_t pairs, int32_t* tile) {
  const hn::CappedTag<int32_t, kColumns / 2> wide;
  const hn::Repartition<int16_t, decltype(wide)> narrow;
  constexpr int64_t kWidth = hn::MaxLanes(wide);
  for (int64_t column = 0; column < kColumns; column += 2 * kWidth) {
    hn::Vec<decltype(wide)> sums[kRows][2];
    for (auto& row : sums) row[0] = row[1] = hn::Zero(wide);
    for (int64_t pair = 0; pair < pairs; ++pair) {
      const int16_t* weights = panel + 2 * (pair * kColumns + column);
      const auto left = hn::LoadU(narrow, weights);
      const auto right = hn::LoadU(narrow, weights + 2 * kWidth);
      HWY_UNROLL(4)
      for (int64_t row = 0; row < kRows; ++row) {
        int32_t both = 0;
        std::memcpy(&both, rows + 2 * (row * pairs + pair), sizeof(both));
        const auto factors = hn::BitCast(narrow, hn::Set(wide, both));
        sums[row][0] = hn::Add(sums[row][0], hn::WidenMulPairwiseAdd(wide, factors, left));
        sums[row][1] = hn::Add(sums[row][1], hn::WidenMulPairwiseAdd(wide, factors, right));
      }
    }
    HWY_UNROLL(4)
    for (int64_t row = 0; row < kRows; ++row) {
      hn::StoreU(sums[row][0], wide, tile + row * kColumns + column);
      hn::StoreU(sums[row][1], wide, tile + row * kColumns + column + kWidth);
    }
  }
}

void Quantize(const float* values, int64_t count, float scale, float zero_point, uint8_t* codes) {
  const hn::Rebind<uint8_t, FloatTag> bytes;
  const auto convert = [&](Floats x) HWY_ATTR {
    const Floats quotient = hn::Div(x, Splat(scale));
    const Floats steps = hn::Round(hn::IfThenZeroElse(hn::IsNaN(quotient), quotient));
    const Floats code = Between(hn::Add(steps, Splat(zero_point)), Splat(0), Splat(255));
    return hn::DemoteTo(bytes, hn::NearestInt(code));
  };
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    hn::StoreU(convert(hn::LoadU(kFloatTag, values + i)), bytes, codes + i);
  }
  hn::StoreN(convert(hn::LoadN(kFloatTag, values + i, count - i)), bytes, codes + i, count - i);
}

}  // namespace

const QuantizeRows* FindQuantizeRows() {
  static constexpr QuantizeRows kFunctions = {MultiplyTile, Quantize};
  return &kFunctions;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindQuantizeRows);

const QuantizeRows& BestQuantizeRows() { return *TENON_DISPATCH(FindQuantizeRows)(); }

}  // namespace tenon::simd
#endif
