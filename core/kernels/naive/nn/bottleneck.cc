#include "core/ops/fused/bottleneck.h"

#include "core/kernels/function_kernel.h"
#include "core/kernels/naive/common/dot.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/taps.h"
#include "core/kernels/naive/nn/epilogue.h"

namespace tenon::naive {
namespace {

using enum BottleneckParams::Input;

Layout Expanded(const Problem& problem) {
  Dims shape = problem.inputs[0].shape;
  shape[1] = problem.params<BottleneckParams>().depthwise.input_channels;
  return Layout::ChannelsLast(DType::kF32, shape);
}

Layout Filtered(const Problem& problem) {
  return Layout::ChannelsLast(DType::kF32,
                              problem.params<BottleneckParams>().depthwise.ProductShape());
}

ByteCount BothTensors(const Problem& problem) {
  return Expanded(problem).bytes() + Filtered(problem).bytes();
}

// One element of a pointwise convolution; without weights, of `x` itself.
double Pointwise(const KernelArgs& args, size_t weights, const View& x, const Dims& index) {
  const View& w = args.inputs[weights];
  if (!w.present()) return x.as<float>()[x.OffsetOf(index)];
  const View& bias = args.inputs[weights + 1];
  return RealDotFor(DType::kF32)(
             {x.data, x.OffsetOf(index) - index[1] * x.strides[1], x.strides[1]},
             {w.data, index[1] * w.strides[0], w.strides[1]}, x.shape[1]) +
         (bias.present() ? bias.as<float>()[index[1] * bias.strides[0]] : 0);
}

absl::Status RunBottleneck(const KernelArgs& args) {
  const auto& params = args.problem.params<BottleneckParams>();
  const Reals expanded({Expanded(args.problem), args.workspace});
  const Reals filtered({Filtered(args.problem), args.workspace + expanded.view().bytes()});
  const Activator first(
      args.inputs[kExpandWeights].present() ? params.expand_activation : Activation(), args.inputs,
      expanded.view().shape);
  const Activator second(
      args.inputs[kProjectWeights].present() ? params.filter_activation : Activation(), args.inputs,
      filtered.view().shape);
  ForEachIndex(args.threads, expanded.view().shape, [&](const Dims& index) {
    expanded.Set(index, first(index, Pointwise(args, kExpandWeights, args.inputs[0], index)));
  });
  const Reals w(args.inputs[1]);
  const Reals bias(args.inputs[2]);
  ForEachIndex(args.threads, filtered.view().shape, [&](const Dims& index) {
    double sum = bias.GetOr({index[1]}, 0);
    ForEachTap(params.depthwise.window, index, [&](const Dims& tap, const Dims& source) {
      sum += expanded.Get({index[0], index[1], source[2], source[3]}) *
             w.Get({index[1], 0, tap[2], tap[3]});
    });
    ForEachTapOnPadding(params.depthwise.window, index,
                        [&](const Dims& tap) { sum += 0 * w.Get({index[1], 0, tap[2], tap[3]}); });
    filtered.Set(index, second(index, sum));
  });
  StoreProduct(args, params.depthwise.activation, params.product, [&](const Dims& index) {
    return Pointwise(args, kProjectWeights, filtered.view(), index);
  });
  return absl::OkStatus();
}

constexpr Algorithm kBottleneckAlgorithms[] = {
    {.name = kName,
     .operators = {"FusedBottleneck"},
     .attributes = kAttributes,
     .create = WithScratch<BothTensors, RunBottleneck>},
};

}  // namespace

std::span<const Algorithm> BottleneckAlgorithms() { return kBottleneckAlgorithms; }

}  // namespace tenon::naive
