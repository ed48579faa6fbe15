// Matrix products and convolutions of quantised tensors. Their integer sums are exact.
#ifndef TENON_CORE_OPS_QUANTIZED_QUANTIZED_PRODUCTS_H_
#define TENON_CORE_OPS_QUANTIZED_QUANTIZED_PRODUCTS_H_

#include <span>

#include "core/ops/nn/conv.h"
#include "core/ops/nn/matmul.h"

namespace tenon {

// Which inputs of an integer product are what, with 0 for those that the operator lacks. Products
// have MatMulParams and convolutions ConvParams. The result is
//
//   (sum + sum_bias) * alpha * left_scale * right_scale + real_bias
//
// as a code if an output scale is given, else as a float if there are scales, else as the sum.
struct QuantizedInputs {
  static QuantizedInputs Of(const OpDef& def);
  // Absent for 0.
  static View At(std::span<const View> inputs, size_t input) {
    return input != 0 ? inputs[input] : View();
  }

  size_t right = 1;
  size_t left_zero = 2;
  size_t right_zero = 3;
  size_t left_scale = 0;
  size_t right_scale = 0;
  size_t output_scale = 0;
  size_t output_zero = 0;
  size_t sum_bias = 0;
  size_t real_bias = 0;
};

// A scale or zero point of one value, or of one for each row or column, seen as (batch..., m, n).
Layout PerRow(const MatMulParams& params, const Layout& values);
Layout PerColumn(const MatMulParams& params, const Layout& values);

// MatMulNBits: floats times the transpose of an (n, k) matrix whose codes share a scale by block.
// Each row of codes, and of packed zero points, starts on a byte, lowest bits first.
//
// MatMulBnb4 has no zero points, groups or bias. Its codes pick from 16 levels, highest bits first,
// and its bytes and blocks run on from one row into the next.
//
// The private GatherBlockColumns takes indices in the place of MatMulNBits' floats, and gives those
// of the n rows of weights. An index outside them gives zeros.
struct BlockProductParams {
  enum Input : size_t { kA, kCodes, kScales, kZeros, kGroups, kBias };
  enum class Coding { kLinear, kFp4, kNf4 };

  // Code `i` of a row that has so many, in dense bytes.
  int Code(const View& rows, int64_t row, int64_t length, int64_t i) const {
    const uint8_t* bytes = rows.as<uint8_t>() + row * ((length * bits + 7) / 8);
    return (bytes[i * bits / 8] >> (i * bits % 8)) & ((1 << bits) - 1);
  }
  // For zero points that are bytes, or absent.
  int PackedZero(const View& zeros, int64_t row, int64_t block) const {
    return zeros.present() ? Code(zeros, row, blocks, block) : 1 << (bits - 1);
  }

  int64_t rows = 0;
  int64_t k = 0;
  int64_t n = 0;
  int bits = 4;
  int64_t block_size = 0;
  int64_t blocks = 0;  // In each row.
  Coding coding = Coding::kLinear;
  // With `accuracy_level` 4, each run of this many activations becomes int8 first. Otherwise 0.
  int64_t activation_group = 0;
};

std::span<const OpDef> QuantizedProductOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_QUANTIZED_QUANTIZED_PRODUCTS_H_
