#include "core/ops/fused/bottleneck.h"

#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using enum BottleneckParams::Input;
using AttributeType::kFloat;
using AttributeType::kInt;
using AttributeType::kInts;

// Gives the channels that come out.
absl::StatusOr<int64_t> CheckPointwise(const Problem& problem, size_t weights, int64_t channels) {
  if (!problem.inputs[weights].present()) {
    if (!problem.inputs[weights + 1].present()) return channels;
    return InvalidError("a bias is given without its weights");
  }
  TENON_RETURN_IF_ERROR(CheckRank(problem, weights, 4));
  const Dims& shape = problem.inputs[weights].shape;
  if (shape != Dims{shape[0], channels, 1, 1}) {
    return InvalidError("weights ", shape, " must be pointwise, for ", channels, " input channels");
  }
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, weights + 1, {shape[0]}));
  return shape[0];
}

bool ReadsOperands(const ElementwiseProgram& program) {
  for (int value = 0; value < program.size(); ++value) {
    if (program[value].reads_input() && program[value].input != 0) return true;
  }
  return false;
}

absl::Status InferBottleneck(Problem& problem) {
  const Operator& op = *problem.op;
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, 4));
  TENON_RETURN_IF_ERROR(CheckRank(problem, 1, 4));
  const View& x = problem.inputs[0];
  const Dims& filters = problem.inputs[1].shape;
  TENON_ASSIGN_OR_RETURN(const int64_t wide, CheckPointwise(problem, kExpandWeights, x.shape[1]));
  if (filters[0] != wide || filters[1] != 1 || op.Int("group") != wide) {
    return InvalidError("weights ", filters, " with group ", op.Int("group"),
                        " must be depthwise, for ", wide, " input channels");
  }
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, {wide}));
  TENON_ASSIGN_OR_RETURN(const int64_t narrow, CheckPointwise(problem, kProjectWeights, wide));
  if (ResidualOf(problem.inputs).present() && !problem.inputs[kProjectWeights].present()) {
    return InvalidError("a residual needs a projection");
  }
  TENON_ASSIGN_OR_RETURN(const Window window,
                         ResolveWindow(op, x.shape.slice(2), filters.slice(2)));
  const BottleneckParams params = {{x.shape[0], wide, wide, wide, window, Activation::Of(op)},
                                   Activation::Of(op, "expand_"),
                                   Activation::Of(op, "filter_"),
                                   {x.shape[0], narrow, window.output[0], window.output[1]}};
  TENON_RETURN_IF_ERROR(CheckShape({x.shape[0], wide, x.shape[2], x.shape[3]}));
  for (const Activation& inner : {params.expand_activation, params.filter_activation}) {
    TENON_RETURN_IF_ERROR(CheckActivation(problem, inner));
    if (!inner.IsClamp() && ReadsOperands(inner.program))
      return InvalidError("only the last activation may have operands");
  }
  problem.SetOutputLike(0, x.dtype, params.product, x);
  SetParams(problem, params);
  return BroadcastWithEpilogue(problem);
}

constexpr uint32_t kOptionalWeight = kOptional | kWeight | kLikeFirst;

// clang-format off
constexpr OpDef kBottleneckOps[] = {
    {"FusedBottleneck", "Pointwise, depthwise and pointwise Conv.",
     {{"X", {DType::kF32}}, {"W", kFloats, kWeight | kLikeFirst}, {"B", kFloats, kOptionalWeight},
      kResidual, {"expand_W", kFloats, kOptionalWeight}, {"expand_B", kFloats, kOptionalWeight},
      {"project_W", kFloats, kOptionalWeight}, {"project_B", kFloats, kOptionalWeight},
      kActivationOperands},
     {{"Y"}},
     {kAutoPadAttribute, {"dilations", kInts}, {"group", kInt, "1"}, {"pads", kInts},
      {"strides", kInts}, kActivationMin, kActivationMax, kActivationProgram,
      {"expand_min", kFloat, "-inf"}, {"expand_max", kFloat, "inf"}, {"expand_program", kInts},
      {"filter_min", kFloat, "-inf"}, {"filter_max", kFloat, "inf"}, {"filter_program", kInts}},
     InferBottleneck, nullptr, kPrivate | kSumsProducts},
};
// clang-format on

}  // namespace

std::span<const OpDef> BottleneckOps() { return kBottleneckOps; }

}  // namespace tenon
