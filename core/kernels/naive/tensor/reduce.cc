#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/statistics.h"
#include "core/ops/tensor/reduce.h"

namespace tenon::naive {
namespace {

using enum ReduceKind;

// Sets each element of the output to `reduce` of its fiber, a function of Elements<Wide>.
template <typename Wide, typename Reducer>
void Reduce(const KernelArgs& args, const Reducer& reduce) {
  const auto& params = args.problem.params<ReduceParams>();
  using Result = std::invoke_result_t<Reducer, Elements<Wide>>;
  const Elements<Result> output(Reframed(args.outputs[0], params.Kept(args.outputs[0])));
  ForEachIndex(args.threads, output.view().shape, [&](const Dims& index) {
    output.Set(index, reduce(Elements<Wide>(Fiber(args.inputs[0], params.axes, index))));
  });
}

template <typename Wide>
struct Choice {
  Wide value = 0;
  int64_t position = -1;
};

// NaN beats every number, as in NumPy.
template <typename Wide>
Choice<Wide> Choose(const Elements<Wide>& values, bool largest, bool last) {
  const auto beats = [largest](Wide a, Wide b) {
    return (largest ? a > b : a < b) || (std::isnan(a) && !std::isnan(b));
  };
  Choice<Wide> best;
  int64_t position = 0;
  ForEachIndex(values.view().shape, [&](const Dims& index) {
    const Wide value = values.Get(index);
    if (position == 0 || (last ? !beats(best.value, value) : beats(value, best.value))) {
      best = {value, position};
    }
    ++position;
  });
  return best;
}

// The maximum of nothing is the dtype's lowest value, and the minimum its highest.
double ChoiceOfNothing(DType dtype, bool largest) {
  if (!largest) return std::numeric_limits<double>::infinity();
  return dtype == DType::kBool ? 0 : -std::numeric_limits<double>::infinity();
}

absl::Status RunChoice(const KernelArgs& args) {
  const auto& params = args.problem.params<ReduceParams>();
  const DType dtype = args.inputs[0].dtype;
  const bool largest = params.kind == kMax || params.kind == kArgMax;
  if (params.length == 0) {
    Reduce<double>(args, [&](const Reals& /*none*/) { return ChoiceOfNothing(dtype, largest); });
    return absl::OkStatus();
  }
  WithWideType(dtype, [&]<typename Wide>() {
    Reduce<Wide>(args, [&](const Elements<Wide>& values) {
      const Choice<Wide> best = Choose(values, largest, params.select_last_index);
      const bool wants_value = params.kind == kMax || params.kind == kMin;
      return wants_value ? best.value : static_cast<Wide>(best.position);
    });
  });
  return absl::OkStatus();
}

template <typename Wide>
Wide Accumulate(ReduceKind kind, const Elements<Wide>& values) {
  if constexpr (std::is_floating_point_v<Wide>) {
    if (kind == kMean) return MeanOf(values);
  }
  Wrapping<Wide> total = kind == kProd ? 1 : 0;
  ForEachIndex(values.view().shape, [&](const Dims& index) {
    const Wide value = values.Get(index);
    const auto term = static_cast<Wrapping<Wide>>(value);
    if (kind == kProd) {
      total *= term;
    } else if (kind == kSumSquare) {
      total += term * term;
    } else {
      total += kind == kL1 && static_cast<double>(value) < 0 ? -term : term;
    }
  });
  const auto count = static_cast<Wide>(values.view().count());
  const bool divides = kind == kMean && count != 0;  // The mean of no integers is 0.
  return divides ? static_cast<Wide>(total) / count : static_cast<Wide>(total);
}

absl::Status RunArithmetic(const KernelArgs& args) {
  const ReduceKind kind = args.problem.params<ReduceParams>().kind;
  WithWideType(args.inputs[0].dtype, [&]<typename Wide>() {
    Reduce<Wide>(args, [&](const Elements<Wide>& values) { return Accumulate(kind, values); });
  });
  return absl::OkStatus();
}

double LogSumExp(const Reals& values) {
  // An infinite shift cannot be subtracted, and the plain sum then has the right answer.
  const SumOfExponentials sum = SumExponentials(values);
  if (std::isfinite(sum.shift)) return sum.shift + std::log1p(sum.rest);
  double plain = 0;
  ForEachIndex(values.view().shape,
               [&](const Dims& index) { plain += std::exp(values.Get(index)); });
  return std::log(plain);
}

// These leave the integers, so they are worked out in f64 and return as by Cast.
absl::Status RunReal(const KernelArgs& args) {
  const ReduceKind kind = args.problem.params<ReduceParams>().kind;
  Reduce<double>(args, [&](const Reals& values) {
    if (kind == kL2) return EuclideanNorm(values);
    return kind == kLogSum ? std::log(Accumulate(kSum, values)) : LogSumExp(values);
  });
  return absl::OkStatus();
}

constexpr Algorithm kAlgorithms[] = {
    {.name = kName,
     .operators = {"ArgMax", "ArgMin", "ReduceMax", "ReduceMin"},
     .attributes = kAttributes,
     .run = RunChoice},
    {.name = kName,
     .operators = {"ReduceL1", "ReduceMean", "ReduceProd", "ReduceSum", "ReduceSumSquare"},
     .attributes = kAttributes,
     .run = RunArithmetic},
    {.name = kName,
     .operators = {"ReduceL2", "ReduceLogSum", "ReduceLogSumExp"},
     .attributes = kAttributes,
     .run = RunReal},
};

}  // namespace

std::span<const Algorithm> ReduceAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive
