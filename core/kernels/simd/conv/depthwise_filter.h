// The packed weights of a depthwise convolution of one or two axes.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_FILTER_H_
#define TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_FILTER_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

class DepthwiseFilter {
 public:
  static constexpr int64_t kMaxTaps = 256;

  // Whether weights of this shape are (channels, 1, taps...) for the operator's groups, and its
  // window is one that DepthwiseSweep takes.
  static bool Fits(const Operator& op, const Dims& weights);
  // `weights` is dense (channels, taps), and `bias` may be null.
  static absl::StatusOr<DepthwiseFilter> Pack(const float* weights, const float* bias,
                                              int64_t channels, int64_t taps,
                                              const AllocatorPtr& allocator);

  // For the slab that starts at a channel: a row of the bias, and then a row for each tap.
  const float* Slab(int64_t channel) const {
    return reinterpret_cast<const float*>(values_.data()) + channel * (1 + taps_);
  }

  // If not, even the taps that meet padding count: 0 times such a weight is NaN.
  bool finite() const { return finite_; }

 private:
  bool finite_ = true;
  int64_t taps_ = 0;
  Buffer values_;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_FILTER_H_
