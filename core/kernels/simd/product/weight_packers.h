// The packers that a product shares with the embedding that is tied to it.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_WEIGHT_PACKERS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_WEIGHT_PACKERS_H_

#include "core/kernels/algorithm.h"
#include "core/kernels/simd/product/packed_matrix.h"

namespace tenon::simd {

struct PackedProduct : PackedWeights {
  static const PackedMatrix& Of(const KernelResources& resources) {
    return static_cast<const PackedProduct*>(resources.packed)->matrix;
  }

  PackedMatrix matrix;
};

// Each makes a PackedProduct.
extern const Packer kMatrixPacker;
extern const Packer kBlockPacker;

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_WEIGHT_PACKERS_H_
