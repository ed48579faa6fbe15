// Fused activations, applied to results that are still in the cache.
#ifndef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ACTIVATION_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ACTIVATION_ROWS_H_

#include "core/kernels/simd/common/rows.h"
#include "core/ops/nn/activation.h"

namespace tenon::simd {

void Activate(const Activation& activation, Rows values, int64_t rows, int64_t columns);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ACTIVATION_ROWS_H_
