// The gates of one LSTM step, with its default activations.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_RECURRENT_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_RECURRENT_ROWS_H_

#include <cstdint>

namespace tenon::simd {

// `gates` holds the sums for i, o, f and c. Updates both states.
void StepLstm(const float* gates, int64_t size, float* hidden, float* cell);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_RECURRENT_ROWS_H_
