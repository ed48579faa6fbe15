// The vector loop of CausalConvWithState.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_CAUSAL_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_CAUSAL_ROWS_H_

#include <cstdint>

#include "core/kernels/simd/common/rows.h"

namespace tenon::simd {

// A row for each channel.
struct CausalBlock {
  int64_t channels = 0;
  int64_t length = 0;
  int64_t taps = 0;
  int64_t dilation = 0;
  bool silu = false;
  ConstRows joined;  // The past and then the input. It is read in whole vectors.
  const float* weights = nullptr;
  const float* bias = nullptr;  // May be null.
  float* result = nullptr;
};

void ConvolveCausally(const CausalBlock& block);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_CAUSAL_ROWS_H_
