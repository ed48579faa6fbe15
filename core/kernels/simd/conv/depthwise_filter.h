// The packed weights of a depthwise convolution of one or two axes.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_FILTER_H_
#define TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_FILTER_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

class DepthwiseFilter {
 public:
  // Whether weights of this shape are (channels, 1, taps...) for the operator's groups, and its
  // window is one that the loops take.
  static bool Fits(const Operator& op, const Dims& weights);
  // `weights` is dense (channels, taps), and `bias` may be null. Both have values of 32 bits.
  static absl::StatusOr<DepthwiseFilter> Pack(const void* weights, const void* bias,
                                              int64_t channels, int64_t taps,
                                              const AllocatorPtr& allocator);

  // As DepthwiseBlock takes it, for the slab that starts at a channel.
  const std::byte* Slab(int64_t channel) const {
    return values_.data() + 4 * channel * (1 + taps_);
  }

 private:
  int64_t taps_ = 0;
  Buffer values_;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_FILTER_H_
