#include "core/kernels/simd/movement/rotary_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/movement/rotary_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/lanes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

constexpr auto kWide = kTagOf<double>;
constexpr int64_t kStep = kLanesOf<double>;

HWY_FLATTEN void RotateHalves(const float* x, Angles angles, int64_t pairs, float* y) {
  ForEachVector<double>(pairs, [=](int64_t i, int64_t left) HWY_ATTR {
    const auto a = LoadSome<double>(x + i, left);
    const auto b = LoadSome<double>(x + pairs + i, left);
    auto cosine = LoadSome<double>(angles.cosines + i, left);
    auto sine = LoadSome<double>(angles.sines + i, left);
    StoreSome(hn::NegMulAdd(b, sine, hn::Mul(a, cosine)), y + i, left);
    if (angles.second != 0) {
      cosine = LoadSome<double>(angles.cosines + angles.second + i, left);
      sine = LoadSome<double>(angles.sines + angles.second + i, left);
    }
    StoreSome(hn::MulAdd(a, sine, hn::Mul(b, cosine)), y + pairs + i, left);
  });
}

HWY_FLATTEN void RotateNeighbours(const float* x, Angles angles, int64_t pairs, float* y) {
  ForEachVector<double>(pairs, [=](int64_t i, int64_t left) HWY_ATTR {
    const auto cosine = LoadSome<double>(angles.cosines + i, left);
    const auto sine = LoadSome<double>(angles.sines + i, left);
    const auto rotate = [=](int64_t done, auto cosine_twice, auto signed_sine) HWY_ATTR {
      const auto both = LoadSome<double>(x + 2 * i + done, 2 * left - done);
      StoreSome(hn::MulAdd(hn::Reverse2(kWide, both), signed_sine, hn::Mul(both, cosine_twice)),
                y + 2 * i + done, 2 * left - done);
    };
    rotate(0, hn::InterleaveWholeLower(kWide, cosine, cosine),
           hn::InterleaveWholeLower(kWide, hn::Neg(sine), sine));
    if (2 * left <= kStep) return;
    rotate(kStep, hn::InterleaveWholeUpper(kWide, cosine, cosine),
           hn::InterleaveWholeUpper(kWide, hn::Neg(sine), sine));
  });
}

Rotation FindRotation(bool interleaved) { return interleaved ? RotateNeighbours : RotateHalves; }

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindRotation);

Rotation BestRotation(bool interleaved) { return TENON_DISPATCH(FindRotation)(interleaved); }

}  // namespace tenon::simd
#endif
