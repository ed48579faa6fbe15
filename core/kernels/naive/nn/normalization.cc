#include <cmath>
#include <cstddef>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/statistics.h"
#include "core/ops/nn/normalization.h"
#include "core/ops/schema/validation.h"

namespace tenon::naive {
namespace {

void SetIfAskedFor(const KernelArgs& args, size_t output, const Dims& index, double value) {
  if (output < args.outputs.size()) Reals(args.outputs[output]).Set(index, value);
}

absl::Status RunBatchNorm(const KernelArgs& args) {
  const auto& params = args.problem.params<BatchNormParams>();
  const View& input = args.inputs[0];
  Dims axes = AllAxes(input.rank());
  if (input.rank() > 1) axes.erase(1);
  ForEachIndex(args.threads, Collapsed(input.shape, axes), [&](const Dims& plane) {
    const Dims channel = {input.rank() > 1 ? plane[1] : 0};
    const Reals x(Fiber(input, axes, plane));
    const Reals y(Fiber(args.outputs[0], axes, plane));
    const double scale = Reals(args.inputs[1]).Get(channel);
    const double bias = Reals(args.inputs[2]).Get(channel);
    const Moments given = {Reals(args.inputs[3]).Get(channel), Reals(args.inputs[4]).Get(channel)};
    const Moments used = params.training ? MomentsOf(x) : given;
    const double deviation = std::sqrt(used.variance + params.epsilon);
    ForEachIndex(x.view().shape, [&](const Dims& index) {
      y.Set(index, (x.Get(index) - used.mean) / deviation * scale + bias);
    });
    const double kept = params.momentum;
    SetIfAskedFor(args, 1, channel, given.mean * kept + used.mean * (1 - kept));
    SetIfAskedFor(args, 2, channel, given.variance * kept + used.variance * (1 - kept));
  });
  return absl::OkStatus();
}

absl::Status RunLayerNorm(const KernelArgs& args) {
  const auto& params = args.problem.params<LayerNormParams>();
  const Dims& shape = args.inputs[0].shape;
  const Dims axes = AllAxes(shape.size()).slice(params.axis);
  ForEachIndex(args.threads, Collapsed(shape, axes), [&](const Dims& row) {
    const Reals x(Fiber(args.inputs[0], axes, row));
    const Reals scale(Fiber(Broadcast(args.inputs[1], shape), axes, row));
    const Reals bias(Fiber(Broadcast(args.inputs[2], shape), axes, row));
    const Reals y(Fiber(args.outputs[0], axes, row));
    const Moments moments = MomentsOf(x);
    const double inverse = 1 / std::sqrt(moments.variance + params.epsilon);
    ForEachIndex(x.view().shape, [&](const Dims& index) {
      const double normalized = (x.Get(index) - moments.mean) * inverse;
      y.Set(index, normalized * scale.Get(index) + bias.GetOr(index, 0));
    });
    SetIfAskedFor(args, 1, row, moments.mean);
    SetIfAskedFor(args, 2, row, inverse);
  });
  return absl::OkStatus();
}

constexpr Algorithm kNormalizationAlgorithms[] = {
    {.name = kName,
     .operators = {"BatchNormalization"},
     .attributes = kAttributes,
     .run = RunBatchNorm},
    {.name = kName,
     .operators = {"LayerNormalization"},
     .attributes = kAttributes,
     .run = RunLayerNorm},
};

}  // namespace

std::span<const Algorithm> NormalizationAlgorithms() { return kNormalizationAlgorithms; }

}  // namespace tenon::naive
