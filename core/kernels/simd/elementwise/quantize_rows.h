// The vector loops on codes of 8 or 16 bits.
#ifndef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_QUANTIZE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_QUANTIZE_ROWS_H_

#include <cstdint>

#include "core/kernels/simd/elementwise/block.h"

namespace tenon::simd {

// For the sum or product of two tensors of codes. A product has one factor.
struct CodeTerms {
  float a_zero;
  float b_zero;
  float a_factor;
  float b_factor;
  float zero;
};

// kQuantize and kDequantize. For bytes also kAdd and kMul from codes to codes, whose third operand
// points at their CodeTerms.
Loop FindCodeLoop(Primitive primitive, DType dtype);

struct Range {
  float low = 0;
  float high = 0;
};

// Both ends are NaN if a value is.
Range RangeWithZero(const float* values, int64_t count);

// kQuantize on one dense row.
void QuantizeRow(const float* values, int64_t count, float scale, float zero, DType dtype,
                 void* codes);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_QUANTIZE_ROWS_H_
