#include <cstdint>

#include "core/kernels/naive/common/dot.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/taps.h"
#include "core/kernels/naive/nn/epilogue.h"
#include "core/ops/nn/conv.h"

namespace tenon::naive {
namespace {

absl::Status RunConv(const KernelArgs& args) {
  const auto& params = args.problem.params<ConvParams>();
  const View& x = args.inputs[0];
  const View& w = args.inputs[1];
  const Reals bias(args.inputs[2]);

  const Reals gate(GateOf(args.inputs));
  const DotFunction<double> dot = RealDotFor(x.dtype);
  const int64_t depth = params.group_input_channels();
  StoreProduct(args, params.activation, params.ProductShape(), [&](const Dims& index) {
    const int64_t channel = index[1];
    const int64_t group = channel / params.group_output_channels();
    const int64_t x_origin = index[0] * x.strides[0] + group * depth * x.strides[1];
    const int64_t w_origin = channel * w.strides[0];
    double sum = bias.GetOr({channel}, 0);
    if (depth == 0) return sum;  // Empty weights may still have any number of taps.
    ForEachTap(params.window, index, [&](const Dims& tap, const Dims& source) {
      if (gate.view().present()) {
        if (ShouldStop(depth)) return;
        const Reals pixels(x);
        const Reals weights(w);
        for (int64_t c = 0; c < depth; ++c) {
          sum += pixels.Load(x_origin + x.OffsetOf(source) + c * x.strides[1]) *
                 gate.Get({index[0], c}) * weights.Load(w_origin + c * w.strides[1]);
        }
        return;
      }
      sum += dot({x.data, x_origin + x.OffsetOf(source), x.strides[1]},
                 {w.data, w_origin + w.OffsetOf(tap), w.strides[1]}, depth);
    });
    ForEachTapOnPadding(params.window, index, [&](const Dims& tap) {
      constexpr double kZero = 0;  // Its bytes are a zero of any dtype.
      sum += dot({&kZero, 0, 0}, {w.data, w_origin + w.OffsetOf(tap), w.strides[1]}, depth);
    });
    return sum;
  });
  return absl::OkStatus();
}

constexpr Algorithm kAlgorithms[] = {
    {.name = kName, .operators = {"Conv", "FusedConv"}, .attributes = kAttributes, .run = RunConv},
};

}  // namespace

std::span<const Algorithm> ConvAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive
