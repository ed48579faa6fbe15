// XNNPACK's convolution, split into the weights that a Model shares and the operator that a Runner
// owns. Products with a constant matrix use it too, as 1x1 convolutions: the fully-connected
// operator runs the same kernels, but drops to one five times slower when it has few outputs.
#ifndef TENON_CORE_KERNELS_XNNPACK_CONVOLUTION_H_
#define TENON_CORE_KERNELS_XNNPACK_CONVOLUTION_H_

#include <cstdint>

#include "core/kernels/algorithm.h"
#include "core/kernels/xnnpack/library.h"
#include "core/kernels/xnnpack/plane_window.h"
#include "core/kernels/xnnpack/weights_cache.h"
#include "core/ops/nn/activation.h"

namespace tenon::xnnpack {

// No count may be 0.
struct Filter {
  // XNNPACK refuses a bound that is NaN.
  static bool CanFuse(const Activation& activation);

  // The terms of one output's sum.
  int64_t depth() const { return group_inputs * window.y.kernel * window.x.kernel; }

  PlaneWindow window;
  int64_t groups = 1;
  int64_t group_inputs = 0;
  int64_t group_outputs = 0;
  Activation activation;
};

struct PackedFilter {
  // The weights are (outputs, height, width, group inputs). The bias may be null.
  static absl::StatusOr<PackedFilter> Pack(const Filter& filter, const float* weights,
                                           const float* bias, const AllocatorPtr& allocator);

  Filter filter;
  Buffer data;
};

// Input and output are channels-last.
class Convolution {
 public:
  Convolution(const PackedFilter& packed, const KernelResources& resources, uint32_t flags = 0);

  // Returns the workspace's size. The window may differ from the packed one in its pads, unless the
  // kernel is 1x1. The input must not be empty, nor smaller than the kernel once padded.
  absl::StatusOr<size_t> Reshape(const PlaneWindow& window, int64_t batch, int64_t height,
                                 int64_t width);
  absl::Status Run(const float* input, float* output, std::byte* workspace);

 private:
  absl::Status Recreate();

  Filter filter_;
  AllocatorPtr allocator_;
  uint32_t flags_;
  pthreadpool pool_;
  WeightsCache cache_;
  OperatorPtr op_;
};

}  // namespace tenon::xnnpack

#endif  // TENON_CORE_KERNELS_XNNPACK_CONVOLUTION_H_
