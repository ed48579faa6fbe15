#include "core/ops/tensor/reduce.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kInt;
using enum ReduceKind;

void Resolve(Problem& problem, ReduceKind kind, const Layout& data, const Dims& axes, DType dtype) {
  ReduceParams params = {.kind = kind,
                         .axes = axes,
                         .keep_dims = problem.op->Flag("keepdims"),
                         .select_last_index = problem.op->Flag("select_last_index")};
  Dims shape;
  for (int axis = 0; axis < data.rank(); ++axis) {
    const bool reduced = axes.contains(axis);
    if (reduced) params.length = SaturatingMul(params.length, data.shape[axis]);
    if (!reduced || params.keep_dims) shape.push_back(reduced ? 1 : data.shape[axis]);
  }
  problem.SetOutputLike(0, dtype, shape, data);
  SetParams(problem, params);
}

// As in PyTorch, axis 0 or -1 of a scalar is its one element.
absl::StatusOr<Dims> ReducedAxes(const Dims& axes, int rank) {
  TENON_ASSIGN_OR_RETURN(const Dims set, NormalizeAxisSet(axes, std::max(rank, 1)));
  return rank == 0 ? Dims() : set;
}

template <ReduceKind kKind>
absl::Status Infer(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const Dims axes, ReadDims(problem, 1));
  return ResolveReduction(problem, kKind, problem.inputs[0], axes);
}

template <ReduceKind kKind>
absl::Status InferArg(Problem& problem) {
  const View& data = problem.inputs[0];
  TENON_ASSIGN_OR_RETURN(const Dims axes, ReducedAxes({problem.op->Int("axis")}, data.rank()));
  Resolve(problem, kKind, data, axes, DType::kI64);
  if (data.empty() && !problem.outputs[0].empty()) {
    return InvalidError("axis ", axes[0], " of shape ", data.shape, " has no element to choose");
  }
  return absl::OkStatus();
}

constexpr OperandSpec kAxes = {"axes", {DType::kI64}, kOptional | kShaping};

using Operands = std::initializer_list<OperandSpec>;
constexpr Operands kIn = {{"data", kWideNumbers}, kAxes};
constexpr Operands kAnyIn = {{"data"}, kAxes};
constexpr Operands kOut = {{"reduced"}};

using Attributes = std::initializer_list<AttributeSpec>;
constexpr Attributes kOptions = {{"keepdims", kInt, "1"}, {"noop_with_empty_axes", kInt, "0"}};
constexpr Attributes kArgOptions = {
    {"axis", kInt, "0"}, {"keepdims", kInt, "1"}, {"select_last_index", kInt, "0"}};

// clang-format off
constexpr OpDef kReduceOps[] = {
    {"ArgMax", "The position of the largest element along an axis.", {{"data", kNumbers}}, kOut,
     kArgOptions, InferArg<kArgMax>},
    {"ArgMin", "The position of the smallest element along an axis.", {{"data", kNumbers}}, kOut,
     kArgOptions, InferArg<kArgMin>},
    {"ReduceL1", "The sum of absolute values.", kIn, kOut, kOptions, Infer<kL1>},
    {"ReduceL2", "The square root of the sum of squares.", kIn, kOut, kOptions, Infer<kL2>},
    {"ReduceLogSum", "The logarithm of the sum.", kIn, kOut, kOptions, Infer<kLogSum>},
    {"ReduceLogSumExp", "log(sum(exp(x))).", kIn, kOut, kOptions, Infer<kLogSumExp>},
    {"ReduceMax", "The largest element.", kAnyIn, kOut, kOptions, Infer<kMax>},
    {"ReduceMean", "The mean.", kIn, kOut, kOptions, Infer<kMean>},
    {"ReduceMin", "The smallest element.", kAnyIn, kOut, kOptions, Infer<kMin>},
    {"ReduceProd", "The product.", kIn, kOut, kOptions, Infer<kProd>},
    {"ReduceSum", "The sum.", kIn, kOut, kOptions, Infer<kSum>, nullptr, kSumsProducts},
    {"ReduceSumSquare", "The sum of squares.", kIn, kOut, kOptions, Infer<kSumSquare>},
};
// clang-format on

}  // namespace

absl::Status ResolveReduction(Problem& problem, ReduceKind kind, const Layout& data,
                              const Dims& given) {
  TENON_ASSIGN_OR_RETURN(Dims axes, ReducedAxes(given, data.rank()));
  if (axes.empty() && !problem.op->Flag("noop_with_empty_axes")) axes = AllAxes(data.rank());
  Resolve(problem, kind, data, axes, data.dtype);
  return absl::OkStatus();
}

Layout ReduceParams::Kept(const Layout& output) const {
  Layout kept = output;
  if (keep_dims) return kept;
  for (const int64_t axis : axes) {
    kept.shape.insert(static_cast<int>(axis), 1);
    kept.strides.insert(static_cast<int>(axis), 0);
  }
  return kept;
}

std::span<const OpDef> ReduceOps() {
  static constexpr auto kAll = WithTraits(kReduceOps, kTakesSymbols);
  return kAll;
}

}  // namespace tenon
