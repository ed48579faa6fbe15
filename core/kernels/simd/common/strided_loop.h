// A walk through operands of one shape and any strides, in the first operand's order in memory.
// Axes are merged wherever every operand allows it, so that the innermost runs are long.
#ifndef TENON_CORE_KERNELS_SIMD_COMMON_STRIDED_LOOP_H_
#define TENON_CORE_KERNELS_SIMD_COMMON_STRIDED_LOOP_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "core/tensor/layout.h"

namespace tenon::simd {

struct StridedLoop {
  static constexpr int kMaxOperands = 4;
  using Offsets = std::array<int64_t, kMaxOperands>;  // In bytes.

  static StridedLoop Over(std::span<const Layout> operands);

  // Calls run(offsets, length) for each piece of the innermost axis among positions [begin, end).
  template <typename Function>
  void ForEachRun(int64_t begin, int64_t end, Function run) const {
    const int inner = shape.size() - 1;
    Dims index = IndexAt(shape, begin);
    Offsets offsets{};
    const auto move = [&](int axis, int64_t steps) {
      for (int i = 0; i < kMaxOperands; ++i) offsets[i] += steps * strides[axis][i];
    };
    for (int axis = 0; axis <= inner; ++axis) move(axis, index[axis]);
    while (begin < end) {
      const int64_t length = std::min(shape[inner] - index[inner], end - begin);
      run(offsets, length);
      begin += length;
      move(inner, -index[inner]);
      index[inner] = 0;
      for (int axis = inner - 1; axis >= 0; --axis) {
        const int64_t steps = index[axis] + 1 < shape[axis] ? 1 : -index[axis];
        index[axis] += steps;
        move(axis, steps);
        if (steps == 1) break;
      }
    }
  }

  const Offsets& inner_strides() const { return strides[shape.size() - 1]; }

  Dims shape;  // Outermost first. It has at least one axis.
  std::array<Offsets, kMaxRank> strides{};
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_COMMON_STRIDED_LOOP_H_
