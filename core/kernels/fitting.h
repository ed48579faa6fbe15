// The `applies` and `arrange` functions that several algorithms have in common.
#ifndef TENON_CORE_KERNELS_FITTING_H_
#define TENON_CORE_KERNELS_FITTING_H_

#include <algorithm>

#include "core/ops/nn/softmax.h"
#include "core/ops/nn/window.h"
#include "core/ops/schema/problem.h"

namespace tenon {

inline bool IsF32(const Problem& problem) { return problem.inputs[0].dtype == DType::kF32; }

inline bool IsF32OrF64(const Problem& problem) {
  return DTypeSet{DType::kF32, DType::kF64}.contains(problem.inputs[0].dtype);
}

inline void ArrangeDense(Problem& problem) {
  for (View& input : problem.inputs)
    input.strides = Layout::Dense(input.dtype, input.shape).strides;
  for (Layout& output : problem.outputs) output = Layout::Dense(output.dtype, output.shape);
}

inline void MakeRowsDense(Layout& layout) {
  if (layout.rank() > 0 && layout.shape.back() > 1 && layout.strides.back() != 1)
    layout = Layout::Dense(layout.dtype, layout.shape);
}

// Input 0 and output 0.
inline void ArrangeChannelsLast(Problem& problem) {
  for (Layout* layout : {static_cast<Layout*>(problem.inputs.data()), problem.outputs.data()}) {
    *layout = Layout::ChannelsLast(layout->dtype, layout->shape);
  }
}

// Input and output become compact and alike, with the axis innermost and the others as they were.
inline void ArrangeSoftmax(Problem& problem) {
  View& input = problem.inputs[0];
  Dims order = input.StrideOrder();
  int64_t* place = std::ranges::find(order, problem.params<SoftmaxParams>().axis);
  std::rotate(place, place + 1, order.end());
  problem.outputs[0] = Layout::InOrder(input.dtype, input.shape, order);
  input.strides = problem.outputs[0].strides;
}

// Fast pools sum in f32, and a longer sum would drift.
inline constexpr int64_t kMostAveragedTaps = 1024;

// Whether it has no gaps, and covers some input wherever it lies.
inline bool IsSolid(const Window& window) {
  for (int axis = 0; axis < window.rank(); ++axis) {
    if (window.dilations[axis] != 1 || window.input[axis] == 0 ||
        window.pads_begin[axis] >= window.kernel[axis] ||
        window.Source(axis, window.output[axis] - 1, 0) >= window.input[axis]) {
      return false;
    }
  }
  return true;
}

}  // namespace tenon

#endif  // TENON_CORE_KERNELS_FITTING_H_
