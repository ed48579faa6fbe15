#include "core/ops/nn/standardization.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/statistics.h"
#include "core/kernels/naive/nn/epilogue.h"
#include "core/ops/schema/validation.h"

namespace tenon::naive {
namespace {

// Some neighbouring channels of a view.
View Channels(const View& view, int64_t first, int64_t count) {
  Layout part = view;
  part.shape[1] = count;
  return Reframed(view, part, first * view.strides[1]);
}

double SumOfSquares(const Reals& values) {
  double sum = 0;
  ForEachIndex(values.view().shape, [&](const Dims& index) {
    const double value = values.Get(index);
    sum += value * value;
  });
  return sum;
}

absl::Status RunGroupNorm(const KernelArgs& args) {
  const auto& params = args.problem.params<GroupNormParams>();
  const Dims& shape = args.inputs[0].shape;
  const Dims axes = AllAxes(shape.size()).slice(1);
  const Reals scale(args.inputs[1]);
  const Reals bias(args.inputs[2]);
  const Activator activate({.program = ElementwiseProgram(args.problem.op->Ints("program"))},
                           args.inputs, shape);
  const int64_t size = params.group_channels;
  Dims groups = Collapsed(shape, axes);
  groups[1] = shape[1] / size;
  ForEachIndex(args.threads, groups, [&](const Dims& group) {
    const int64_t first = group[1] * size;
    const Reals x(Channels(Fiber(args.inputs[0], axes, group), first, size));
    const Reals y(Channels(Fiber(args.outputs[0], axes, group), first, size));
    const Moments moments = MomentsOf(x);
    const double deviation = std::sqrt(moments.variance + params.epsilon);
    ForEachIndex(x.view().shape, [&](const Dims& index) {
      const Dims channel = {first + index[1]};
      const double normalized = (x.Get(index) - moments.mean) / deviation;
      y.Set(index, activate(index, normalized * scale.Get(channel) + bias.Get(channel)));
    });
  });
  return absl::OkStatus();
}

absl::Status RunRmsNorm(const KernelArgs& args) {
  const auto& params = args.problem.params<RmsNormParams>();
  const Dims& shape = args.inputs[0].shape;
  const Dims axes = AllAxes(shape.size()).slice(params.axis);
  ForEachIndex(args.threads, Collapsed(shape, axes), [&](const Dims& row) {
    const Reals x(Fiber(args.inputs[0], axes, row));
    const Reals scale(Fiber(Broadcast(args.inputs[1], shape), axes, row));
    const Reals y(Fiber(args.outputs[0], axes, row));
    const double mean_square = SumOfSquares(x) / static_cast<double>(x.view().count());
    const double root = std::sqrt(mean_square + params.epsilon);
    ForEachIndex(x.view().shape,
                 [&](const Dims& index) { y.Set(index, x.Get(index) / root * scale.Get(index)); });
  });
  return absl::OkStatus();
}

absl::Status RunLpNorm(const KernelArgs& args) {
  const auto& params = args.problem.params<LpNormParams>();
  const Dims axes = {params.axis};
  ForEachIndex(args.threads, Collapsed(args.inputs[0].shape, axes), [&](const Dims& row) {
    const Reals x(Fiber(args.inputs[0], axes, row));
    const Reals y(Fiber(args.outputs[0], axes, row));
    double norm = params.p == 2 ? EuclideanNorm(x) : 0;
    if (params.p == 1) {
      ForEachIndex(x.view().shape, [&](const Dims& index) { norm += std::abs(x.Get(index)); });
    }
    ForEachIndex(x.view().shape,
                 [&](const Dims& index) { y.Set(index, norm == 0 ? 0 : x.Get(index) / norm); });
  });
  return absl::OkStatus();
}

absl::Status RunMeanVarianceNorm(const KernelArgs& args) {
  const auto& params = args.problem.params<MeanVarianceNormParams>();
  const Dims& axes = params.axes;
  ForEachIndex(args.threads, Collapsed(args.inputs[0].shape, axes), [&](const Dims& fiber) {
    const Reals x(Fiber(args.inputs[0], axes, fiber));
    const Reals y(Fiber(args.outputs[0], axes, fiber));
    const Moments moments = MomentsOf(x);
    const double deviation = std::sqrt(moments.variance) + params.epsilon;
    ForEachIndex(x.view().shape, [&](const Dims& index) {
      y.Set(index, (x.Get(index) - moments.mean) / deviation);
    });
  });
  return absl::OkStatus();
}

absl::Status RunLrn(const KernelArgs& args) {
  const auto& params = args.problem.params<LrnParams>();
  const Reals x(args.inputs[0]);
  const Reals y(args.outputs[0]);
  ForEachIndex(args.threads, x.view().shape, [&](const Dims& index) {
    const int64_t first = std::max<int64_t>(index[1] - params.before, 0);
    const int64_t end = std::min(index[1] + params.after + 1, x.view().shape[1]);
    const Reals neighbours(Channels(Fiber(x.view(), {1}, index), first, end - first));
    const double base = params.bias + params.scale * SumOfSquares(neighbours);
    y.Set(index, x.Get(index) / std::pow(base, params.beta));
  });
  return absl::OkStatus();
}

constexpr Algorithm kStandardizationAlgorithms[] = {
    {.name = kName,
     .operators = {"FusedGroupNormalization", "GroupNormalization", "InstanceNormalization"},
     .attributes = kAttributes,
     .run = RunGroupNorm},
    {.name = kName, .operators = {"LRN"}, .attributes = kAttributes, .run = RunLrn},
    {.name = kName, .operators = {"LpNormalization"}, .attributes = kAttributes, .run = RunLpNorm},
    {.name = kName,
     .operators = {"MeanVarianceNormalization"},
     .attributes = kAttributes,
     .run = RunMeanVarianceNorm},
    {.name = kName,
     .operators = {"RMSNormalization"},
     .attributes = kAttributes,
     .run = RunRmsNorm},
};

}  // namespace

std::span<const Algorithm> StandardizationAlgorithms() { return kStandardizationAlgorithms; }

}  // namespace tenon::naive
