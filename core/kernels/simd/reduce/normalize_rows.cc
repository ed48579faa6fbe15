#include "core/kernels/simd/reduce/normalize_rows.h"

#include <algorithm>
#include <cmath>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/reduce/normalize_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/lanes-inl.h"
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

using WideVector = VectorOf<double>;

// For x up to 88, or NaN.
HWY_INLINE Floats ExpOf(Floats x) { return ExpWithoutOverflow(x); }
HWY_INLINE WideVector ExpOf(WideVector x) {
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Exp(kTagOf<double>, x));
}

// What a list says of the fibers in one vector of a tile.
template <bool kAlong, typename T>
HWY_INLINE VectorOf<T> OfFibers(const T* list, T of_row, int64_t column, int64_t left) {
  return kAlong ? hn::Set(kTagOf<T>, of_row) : LoadSome<T>(list + column, left);
}

template <typename T, bool kAlong>
HWY_INLINE void ExponentialsOf(const FiberTile x, const T* peaks, const FiberTile y) {
  for (int64_t row = 0; row < x.rows; ++row) {
    const T* from = x.Row<T>(row);
    T* to = y.Row<T>(row);
    const T peak = kAlong ? peaks[row] : 0;
    ForEachVector<T>(x.columns, [=](int64_t i, int64_t left) HWY_ATTR {
      StoreSome(ExpOf(hn::Sub(LoadSome<T>(from + i, left), OfFibers<kAlong>(peaks, peak, i, left))),
                to + i, left);
    });
  }
}

template <typename T>
HWY_FLATTEN void Exponentials(const FiberTile& x, const void* peaks, const FiberTile& y) {
  if (x.along) return ExponentialsOf<T, true>(x, static_cast<const T*>(peaks), y);
  ExponentialsOf<T, false>(x, static_cast<const T*>(peaks), y);
}

// One row of a scale or a bias.
template <typename T>
struct WeightRow {
  HWY_INLINE WeightRow(const FiberTile& tile, int64_t row, T neutral)
      : values(tile.data == nullptr || tile.repeats ? nullptr : tile.Row<T>(row)),
        repeated(tile.data == nullptr ? neutral : *tile.Row<T>(row)) {}

  HWY_INLINE VectorOf<T> At(int64_t column, int64_t left) const {
    return values == nullptr ? hn::Set(kTagOf<T>, repeated) : LoadSome<T>(values + column, left);
  }

  const T* values;
  T repeated;
};

template <typename T, bool kAlong>
HWY_INLINE void NormalizeRowsOf(const FiberTile x, const T* affine, const FiberTile& scale,
                                const FiberTile& bias, const FiberTile y) {
  const int64_t pitch = PitchOf(x.fibers());
  for (int64_t row = 0; row < x.rows; ++row) {
    const T* from = x.Row<T>(row);
    T* to = y.Row<T>(row);
    const WeightRow<T> scales(scale, row, 1);
    const WeightRow<T> biases(bias, row, -0.0);
    const T* own = affine + (kAlong ? row : 0);
    const T prescale = own[kPrescale * pitch];
    const T shift = own[kShift * pitch];
    const T factor = own[kFactor * pitch];
    const T rest = own[kRest * pitch];
    ForEachVector<T>(x.columns, [=](int64_t i, int64_t left) HWY_ATTR {
      const auto centred = hn::MulAdd(LoadSome<T>(from + i, left),
                                      OfFibers<kAlong>(own + kPrescale * pitch, prescale, i, left),
                                      OfFibers<kAlong>(own + kShift * pitch, shift, i, left));
      const auto standard =
          hn::MulAdd(centred, OfFibers<kAlong>(own + kFactor * pitch, factor, i, left),
                     OfFibers<kAlong>(own + kRest * pitch, rest, i, left));
      StoreSome(hn::MulAdd(standard, scales.At(i, left), biases.At(i, left)), to + i, left);
    });
  }
}

template <typename T>
HWY_FLATTEN void Normalize(const FiberTile& x, const void* affine, const FiberTile& scale,
                           const FiberTile& bias, const FiberTile& y) {
  if (x.along) return NormalizeRowsOf<T, true>(x, static_cast<const T*>(affine), scale, bias, y);
  NormalizeRowsOf<T, false>(x, static_cast<const T*>(affine), scale, bias, y);
}

// Zeros stand for the elements before 0 and from `size` on.
template <typename T>
HWY_INLINE WideVector LoadWithin(const T* values, int64_t first, int64_t size) {
  if (HWY_LIKELY(first >= 0)) return LoadSome<double>(values + first, size - first);
  return hn::SlideUpLanes(kTagOf<double>, LoadSome<double>(values, size), -first);
}

// x / base^beta. Where the vector functions do not reach, each lane takes the C library's.
HWY_INLINE WideVector DivideByPower(WideVector x, WideVector base, double beta) {
  constexpr auto kTag = kTagOf<double>;
  const auto exponent = hn::Mul(hn::Log(kTag, base), hn::Set(kTag, -beta));
  const auto is_normal = hn::And(hn::Gt(base, hn::Set(kTag, 1e-300)), hn::IsFinite(base));
  const auto reached = hn::And(is_normal, hn::Lt(hn::Abs(exponent), hn::Set(kTag, 700)));
  const auto quotient = hn::Mul(x, hn::Exp(kTag, exponent));
  if (HWY_LIKELY(hn::AllTrue(kTag, reached))) return quotient;
  double powers[kLanesOf<double>];
  hn::StoreU(base, kTag, powers);
  for (double& power : powers) power = std::pow(power, beta);
  return hn::IfThenElse(reached, quotient, hn::Div(x, hn::LoadU(kTag, powers)));
}

template <typename T>
HWY_FLATTEN void LocalResponse(const LrnParams& params, const void* given_x, int64_t size,
                               int64_t spacing, int64_t begin, int64_t end, void* y) {
  constexpr auto kTag = kTagOf<double>;
  const auto* x = static_cast<const T*>(given_x);
  const int64_t before = std::min(params.before, size / spacing) * spacing;
  const int64_t after = std::min(params.after, size / spacing) * spacing;
  for (int64_t i = begin; i < end; i += kLanesOf<double>) {
    auto squares = hn::Zero(kTag);
    for (int64_t first = i - before; first <= i + after && first < size; first += spacing) {
      if (first <= -kLanesOf<double>) continue;
      const auto neighbour = LoadWithin(x, first, size);
      squares = hn::MulAdd(neighbour, neighbour, squares);
    }
    const auto base = hn::MulAdd(squares, hn::Set(kTag, params.scale), hn::Set(kTag, params.bias));
    StoreSome(DivideByPower(LoadSome<double>(x + i, end - i), base, params.beta),
              static_cast<T*>(y) + i, end - i);
  }
}

template <typename T>
constexpr NormalizeRows kNormalizeRows = {Exponentials<T>, Normalize<T>, LocalResponse<T>};

const NormalizeRows* FindNormalizeRows(DType lanes) {
  return lanes == DType::kF32 ? &kNormalizeRows<float> : &kNormalizeRows<double>;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindNormalizeRows);

const NormalizeRows& BestNormalizeRows(DType lanes) {
  return *TENON_DISPATCH(FindNormalizeRows)(lanes);
}

}  // namespace tenon::simd
#endif
