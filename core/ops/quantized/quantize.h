// Quantised tensors, whose codes mean (code - zero point) * scale, and the elementwise
// operators on them. Rounding to a code is half to even.
#ifndef TENON_CORE_OPS_QUANTIZED_QUANTIZE_H_
#define TENON_CORE_OPS_QUANTIZED_QUANTIZE_H_

#include <cstdint>
#include <span>

#include "core/ops/schema/problem.h"

namespace tenon {

// QuantizeLinear and DequantizeLinear.
struct QuantizeParams {
  // The index into the scale and the zero point that serves an element.
  Dims ScaleIndex(const Dims& element) const;

  int axis = -1;           // -1: one scale serves the tensor.
  int64_t block_size = 0;  // 0: one scale serves each index along the axis.
};

// QLinearAdd and QLinearMul. Each scale and zero point has one value.
struct QuantizedBinaryParams {
  enum Input : size_t { kA, kAScale, kAZero, kB, kBScale, kBZero, kOutputScale, kOutputZero };

  bool multiplies = false;
};

inline constexpr DTypeSet kByteCodes = {DType::kU8, DType::kI8};
// The most products of such codes whose sum always fits i32.
inline constexpr int64_t kDeepestExactSum = INT32_MAX / (255 * 255);

// Passes a zero point that is absent.
absl::Status CheckZeroPoint(const Problem& problem, size_t zero_point, DType codes);

std::span<const OpDef> QuantizeOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_QUANTIZED_QUANTIZE_H_
