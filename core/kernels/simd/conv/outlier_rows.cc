#include "core/kernels/simd/conv/outlier_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/conv/outlier_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/fold-inl.h"
#include "core/kernels/simd/common/pixels-inl.h"
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

constexpr hn::Full128<float> kQuadTag;
using Quad = hn::Vec<decltype(kQuadTag)>;

// Channel i goes to partial sum i % 16, on every CPU.
constexpr int kVectors = 16 / kLanes;

// `left` channels remain.
HWY_INLINE void AddSquares(const float* const* pixels, const float* gains, int64_t channel,
                           int64_t left, Tile<4, kVectors>& squares) {
  squares.ForEach([&](Floats& sum, int pixel, int64_t j) HWY_ATTR {
    if (j >= left) return;
    const Floats value =
        hn::Mul(LoadSome<float>(pixels[pixel] + channel + j, left - j), Load(gains + channel + j));
    AddProduct(value, value, sum);
  });
}

HWY_FLATTEN void Measure(const float* const* pixels, int64_t count, const float* gains,
                         int64_t channels, float* energies) {
  for (int64_t first = 0; first < count; first += 4) {
    Tile<4, kVectors> squares;
    // Not 0, as denormal sums are slow.
    squares.ForEach([](Floats& sum, int, int64_t) HWY_ATTR { sum = Splat(0x1p-126F); });
    int64_t channel = 0;
    for (; channel + 16 <= channels; channel += 16)
      AddSquares(pixels + first, gains, channel, 16, squares);
    if (channel < channels) AddSquares(pixels + first, gains, channel, channels - channel, squares);
    Floats quads[kVectors];
    TENON_UNROLL
    for (int i = 0; i < kVectors; ++i) {
      quads[i] = SumBlocks(kFloatTag, squares.sums[0][i], squares.sums[1][i], squares.sums[2][i],
                           squares.sums[3][i]);
    }
    hn::StoreU(FoldVectors<4>(quads, Plus()), kQuadTag, energies + first);
  }
}

HWY_INLINE Quad LoadQuad(const float* from) { return hn::LoadU(kQuadTag, from); }

// Whether one pixel has four times the energy of all the others, or any is not finite. Even inside
// its windows it then spoils the outputs that give it little weight.
template <int kPixels>
HWY_INLINE bool HasDominantPixel(const float* energies) {
  Quad peak = LoadQuad(energies);
  Quad total = peak;
  TENON_UNROLL
  for (int i = 4; i < kPixels; i += 4) {
    peak = hn::Max(peak, LoadQuad(energies + i));
    total = hn::Add(total, LoadQuad(energies + i));
  }
  return !(hn::ReduceMax(kQuadTag, peak) < 0.8F * hn::GetLane(FoldLanes<1>(total, Plus())));
}

// In F(2, 3), each output's sums take in its own window alone.
OutputSet FindSpoiltOfTwo(const float* energies) {
  return HasDominantPixel<16>(energies) ? 0x33 : 0;
}

// The squared error that a unit of a pixel's energy puts into an output is the product of a factor
// for the row and column of each. They are measured, and scaled to keep unit outputs within 1e-5.
constexpr float kPixelFactors[] = {0.1F, 1, 1, 1, 1, 0.1F};
constexpr float kOutputFactors[] = {1, 0.4F, 0.4F, 1};

OutputSet FindSpoiltOfFour(const float* energies) {
  constexpr int kSide = 6;
  if (HasDominantPixel<kSide * kSide>(energies)) return 0xFFFF;
  Quad peak = hn::Zero(kQuadTag);
  Quad columns[kSide];  // Of the windows. A lane stands for a row of outputs.
  TENON_UNROLL
  for (int x = 0; x < kSide; ++x) {
    const Quad upper = LoadQuad(energies + x * kSide);
    const Quad lower = LoadQuad(energies + x * kSide + 2);
    columns[x] = hn::Add(hn::Add(upper, LoadQuad(energies + x * kSide + 1)), lower);
    const Quad spread = hn::Max(hn::Mul(upper, LoadQuad(kPixelFactors)),
                                hn::Mul(lower, LoadQuad(kPixelFactors + 2)));
    peak = hn::Max(peak, hn::Mul(spread, hn::Set(kQuadTag, kPixelFactors[x])));
  }
  const Quad by_row = hn::Mul(hn::MaxOfLanes(kQuadTag, peak), LoadQuad(kOutputFactors));
  unsigned spoilt = 0;
  TENON_UNROLL
  for (int x = 0; x < 4; ++x) {
    const Quad windows = hn::Add(hn::Add(columns[x], columns[x + 1]), columns[x + 2]);
    const Quad spread = hn::Mul(by_row, hn::Set(kQuadTag, kOutputFactors[x]));
    uint8_t rows[8] = {};
    hn::StoreMaskBits(kQuadTag, hn::Lt(windows, spread), rows);
    spoilt |= unsigned{rows[0]} << 4 * x;
  }
  return static_cast<OutputSet>(spoilt);
}

}  // namespace

const OutlierRows* FindOutlierRows(int m) {
  static constexpr OutlierRows kOfTwo = {Measure, FindSpoiltOfTwo};
  static constexpr OutlierRows kOfFour = {Measure, FindSpoiltOfFour};
  return m == 2 ? &kOfTwo : &kOfFour;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindOutlierRows);

const OutlierRows& BestOutlierRows(int m) { return *TENON_DISPATCH(FindOutlierRows)(m); }

}  // namespace tenon::simd
#endif
