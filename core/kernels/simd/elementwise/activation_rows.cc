#include "core/kernels/simd/elementwise/activation_rows.h"

#include <limits>
#include <utility>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/elementwise/activation_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// A few vectors at a time, so that their long chains of arithmetic overlap.
template <typename Function>
HWY_INLINE void Map(Rows values, int64_t rows, int64_t columns, const Function& function) {
  if (values.stride == columns) columns *= std::exchange(rows, 1);
  for (; columns == kPanel && rows >= 2; rows -= 2) {
    Tile<2, 2> tile;
    Rows from = values;
    Sweep(tile, from, [&](Floats& x, const float* place) HWY_ATTR { x = function(Load(place)); });
    Sweep(tile, values, [](Floats& x, float* place) HWY_ATTR { Store(x, place); });
  }
  for (; rows > 0; --rows, values.data += values.stride) {
    int64_t i = 0;
    for (; i + 4 * kLanes <= columns; i += 4 * kLanes) {
      Tile<1, 4> tile;
      tile.ForEach([&](Floats& x, int /*row*/, int64_t j)
                       HWY_ATTR { x = function(Load(values.data + i + j)); });
      tile.ForEach([&](Floats& x, int /*row*/, int64_t j)
                       HWY_ATTR { Store(x, values.data + i + j); });
    }
    for (; i < columns; i += kLanes) {
      StoreUpTo(function(LoadUpTo(values.data + i, columns - i)), values.data + i, columns - i);
    }
  }
}

// numerator / (1 + exp(-x))
HWY_INLINE Floats Logistic(Floats numerator, Floats x) {
  // Past -80 it adds nothing to 1.
  const Floats power = QuickExp(AtLeast(hn::Neg(x), Splat(-80)));
  return hn::Div(numerator, hn::IfThenElse(hn::Lt(x, Splat(kLeastExponent)),
                                           Splat(std::numeric_limits<float>::infinity()),
                                           hn::Add(Splat(1), power)));
}

}  // namespace

HWY_FLATTEN void ActivateRows(const Activation& activation, Rows values, int64_t rows,
                              int64_t columns) {
  using enum Activation::Kind;
  constexpr auto kTanhScale =
      static_cast<float>(2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
  const auto map = [&](const auto& function) HWY_ATTR { Map(values, rows, columns, function); };
  const Floats zero = hn::Zero(kFloatTag);
  const Floats low = Splat(activation.min);
  const Floats high = Splat(activation.max);
  const Floats slope = Splat(activation.slope);
  const Floats offset = Splat(activation.offset);
  switch (activation.kind) {
    case kClip:
      return map([=](Floats x) HWY_ATTR { return Between(x, low, high); });
    case kGelu:
      return map([](Floats x) HWY_ATTR { return Gelu(x); });
    case kGeluTanh:
      return map([](Floats x) HWY_ATTR {
        return Logistic(x,
                        hn::Mul(x, Polynomial(hn::Mul(x, x), 0.044715F * kTanhScale, kTanhScale)));
      });
    case kHardSigmoid:
      return map([=](Floats x)
                     HWY_ATTR { return Between(hn::MulAdd(x, slope, offset), zero, Splat(1)); });
    case kHardSwish:
      return map([=](Floats x) HWY_ATTR {
        return hn::Mul(x, Between(hn::MulAdd(x, Splat(1.0F / 6), Splat(0.5F)), zero, Splat(1)));
      });
    case kLeakyRelu:
      return map([=](Floats x)
                     HWY_ATTR { return hn::IfThenElse(hn::Lt(x, zero), hn::Mul(x, slope), x); });
    case kSigmoid:
      return map([](Floats x) HWY_ATTR { return Logistic(Splat(1), x); });
    case kSwish:
      return map([](Floats x) HWY_ATTR { return Logistic(x, x); });
  }
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ActivateRows);

void Activate(const Activation& activation, Rows values, int64_t rows, int64_t columns) {
  TENON_DISPATCH(ActivateRows)(activation, values, rows, columns);
}

}  // namespace tenon::simd
#endif
