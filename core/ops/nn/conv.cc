#include "core/ops/nn/conv.h"

#include "core/base/arithmetic.h"
#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kInt;
using AttributeType::kInts;

absl::Status InferConv(Problem& problem) {
  TENON_RETURN_IF_ERROR(ResolveConv(problem, 1));
  TENON_RETURN_IF_ERROR(
      CheckInputShape(problem, 2, {problem.params<ConvParams>().output_channels}));
  if (GateOf(problem.inputs).present()) {
    const auto& params = problem.params<ConvParams>();
    if (!params.window.IsPointwise() || params.groups != 1)
      return InvalidError("a gate needs a pointwise convolution of one group");
    Dims shape = {params.batch, params.input_channels};
    shape.append(params.window.kernel);
    TENON_RETURN_IF_ERROR(CheckInputShape(problem, kGateInput, shape));
  }
  return BroadcastWithEpilogue(problem);
}

constexpr OperandSpec kX = {"X", kFloats};
constexpr OperandSpec kW = {"W", kFloats, kWeight | kLikeFirst};
constexpr OperandSpec kB = {"B", kFloats, kOptional | kWeight | kLikeFirst};

constexpr OpDef kConvOps[] = {
    {.name = "Conv",
     .summary = "Convolution over any number of spatial axes.",
     .inputs = {kX, kW, kB},
     .outputs = {{"Y"}},
     .attributes = {kAutoPadAttribute,
                    {"dilations", kInts},
                    {"group", kInt, "1"},
                    {"kernel_shape", kInts},
                    {"pads", kInts},
                    {"strides", kInts}},
     .infer = InferConv,
     .traits = kSumsProducts},
    {.name = "FusedConv",
     .summary = "Conv, then Add of a residual, then an activation.",
     .inputs =
         {kX, kW, kB, kResidual, {"gate", kFloats, kOptional | kLikeFirst}, kActivationOperands},
     .outputs = {{"Y"}},
     .attributes = {kAutoPadAttribute,
                    {"dilations", kInts},
                    {"group", kInt, "1"},
                    {"kernel_shape", kInts},
                    {"pads", kInts},
                    {"strides", kInts},
                    kActivationMin,
                    kActivationMax,
                    kActivationProgram},
     .infer = InferConv,
     .traits = kPrivate | kSumsProducts},
};

}  // namespace

absl::Status ResolveConv(Problem& problem, size_t weights) {
  const Operator& op = *problem.op;
  const View& x = problem.inputs[0];
  const View& w = problem.inputs[weights];
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 3));
  TENON_RETURN_IF_ERROR(CheckRank(problem, weights, x.rank()));
  const int64_t groups = op.Int("group");
  if (groups < 1 || w.shape[0] % groups != 0) {
    return InvalidError("'group' must be positive and divide the ", w.shape[0],
                        " output channels, got ", groups);
  }
  if (const int64_t channels = SaturatingMul(w.shape[1], groups); channels != x.shape[1]) {
    return InvalidError("weights ", w.shape, " with group ", groups, " expect ", channels,
                        " input channels, got ", x.shape[1]);
  }
  const Dims kernel = w.shape.slice(2);
  if (const Dims stated(op.Ints("kernel_shape")); !stated.empty() && stated != kernel) {
    return InvalidError("'kernel_shape' is ", stated, ", but the weights' is ", kernel);
  }
  TENON_ASSIGN_OR_RETURN(const Window window, ResolveWindow(op, x.shape.slice(2), kernel));
  Dims shape = {x.shape[0], w.shape[0]};
  shape.append(window.output);
  problem.SetOutputLike(0, x.dtype, shape, x);
  SetParams(problem, ConvParams{.batch = x.shape[0],
                                .groups = groups,
                                .input_channels = x.shape[1],
                                .output_channels = w.shape[0],
                                .window = window,
                                .activation = Activation::Of(op)});
  return absl::OkStatus();
}

std::span<const OpDef> ConvOps() {
  static constexpr auto kAll = WithTraits(kConvOps, kTakesSymbols);
  return kAll;
}

}  // namespace tenon
