// The sliding window of convolution and pooling. Its geometry is worked out here and nowhere else.
#ifndef TENON_CORE_OPS_NN_WINDOW_H_
#define TENON_CORE_OPS_NN_WINDOW_H_

#include <cstdint>

#include "core/ops/schema/operator.h"
#include "core/tensor/dims.h"

namespace tenon {

// Each member has one entry for each spatial axis. auto_pad is already turned into pads.
struct Window {
  int rank() const { return kernel.size(); }

  // The input coordinate under a tap. Outside [0, input) it is padding.
  int64_t Source(int axis, int64_t position, int64_t tap) const {
    return position * strides[axis] - pads_begin[axis] + tap * dilations[axis];
  }

  // From the first tap to the last, inclusive.
  int64_t Span(int axis) const { return (kernel[axis] - 1) * dilations[axis] + 1; }

  // How far ceil_mode takes the last window past the end padding. No average counts those taps.
  int64_t Overhang(int axis) const;

  bool HasPadding() const;
  // Each output has one tap, on the input at its own place.
  bool IsPointwise() const {
    return kernel.product() == 1 && strides.product() == 1 && !HasPadding();
  }

  Dims input;
  Dims output;
  Dims kernel;
  Dims strides;
  Dims dilations;
  Dims pads_begin;
  Dims pads_end;
};

// Reads `strides`, `dilations`, `pads`, `auto_pad` and `ceil_mode`; `input` is the spatial shape.
absl::StatusOr<Window> ResolveWindow(const Operator& op, const Dims& input, const Dims& kernel);

// The window of the operator that a transposed one undoes: its `output` is the given spatial shape,
// and its `input` is the result's. Also reads `output_padding` and `output_shape`. Where the result
// runs past the last tap, `pads_end` is negative.
absl::StatusOr<Window> ResolveTransposedWindow(const Operator& op, const Dims& output,
                                               const Dims& kernel);

// One window over the whole input.
Window WholeWindow(const Dims& input);

inline constexpr AttributeSpec kAutoPadAttribute = {"auto_pad", AttributeType::kString, "NOTSET",
                                                    "NOTSET,SAME_UPPER,SAME_LOWER,VALID"};

// A window with leading axes of length 1 added, up to a rank.
Window WithRank(Window window, int rank);

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_WINDOW_H_
