// Conv and the private FusedConv: X (N, C, spatial...), W (M, C / groups, kernel...), B (M).
#ifndef TENON_CORE_OPS_NN_CONV_H_
#define TENON_CORE_OPS_NN_CONV_H_

#include <cstdint>
#include <span>

#include "core/ops/nn/activation.h"
#include "core/ops/nn/window.h"
#include "core/ops/schema/op_def.h"

namespace tenon {

struct ConvParams {
  int64_t group_input_channels() const { return input_channels / groups; }
  int64_t group_output_channels() const { return output_channels / groups; }
  // Before a residual broadcasts it.
  Dims ProductShape() const {
    Dims shape = {batch, output_channels};
    shape.append(window.output);
    return shape;
  }

  int64_t batch = 0;
  int64_t groups = 1;
  int64_t input_channels = 0;  // Of all groups together.
  int64_t output_channels = 0;
  Window window;
  Activation activation;
};

// FusedConv's `gate`, (N, C, 1...), multiplies X first, as in a squeeze-and-excite block. The
// convolution must then be pointwise.
inline constexpr size_t kGateInput = 4;
inline View GateOf(std::span<const View> inputs) {
  return inputs.size() > kGateInput ? inputs[kGateInput] : View();
}

// Sets the parameters and the output for input 0 and the input at `weights`.
absl::Status ResolveConv(Problem& problem, size_t weights);

std::span<const OpDef> ConvOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_CONV_H_
