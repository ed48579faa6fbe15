// The vector loops of direct convolution, whose vectors run along the pixels of a plane.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_DIRECT_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_DIRECT_ROWS_H_

#include <cstdint>
#include <span>

#include "core/kernels/simd/common/rows.h"

namespace tenon::simd {

// One channel under one tap.
struct DirectTerm {
  int64_t source;  // Its offset in the sheets, for column 0.
  int64_t weight;  // And in a row of the weights.
};

// sums(row, column) = bias[row] + the sum of weights(row, term.weight) * sheets[term.source +
// column].
struct DirectBlock {
  // Each row of sums is written, and the sheets are read, for up to so many columns more.
  static constexpr int64_t kOverrun = 64;

  std::span<const DirectTerm> terms;
  const float* sheets = nullptr;
  ConstRows weights;
  const float* bias = nullptr;  // May be null.
  int64_t rows = 0;
  int64_t columns = 0;
  Rows sums;
  // Null, or sheets that are 0 where a term is to be left out.
  const float* inside = nullptr;
};

void ConvolveDirectly(const DirectBlock& block);

// values = clamp(values + residual), where the residual may be null.
void AddAndClamp(Rows values, ConstRows residual, float min, float max, int64_t rows,
                 int64_t columns);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_DIRECT_ROWS_H_
