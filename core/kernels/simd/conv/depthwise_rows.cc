#include "core/kernels/simd/conv/depthwise_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/conv/depthwise_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/store_tile-inl.h"
#include "core/kernels/simd/conv/depthwise_loop-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

struct FloatMath {
  using Sum = Floats;
  static constexpr int64_t kInputBytes = sizeof(float);

  static HWY_INLINE Floats Input(const std::byte* from) {
    return Load(reinterpret_cast<const float*>(from));
  }
  static HWY_INLINE Floats Padding(const DepthwiseBlock& /*block*/) { return hn::Zero(kFloatTag); }
  static HWY_INLINE void Add(Floats input, Floats weight, Floats& sum) {
    AddProduct(input, weight, sum);
  }

  template <int kVectors>
  static HWY_INLINE void Finish(const DepthwiseBlock& block, int64_t pixel, int64_t pixels,
                                int64_t channel, Tile<kTileOutputs, kVectors>& tile) {
    const Destination& to = block.to;
    StoreTile(tile,
              {{},
               to.residual.At(pixel, channel),
               to.rows.At(pixel, channel),
               to.activation.min,
               to.activation.max},
              pixels, block.channels - channel);
  }
};

template <int kTaps, int kStride>
struct Form {
  static void Run(const DepthwiseBlock& block) {
    block.channels > kLanes ? ConvolveLines<FloatMath, kTaps, kStride, kDepthwiseVectors>(block)
                            : ConvolveLines<FloatMath, kTaps, kStride, 1>(block);
  }
};

}  // namespace

int64_t SlabWidth() { return kPanel; }

DepthwiseFunction FindFloats(const Window& window) {
  // ConvNeXt's window of 7 gets a form of its own.
  if (window.kernel[1] == 7 && window.strides[1] == 1 && window.dilations[1] == 1)
    return Form<7, 1>::Run;
  return FormFor<Form>(window);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(SlabWidth);
HWY_EXPORT(FindFloats);

int64_t DepthwiseSlabWidth() { return TENON_DISPATCH(SlabWidth)(); }

DepthwiseFunction FindFloatDepthwise(const Window& window) {
  return TENON_DISPATCH(FindFloats)(window);
}

}  // namespace tenon::simd
#endif
