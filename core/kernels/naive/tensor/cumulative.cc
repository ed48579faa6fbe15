// CumSum, CumProd and LogCumSumExp.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/ops/tensor/movement.h"

namespace tenon::naive {
namespace {

template <typename Number, typename Combiner>
void Accumulate(const KernelArgs& args, Number start, const Combiner& combine) {
  const bool exclusive = args.problem.op->Flag("exclusive");
  const bool reverse = args.problem.op->Flag("reverse");
  const int axis = args.problem.params<AxisParams>().axis;
  const Elements<Number> x(args.inputs[0]);
  const Elements<Number> y(args.outputs[0]);
  const int64_t length = x.view().shape[axis];
  ForEachIndex(Collapsed(x.view().shape, {axis}), [&](const Dims& fiber) {
    Dims index = fiber;
    Number running = start;
    ForEachIndex({length}, [&](const Dims& step) {
      index[axis] = reverse ? length - 1 - step[0] : step[0];
      const Number next = combine(running, x.Get(index));
      y.Set(index, exclusive ? running : next);
      running = next;
    });
  });
}

template <typename Combiner, int kStart>
absl::Status RunArithmetic(const KernelArgs& args) {
  WithWideType(args.inputs[0].dtype,
               [&]<typename Wide>() { Accumulate<Wrapping<Wide>>(args, kStart, Combiner()); });
  return absl::OkStatus();
}

double LogAddExp(double a, double b) {
  if (a == b) return a + std::numbers::ln2;  // Two equal infinities have no difference.
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

absl::Status RunLogCumSumExp(const KernelArgs& args) {
  Accumulate(args, -std::numeric_limits<double>::infinity(), LogAddExp);
  return absl::OkStatus();
}

constexpr Algorithm kCumulativeAlgorithms[] = {
    {.name = kName,
     .operators = {"CumProd"},
     .attributes = kAttributes,
     .run = RunArithmetic<std::multiplies<>, 1>},
    {.name = kName,
     .operators = {"CumSum"},
     .attributes = kAttributes,
     .run = RunArithmetic<std::plus<>, 0>},
    {.name = kName,
     .operators = {"LogCumSumExp"},
     .attributes = kAttributes,
     .run = RunLogCumSumExp},
};

}  // namespace

std::span<const Algorithm> CumulativeAlgorithms() { return kCumulativeAlgorithms; }

}  // namespace tenon::naive
