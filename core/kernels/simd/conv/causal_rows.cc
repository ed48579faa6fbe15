#include "core/kernels/simd/conv/causal_rows.h"

#include "core/base/interrupt.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/conv/causal_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

void ConvolveCausalRows(const CausalBlock& block) {
  InterruptPoller poller;
  for (int64_t channel = 0; channel < block.channels; ++channel) {
    const float* weights = block.weights + channel * block.taps;
    for (int64_t i = 0; i < block.length; i += kLanes) {
      if (poller.Interrupted(block.taps)) return;
      const float* first = block.joined.At(channel, i).data;
      Floats sum = Splat(block.bias != nullptr ? block.bias[channel] : 0);
      for (int64_t tap = 0; tap < block.taps; ++tap)
        sum = hn::MulAdd(Load(first + tap * block.dilation), Splat(weights[tap]), sum);
      StoreSome(sum, block.result + channel * block.length + i, block.length - i);
    }
  }
  // SiLU is a pass over all rows at once, as a decoding step has only one value in each.
  const int64_t count = block.silu ? block.channels * block.length : 0;
  for (int64_t i = 0; i < count; i += kLanes) {
    const Floats sum = LoadSome<float>(block.result + i, count - i);
    StoreSome(Logistic(sum, sum), block.result + i, count - i);
  }
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ConvolveCausalRows);

void ConvolveCausally(const CausalBlock& block) { TENON_DISPATCH(ConvolveCausalRows)(block); }

}  // namespace tenon::simd
#endif
