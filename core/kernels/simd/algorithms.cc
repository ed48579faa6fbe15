#include "core/kernels/simd/algorithms.h"

#include <span>

#include "core/kernels/simd/attention/algorithms.h"
#include "core/kernels/simd/conv/algorithms.h"
#include "core/kernels/simd/elementwise/algorithms.h"
#include "core/kernels/simd/image/algorithms.h"
#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/ordering/algorithms.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/recurrent/algorithms.h"
#include "core/kernels/simd/reduce/algorithms.h"
#include "core/kernels/simd/sampling/algorithms.h"
#include "core/kernels/simd/signal/algorithms.h"

namespace tenon::simd {

std::vector<const Algorithm*> Algorithms() {
  // A convolution's special forms come before the general product.
  const std::span<const Algorithm* const> families[] = {
      kSamplingAlgorithms,  kImageAlgorithms,    kMovementAlgorithms, kElementwiseAlgorithms,
      kReduceAlgorithms,    kConvAlgorithms,     kProductAlgorithms,  kAttentionAlgorithms,
      kRecurrentAlgorithms, kOrderingAlgorithms, kSignalAlgorithms,
  };
  std::vector<const Algorithm*> all;
  for (const auto family : families) all.insert(all.end(), family.begin(), family.end());
  return all;
}

}  // namespace tenon::simd
