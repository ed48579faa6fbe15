// Elementwise vector loops on codes, for MapRows. Each dtype is u8, i8, u16 or i16.
#ifndef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_QUANTIZE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_QUANTIZE_ROWS_H_

#include "core/kernels/simd/elementwise/row_map.h"

namespace tenon::simd {

struct QuantizeRows {
  RowFunction quantize;  // The coefficients are the scale and the zero point, as in the next.
  RowFunction dequantize;
  // The two inputs' zero points, their factors, and the output's zero point. A product has one
  // factor.
  RowFunction add;
  RowFunction multiply;
};

// For the best instruction set that is allowed.
const QuantizeRows& BestQuantizeRows(DType codes);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_QUANTIZE_ROWS_H_
