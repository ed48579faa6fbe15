#include "core/ops/nn/conv_transpose.h"

#include "core/base/arithmetic.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kInt;
using AttributeType::kInts;

absl::Status InferConvTranspose(Problem& problem) {
  const Operator& op = *problem.op;
  const View& x = problem.inputs[0];
  const View& w = problem.inputs[1];
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 3));
  TENON_RETURN_IF_ERROR(CheckRank(problem, 1, x.rank()));
  if (w.shape[0] != x.shape[1]) {
    return InvalidError("weights ", w.shape, " expect ", w.shape[0], " input channels, got ",
                        x.shape[1]);
  }
  ConvParams params = {
      .batch = x.shape[0], .groups = op.Int("group"), .input_channels = x.shape[1]};
  if (params.groups < 1 || params.input_channels % params.groups != 0) {
    return InvalidError("'group' must be positive and divide the ", params.input_channels,
                        " input channels, got ", params.groups);
  }
  params.output_channels = SaturatingMul(w.shape[1], params.groups);
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, {params.output_channels}));
  const Dims kernel = w.shape.slice(2);
  if (op.Has("kernel_shape") && Dims(op.Ints("kernel_shape")) != kernel) {
    return InvalidError("'kernel_shape' must be the weights' ", kernel, ", got ",
                        Dims(op.Ints("kernel_shape")));
  }
  TENON_ASSIGN_OR_RETURN(params.window, ResolveTransposedWindow(op, x.shape.slice(2), kernel));
  Dims shape = {params.batch, params.output_channels};
  shape.append(params.window.input);
  problem.SetOutputLike(0, x.dtype, shape, x);
  SetParams(problem, params);
  return absl::OkStatus();
}

constexpr OpDef kConvTransposeOps[] = {
    {.name = "ConvTranspose",
     .summary = "Transposed convolution over any number of spatial axes.",
     .inputs = {{"X", kFloats},
                {"W", kFloats, kWeight | kLikeFirst},
                {"B", kFloats, kOptional | kWeight | kLikeFirst}},
     .outputs = {{"Y"}},
     .attributes = {kAutoPadAttribute,
                    {"dilations", kInts},
                    {"group", kInt, "1"},
                    {"kernel_shape", kInts},
                    {"output_padding", kInts},
                    {"output_shape", kInts},
                    {"pads", kInts},
                    {"strides", kInts}},
     .infer = InferConvTranspose,
     .traits = kSumsProducts},
};

}  // namespace

std::span<const OpDef> ConvTransposeOps() { return kConvTransposeOps; }

}  // namespace tenon
