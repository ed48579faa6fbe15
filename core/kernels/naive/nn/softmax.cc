#include <cmath>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/statistics.h"
#include "core/ops/nn/softmax.h"

namespace tenon::naive {
namespace {

absl::Status RunSoftmax(const KernelArgs& args) {
  const auto& params = args.problem.params<SoftmaxParams>();
  const Dims axes = {params.axis};
  ForEachIndex(args.threads, Collapsed(args.inputs[0].shape, axes), [&](const Dims& row) {
    const Reals x(Fiber(args.inputs[0], axes, row));
    const Reals y(Fiber(args.outputs[0], axes, row));
    const SumOfExponentials sum = SumExponentials(x);
    ForEachIndex(x.view().shape, [&](const Dims& index) {
      const double shifted = x.Get(index) - sum.shift;
      y.Set(index,
            params.log ? shifted - std::log1p(sum.rest) : std::exp(shifted) / (1 + sum.rest));
    });
  });
  return absl::OkStatus();
}

// A NaN counts as the largest, as in ArgMax.
absl::Status RunHardmax(const KernelArgs& args) {
  const Dims axes = {args.problem.params<SoftmaxParams>().axis};
  ForEachIndex(args.threads, Collapsed(args.inputs[0].shape, axes), [&](const Dims& row) {
    const Reals x(Fiber(args.inputs[0], axes, row));
    const Reals y(Fiber(args.outputs[0], axes, row));
    Dims best = Dims::Filled(row.size(), 0);
    ForEachIndex(x.view().shape, [&](const Dims& index) {
      if (!std::isnan(x.Get(best)) && !(x.Get(index) <= x.Get(best))) best = index;
      y.Set(index, 0);
    });
    y.Set(best, 1);
  });
  return absl::OkStatus();
}

constexpr Algorithm kSoftmaxAlgorithms[] = {
    {.name = kName, .operators = {"Hardmax"}, .attributes = kAttributes, .run = RunHardmax},
    {.name = kName,
     .operators = {"Softmax", "LogSoftmax"},
     .attributes = kAttributes,
     .run = RunSoftmax},
};

}  // namespace

std::span<const Algorithm> SoftmaxAlgorithms() { return kSoftmaxAlgorithms; }

}  // namespace tenon::naive
