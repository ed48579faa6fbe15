#include "core/kernels/simd/conv/winograd_rows.h"

#include <array>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/conv/winograd_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// The transforms along one axis. F(2, 3) evaluates at 0, 1, -1 and infinity.
struct TwoOutputs {
  static constexpr int kOutputs = 2;
  static constexpr int kInputs = 4;

  static HWY_INLINE void Filter(const Floats* g, Floats* u) {
    const Floats ends = hn::Add(g[0], g[2]);
    u[0] = g[0];
    u[1] = hn::Mul(hn::Add(ends, g[1]), Splat(0.5F));
    u[2] = hn::Mul(hn::Sub(ends, g[1]), Splat(0.5F));
    u[3] = g[2];
  }
  static HWY_INLINE void Input(const Floats* d, Floats* v) {
    v[0] = hn::Sub(d[0], d[2]);
    v[1] = hn::Add(d[1], d[2]);
    v[2] = hn::Sub(d[2], d[1]);
    v[3] = hn::Sub(d[3], d[1]);
  }
  static HWY_INLINE void Output(const Floats* m, Floats* y) {
    y[0] = hn::Add(hn::Add(m[1], m[2]), m[0]);
    y[1] = hn::Add(hn::Sub(m[1], m[2]), m[3]);
  }
};

// F(4, 3) evaluates at 0, +-a, +-b and infinity. With ab = 1 the terms stay of like size, and the
// error is a fraction of that with the customary 1 and 2.
struct FourOutputs {
  static constexpr int kOutputs = 4;
  static constexpr int kInputs = 6;
  static constexpr float kB = std::numbers::sqrt2_v<float>;
  static constexpr float kA = kB / 2;

  static HWY_INLINE void PlusAndMinus(Floats even, Floats odd, float factor, Floats* pair) {
    pair[0] = hn::MulAdd(odd, Splat(factor), even);
    pair[1] = hn::NegMulAdd(odd, Splat(factor), even);
  }
  // Its factors of -2/3 and 1/6 are left to Output, which has fewer values to scale.
  static HWY_INLINE void Filter(const Floats* g, Floats* u) {
    u[0] = g[0];
    PlusAndMinus(hn::MulAdd(g[2], Splat(0.5F), g[0]), g[1], kA, u + 1);
    PlusAndMinus(hn::MulAdd(g[2], Splat(2), g[0]), g[1], kB, u + 3);
    u[5] = g[2];
  }
  static HWY_INLINE void Input(const Floats* d, Floats* v) {
    v[0] = hn::NegMulAdd(d[2], Splat(2.5F), hn::Add(d[0], d[4]));
    PlusAndMinus(hn::NegMulAdd(d[2], Splat(2), d[4]), hn::NegMulAdd(d[1], Splat(2), d[3]), kA,
                 v + 1);
    PlusAndMinus(hn::NegMulAdd(d[2], Splat(0.5F), d[4]), hn::NegMulAdd(d[1], Splat(0.5F), d[3]), kB,
                 v + 3);
    v[5] = hn::NegMulAdd(d[3], Splat(2.5F), hn::Add(d[1], d[5]));
  }
  static HWY_INLINE void Output(const Floats* m, Floats* y) {
    const Floats even_a = hn::Mul(hn::Add(m[1], m[2]), Splat(-2.0F / 3));
    const Floats even_b = hn::Mul(hn::Add(m[3], m[4]), Splat(1.0F / 6));
    const Floats odd_a = hn::Mul(hn::Sub(m[1], m[2]), Splat(-2 * kA / 3));
    const Floats odd_b = hn::Mul(hn::Sub(m[3], m[4]), Splat(kB / 6));
    y[0] = hn::Add(hn::Add(even_a, even_b), m[0]);
    y[1] = hn::Add(odd_a, odd_b);
    y[2] = hn::MulAdd(even_a, Splat(0.5F), hn::Add(even_b, even_b));
    y[3] = hn::MulAdd(odd_a, Splat(0.5F), hn::MulAdd(odd_b, Splat(2), m[5]));
  }
};

// Applies a transform down the columns of a square, and then along its rows.
template <int kFrom, int kTo, void (*kTransform)(const Floats*, Floats*), typename Read,
          typename Write>
HWY_INLINE void Transform(const Read& read, const Write& write) {
  Floats half[kTo][kFrom];
  TENON_UNROLL
  for (int column = 0; column < kFrom; ++column) {
    Floats from[kFrom];
    Floats to[kTo];
    TENON_UNROLL
    for (int row = 0; row < kFrom; ++row) from[row] = read(row * kFrom + column);
    kTransform(from, to);
    TENON_UNROLL
    for (int row = 0; row < kTo; ++row) half[row][column] = to[row];
  }
  TENON_UNROLL
  for (int row = 0; row < kTo; ++row) {
    Floats to[kTo];
    kTransform(half[row], to);
    TENON_UNROLL
    for (int column = 0; column < kTo; ++column) write(row, column, to[column]);
  }
}

template <typename F>
void TransformFilters(ConstRows taps, Rows to, int64_t count) {
  for (int64_t i = 0; i < count; i += kLanes) {
    Transform<3, F::kInputs, F::Filter>(
        [&](int tap) HWY_ATTR { return Load(taps.data + tap * taps.stride + i); },
        [&](int row, int column, Floats value)
            HWY_ATTR { Store(value, to.data + (row * F::kInputs + column) * to.stride + i); });
  }
}

template <typename F>
void TransformInput(const float* const* pixels, float* to, const TileLayout& layout,
                    int64_t channels) {
  const int64_t place_stride = layout.place;
  for (int64_t i = 0; i < channels; i += kLanes) {
    float* next = to + i / TileLayout::kChunk * layout.chunk + i % TileLayout::kChunk;
    Transform<F::kInputs, F::kInputs, F::Input>(
        [&](int pixel) HWY_ATTR {
          return Load(pixels[pixel % F::kInputs * F::kInputs + pixel / F::kInputs] + i);
        },
        [&](int /*row*/, int /*column*/, Floats value) HWY_ATTR {
          Store(value, next);
          next += place_stride;
        });
  }
}

template <typename F, bool kWhole>
HWY_INLINE void TransformOutputVector(const WinogradRows::Output& tile, int64_t i) {
  const int64_t count = kWhole ? kLanes : tile.channels - i;
  const Floats bias = Load(tile.bias + i);
  Transform<F::kInputs, F::kOutputs, F::Output>(
      [&](int place) HWY_ATTR { return Load(tile.sums.data + place * tile.sums.stride + i); },
      [&](int row, int column, Floats value) HWY_ATTR {
        if (row >= tile.height || column >= tile.width) return;
        const int64_t offset = row * tile.line_stride + column * tile.pixel_stride + i;
        value = hn::Add(value, bias);
        if (tile.residual != nullptr)
          value = hn::Add(value, LoadSome<float>(tile.residual + offset, count));
        StoreSome(Between(value, Splat(tile.min), Splat(tile.max)), tile.to + offset, count);
      });
}

template <typename F>
void TransformOutput(const WinogradRows::Output& given) {
  // A copy, which the compiler knows that the stores cannot change.
  const WinogradRows::Output tile = given;
  int64_t i = 0;
  for (; i + kLanes <= tile.channels; i += kLanes) TransformOutputVector<F, true>(tile, i);
  if (i < tile.channels) TransformOutputVector<F, false>(tile, i);
}

template <typename F>
constexpr WinogradRows kFunctions = {TransformFilters<F>, TransformInput<F>, TransformOutput<F>};

}  // namespace

const WinogradRows* FindWinogradRows(int m) {
  return m == 2 ? &kFunctions<TwoOutputs> : &kFunctions<FourOutputs>;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindWinogradRows);

const WinogradRows& BestWinogradRows(int m) { return *TENON_DISPATCH(FindWinogradRows)(m); }

}  // namespace tenon::simd
#endif
