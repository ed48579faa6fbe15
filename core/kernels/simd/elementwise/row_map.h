// Runs a function of contiguous rows over operands of any strides, with broadcasting. An operand
// that is not contiguous passes through a small buffer, so each function is compiled only once
// for each instruction set.
#ifndef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ROW_MAP_H_
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ROW_MAP_H_

#include <array>
#include <cstdint>
#include <span>

#include "core/base/thread_pool.h"
#include "core/kernels/simd/common/strided_loop.h"
#include "core/tensor/view.h"

namespace tenon::simd {

inline constexpr int kMaxRowInputs = StridedLoop::kMaxOperands - 1;

using Coefficients = std::array<float, 5>;

struct Row {
  std::array<const void*, kMaxRowInputs> inputs{};
  void* output = nullptr;  // May be one of the inputs.
  int64_t count = 0;
  Coefficients coefficients{};
};

// Touches nothing past the rows' ends, and treats an element alike wherever it lies.
using RowFunction = void (*)(const Row& row);

void MapRows(RowFunction function, const Coefficients& coefficients, std::span<const View> inputs,
             const View& output, const Threads& threads);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ROW_MAP_H_
