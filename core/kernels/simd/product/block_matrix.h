// The weights of MatMulNBits in panels, as small as they came.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_BLOCK_MATRIX_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_BLOCK_MATRIX_H_

#include "core/kernels/algorithm.h"
#include "core/kernels/simd/product/packed_matrix.h"

namespace tenon::simd {

// For constants that ResolveBlockWeights accepts, with f32 scales and no group indices.
absl::StatusOr<PackedMatrix> PackBlocks(const Constants& constants, const AllocatorPtr& allocator);

// Dequantises one column of the quad formats.
void ReadQuadColumn(const Panels& panels, int64_t column, float* to);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_BLOCK_MATRIX_H_
