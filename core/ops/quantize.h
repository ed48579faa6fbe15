// Quantised tensors, whose codes mean (code - zero point) * scale, and the operators on them.
// Integer sums are exact, and rounding to a code is half to even.
#ifndef TENON_CORE_OPS_QUANTIZE_H_
#define TENON_CORE_OPS_QUANTIZE_H_

#include <cstdint>
#include <span>

#include "core/ops/conv.h"
#include "core/ops/matmul.h"

namespace tenon {

// QuantizeLinear and DequantizeLinear.
struct QuantizeParams {
  // The index into the scale and the zero point that serves an element.
  Dims ScaleIndex(const Dims& element) const;

  int axis = -1;           // -1: one scale serves the tensor.
  int64_t block_size = 0;  // 0: one scale serves each index along the axis.
};

// Which inputs of an integer product are what; the QLinear forms have all of them. Products have
// MatMulParams and convolutions ConvParams.
struct QuantizedInputs {
  static QuantizedInputs Of(const OpDef& def);
  bool requantizes() const { return output_scale != 0; }

  size_t right = 1;
  size_t left_zero = 2;
  size_t right_zero = 3;
  size_t left_scale = 0;
  size_t right_scale = 0;
  size_t output_scale = 0;
  size_t output_zero = 0;
};

// A scale or zero point of one value, or of one for each row or column, seen as (batch..., m, n).
Layout PerRow(const MatMulParams& params, const Layout& values);
Layout PerColumn(const MatMulParams& params, const Layout& values);

std::span<const OpDef> QuantizeOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_QUANTIZE_H_
