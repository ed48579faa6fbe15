#include "core/ops/tensor/ordering.h"

#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kInt;

absl::Status ResolveCumulative(Problem& problem, int64_t given_axis) {
  TENON_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(given_axis, problem.inputs[0].rank()));
  SetOutputLikeInput(problem);
  SetParams(problem, AxisParams{axis});
  return absl::OkStatus();
}

absl::Status InferCumulative(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, 1));
  return ResolveCumulative(problem, ToIntegers(problem.inputs[1])[0]);
}

absl::Status InferLogCumSumExp(Problem& problem) {
  return ResolveCumulative(problem, problem.op->Int("axis"));
}

absl::Status InferTopK(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, 1));
  Dims shape = problem.inputs[0].shape;
  TENON_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(problem.op->Int("axis"), shape.size()));
  const int64_t k = ToIntegers(problem.inputs[1])[0];
  if (k < 0 || k > shape[axis])
    return InvalidError("K must be from 0 to ", shape[axis], ", got ", k);
  shape[axis] = k;
  problem.SetOutput(0, problem.inputs[0].dtype, shape);
  problem.SetOutput(1, DType::kI64, shape);
  SetParams(problem, AxisParams{axis});
  return absl::OkStatus();
}

absl::Status InferUnique(Problem& problem) {
  const View& input = problem.inputs[0];
  AxisParams params{-1};
  if (problem.op->Has("axis")) {
    TENON_ASSIGN_OR_RETURN(params.axis, NormalizeAxis(problem.op->Int("axis"), input.rank()));
  }
  const Dims each = {params.axis < 0 ? input.count() : input.shape[params.axis]};
  problem.SetOutput(0, input.dtype, params.axis < 0 ? each : input.shape);
  for (size_t output = 1; output < 4; ++output) problem.SetOutput(output, DType::kI64, each);
  SetParams(problem, params);
  return absl::OkStatus();
}

// clang-format off
constexpr OpDef kOrderingOps[] = {
    {"CumProd", "The running product along an axis.",
     {{"x", kNumbers}, {"axis", kIndices, kShaping}}, {{"y"}},
     {{"exclusive", kInt, "0"}, {"reverse", kInt, "0"}}, InferCumulative},
    {"CumSum", "The running sum along an axis.",
     {{"x", kNumbers}, {"axis", kIndices, kShaping}}, {{"y"}},
     {{"exclusive", kInt, "0"}, {"reverse", kInt, "0"}}, InferCumulative},
    {"LogCumSumExp", "The running log(sum(exp(x))) along an axis.", {{"X", kFloats}}, {{"Y"}},
     {{"axis", kInt, "0"}}, InferLogCumSumExp},
    {"TopK", "The K largest or smallest along an axis, sorted; of equals, the first.",
     {{"X", kNumbers}, {"K", kIndices, kShaping}}, {{"Values"}, {"Indices", kIndices, kOptional}},
     {{"axis", kInt, "-1"}, {"largest", kInt, "1"}, {"sorted", kInt, "1"}}, InferTopK, nullptr,
     kExact},
    {"Unique", "The distinct elements, or slices along an axis.", {{"X"}},
     {{"Y"}, {"indices", kIndices, kOptional}, {"inverse_indices", kIndices, kOptional},
      {"counts", kIndices, kOptional}},
     {{"axis", kInt}, {"sorted", kInt, "1"}}, InferUnique, nullptr, kExact | kDataDependentShape},
};
// clang-format on

}  // namespace

std::span<const OpDef> OrderingOps() { return kOrderingOps; }

}  // namespace tenon
