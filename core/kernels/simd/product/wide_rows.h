// Products of 64-bit floats and of 32- and 64-bit integers, which wrap.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_WIDE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_WIDE_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "core/kernels/simd/common/rows.h"
#include "core/tensor/dtype.h"

namespace tenon::simd {

// c = start + a x b, with each sum in the order of depth. Strides count bytes.
struct WideBlock {
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t depth = 0;
  RowsOf<const std::byte> a;
  RowsOf<const std::byte> b;      // Each row is readable up to a whole vector.
  RowsOf<const std::byte> start;  // May be null, or `c` itself.
  RowsOf<std::byte> c;
};

inline constexpr DTypeSet kWideProductDTypes = {DType::kF64, DType::kI32, DType::kU32, DType::kI64,
                                                DType::kU64};

void MultiplyWide(DType dtype, const WideBlock& block);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_WIDE_ROWS_H_
