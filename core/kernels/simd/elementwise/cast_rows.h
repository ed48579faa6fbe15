// Conversions between the common dtypes, with the same bits as ConvertElement.
#ifndef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_CAST_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_CAST_ROWS_H_

#include "core/kernels/simd/elementwise/row_map.h"

namespace tenon::simd {

// Null for a pair that has none.
RowFunction CastRow(DType from, DType to);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_CAST_ROWS_H_
