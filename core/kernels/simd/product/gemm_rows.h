// The vector loops of matrix products. B comes in panels: for each step of depth in turn, one row
// of `panel_width` columns, padded with zeros.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_GEMM_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_GEMM_ROWS_H_

#include <cstdint>
#include <limits>

#include "core/kernels/simd/common/rows.h"

namespace tenon::simd {

// c = clamp(start + a x b + residual). Each sum runs in the order of depth, whatever the shape.
struct GemmBlock {
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t depth = 0;
  ConstRows a;
  const float* panels = nullptr;  // One after another. What follows the last is prefetched.
  ConstRows start;                // A bias, with a stride of 0, or `c` itself, or null.
  ConstRows residual;             // May be null.
  Rows c;
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
};

struct GemmRows {
  static constexpr int64_t kTileRows = 6;
  // How far `copy` may read and write past the end of a row, in elements.
  static constexpr int64_t kOverrun = 16;
  static constexpr int64_t kMaxPanelWidth = 32;

  int64_t target;  // Highway's bit for the instruction set.
  int64_t panel_width;
  void (*multiply)(const GemmBlock& block);
  void (*copy)(ConstRows from, Rows to, int64_t rows, int64_t columns);
  // The same, with each column times its factor.
  void (*copy_scaled)(ConstRows from, const float* factors, Rows to, int64_t rows, int64_t columns);
};

// For the best instruction set that is allowed.
const GemmRows& BestGemmRows();

// The most depth at which a panel leaves half of a 32 KB L1 cache to the other operand.
constexpr int64_t MaxPanelDepth(int64_t panel_width) { return panel_width > 16 ? 128 : 256; }

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_GEMM_ROWS_H_
