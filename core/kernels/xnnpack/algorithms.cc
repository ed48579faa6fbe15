#include "core/kernels/xnnpack/algorithms.h"

#include "core/kernels/xnnpack/families.h"

namespace tenon::xnnpack {

std::vector<const Algorithm*> Algorithms() {
#if defined(__x86_64__) || defined(__aarch64__)
  return {
      &kConv,        &kConvTransient, &kConvUnfolded, &kDeconv,  &kFullyConnected,
      &kBatchMatMul, &kMaxPool,       &kAveragePool,  &kSoftmax, &kBinary,
  };
#else
  return {};  // XNNPACK is built for those two CPUs alone.
#endif
}

}  // namespace tenon::xnnpack
