#include "core/kernels/simd/signal/butterfly_rows.h"

#include "core/base/interrupt.h"
#include "core/kernels/simd/common/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/signal/butterfly_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Tag>
struct Pair {
  HWY_INLINE Pair operator+(const Pair& other) const {
    return {hn::Add(real, other.real), hn::Add(imaginary, other.imaginary)};
  }
  HWY_INLINE Pair operator-(const Pair& other) const {
    return {hn::Sub(real, other.real), hn::Sub(imaginary, other.imaginary)};
  }
  HWY_INLINE Pair operator*(double factor) const {
    const auto factors = hn::Set(Tag(), factor);
    return {hn::Mul(real, factors), hn::Mul(imaginary, factors)};
  }
  HWY_INLINE Pair TimesI() const { return {hn::Neg(imaginary), real}; }

  hn::Vec<Tag> real;
  hn::Vec<Tag> imaginary;
};

// The operands of the butterflies at one position in a vector of transforms.
template <typename Tag>
struct Wings {
  HWY_INLINE Pair<Tag> Load(int64_t input) const {
    const int64_t at = lane + pass.stride * (position + input * pass.length);
    return {hn::LoadU(Tag(), from.real + at), hn::LoadU(Tag(), from.imaginary + at)};
  }

  HWY_INLINE void Store(int64_t output, Pair<Tag> value) const {
    if (output != 0) {
      const Complex twiddle = pass.roots[position * output * pass.root_step];
      value = value * twiddle.real + value.TimesI() * twiddle.imaginary;
    }
    const int64_t at = lane + pass.stride * (position * pass.radix + output);
    hn::StoreU(value.real, Tag(), to.real + at);
    hn::StoreU(value.imaginary, Tag(), to.imaginary + at);
  }

  FftPass pass;
  SplitComplex from;
  SplitComplex to;
  int64_t position = 0;
  int64_t lane = 0;
};

// Inputs j and radix - j meet conjugate roots, as do those outputs, which halves the products.
template <int kMostRadix, typename Tag>
HWY_INLINE void OddButterfly(const Wings<Tag>& wings, int64_t radix) {
  const int64_t half = radix / 2;
  const int64_t step = wings.pass.length * wings.pass.root_step;
  const Pair<Tag> first = wings.Load(0);
  Pair<Tag> sums[kMostRadix / 2];
  Pair<Tag> differences[kMostRadix / 2];
  Pair<Tag> total = first;
#pragma GCC unroll 2
  for (int64_t j = 0; j < half; ++j) {
    const Pair<Tag> a = wings.Load(j + 1);
    const Pair<Tag> b = wings.Load(radix - 1 - j);
    sums[j] = a + b;
    differences[j] = a - b;
    total = total + sums[j];
  }
  wings.Store(0, total);
#pragma GCC unroll 2
  for (int64_t k = 1; k <= half; ++k) {
    Pair<Tag> even = first;
    Pair<Tag> odd = {hn::Zero(Tag()), hn::Zero(Tag())};
    int64_t phase = 0;
#pragma GCC unroll 2
    for (int64_t j = 0; j < half; ++j) {
      phase += phase + k < radix ? k : k - radix;
      const Complex root = wings.pass.roots[phase * step];
      even = even + sums[j] * root.real;
      odd = odd + differences[j] * root.imaginary;
    }
    wings.Store(k, even + odd.TimesI());
    wings.Store(radix - k, even - odd.TimesI());
  }
}

// kLargestRadix stands for any odd one.
template <int kRadix, typename Tag>
HWY_INLINE void Butterfly(const Wings<Tag>& wings) {
  if constexpr (kRadix == 2) {
    const Pair<Tag> a = wings.Load(0);
    const Pair<Tag> b = wings.Load(1);
    wings.Store(0, a + b);
    wings.Store(1, a - b);
  } else if constexpr (kRadix == 4) {
    const Pair<Tag> in[] = {wings.Load(0), wings.Load(1), wings.Load(2), wings.Load(3)};
    const Pair<Tag> turned = (in[1] - in[3]).TimesI();
    wings.Store(0, (in[0] + in[2]) + (in[1] + in[3]));
    wings.Store(1, (in[0] - in[2]) - turned);
    wings.Store(2, (in[0] + in[2]) - (in[1] + in[3]));
    wings.Store(3, (in[0] - in[2]) + turned);
  } else {
    OddButterfly<kRadix>(wings, kRadix == kLargestRadix ? wings.pass.radix : kRadix);
  }
}

template <int kRadix, typename Tag>
void Sweep(Wings<Tag> wings) {
  constexpr int64_t kStep = hn::MaxLanes(Tag());
  InterruptPoller poller;
  for (; wings.position < wings.pass.length; ++wings.position) {
    if (poller.Interrupted(wings.pass.stride)) return;
    for (wings.lane = 0; wings.lane < wings.pass.stride; wings.lane += kStep)
      Butterfly<kRadix>(wings);
  }
}

template <typename Tag>
void SweepByRadix(const Wings<Tag>& wings) {
  if (wings.pass.radix == 2) return Sweep<2>(wings);
  if (wings.pass.radix == 4) return Sweep<4>(wings);
  if (wings.pass.radix == 5) return Sweep<5>(wings);
  Sweep<kLargestRadix>(wings);
}

void RunPass(const FftPass& pass, SplitComplex from, SplitComplex to) {
  using Tag = hn::ScalableTag<double>;
  if (pass.stride % hn::MaxLanes(Tag()) == 0) return SweepByRadix<Tag>({pass, from, to});
  SweepByRadix<hn::CappedTag<double, 1>>({pass, from, to});
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(RunPass);

void RunButterflies(const FftPass& pass, SplitComplex from, SplitComplex to) {
  TENON_DISPATCH(RunPass)(pass, from, to);
}

}  // namespace tenon::simd
#endif
