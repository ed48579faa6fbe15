#include "core/kernels/xnnpack/algorithms.h"

#include "core/kernels/xnnpack/families.h"

namespace tenon::xnnpack {

std::vector<const Algorithm*> Algorithms() {
  return {
      &kConv,        &kConvTransient, &kConvUnfolded, &kDeconv,  &kFullyConnected,
      &kBatchMatMul, &kMaxPool,       &kAveragePool,  &kSoftmax, &kBinary,
  };
}

}  // namespace tenon::xnnpack
