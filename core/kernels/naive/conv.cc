#include <cstdint>

#include "core/kernels/naive/dot.h"
#include "core/kernels/naive/elements.h"
#include "core/kernels/naive/families.h"
#include "core/kernels/naive/taps.h"
#include "core/ops/conv.h"

namespace tenon::naive {
namespace {

absl::Status RunConv(const KernelArgs& args) {
  const auto& params = args.problem.params<ConvParams>();
  const View& x = args.inputs[0];
  const View& w = args.inputs[1];
  const Reals bias(args.inputs[2]);
  const Reals y(args.outputs[0]);
  const DotFunction<double> dot = RealDotFor(x.dtype);
  const int64_t depth = params.group_input_channels();
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    const int64_t channel = index[1];
    const int64_t group = channel / params.group_output_channels();
    const int64_t x_origin = index[0] * x.strides[0] + group * depth * x.strides[1];
    const int64_t w_origin = channel * w.strides[0];
    double sum = bias.GetOr({channel}, 0);
    ForEachTap(params.window, index, [&](const Dims& tap, const Dims& source) {
      sum += dot({x.data, x_origin + x.OffsetOf(source), x.strides[1]},
                 {w.data, w_origin + w.OffsetOf(tap), w.strides[1]}, depth);
    });
    y.Set(index, params.activation.Apply(sum));
  });
  return absl::OkStatus();
}

constexpr Algorithm kAlgorithms[] = {
    {.name = kName, .operators = {"Conv", "FusedConv"}, .attributes = kAttributes, .run = RunConv},
};

}  // namespace

std::span<const Algorithm> ConvAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive
