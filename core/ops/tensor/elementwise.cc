#include "core/ops/tensor/elementwise.h"

#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kDType;
using AttributeType::kFloat;
using AttributeType::kInt;
using AttributeType::kString;

absl::Status InferAddUpdate(Problem& problem) {
  const Operator& op = *problem.op;
  TENON_RETURN_IF_ERROR(CheckBroadcastsTo(problem, 1, problem.inputs[0].shape));
  SetOutputLikeInput(problem);
  problem.updates_output = true;
  SetParams(problem, AddUpdateParams{op.Float("alpha"), op.Float("beta"), op.Float("bias")});
  return absl::OkStatus();
}

absl::Status InferCast(Problem& problem) {
  const View& input = problem.inputs[0];
  const DType to = problem.op->Has("to") ? problem.op->Type("to") : problem.inputs[1].dtype;
  problem.SetOutputLike(0, to, input.shape, input);
  return absl::OkStatus();
}

absl::Status InferCastUp(Problem& problem) {
  const View& input = problem.inputs[0];
  problem.SetOutputLike(0, kHalfFloats.contains(input.dtype) ? DType::kF32 : input.dtype,
                        input.shape, input);
  return absl::OkStatus();
}

absl::Status InferClip(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, 1));
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, 2));
  SetOutputLikeInput(problem);
  return absl::OkStatus();
}

absl::Status InferWhere(Problem& problem) {
  const DType dtype = problem.inputs[1].dtype;
  if (problem.inputs[2].dtype != dtype) {
    return InvalidError("input 'Y' must be ", dtype, " like 'X', got ", problem.inputs[2].dtype);
  }
  return SetBroadcastOutput(problem, dtype);
}

// ONNX applies these two to 8-bit floats alone.
constexpr AttributeSpec kRoundMode = {"round_mode", kString, "up", "up,down,nearest"};
constexpr AttributeSpec kSaturate = {"saturate", kInt, "1"};

constexpr OpDef kOtherElementwiseOps[] = {
    {.name = "AddUpdate",
     .summary = "dest = alpha * dest + beta * delta + bias, in place.",
     .inputs = {{"dest", kNumbers, kDestination}, {"delta", kNumbers, kLikeFirst}},
     .outputs = {{"updated"}},
     .attributes = {{"alpha", kFloat, "1"}, {"beta", kFloat, "1"}, {"bias", kFloat, "0"}},
     .infer = InferAddUpdate,
     .traits = kSumsProducts},
    {.name = "Cast",
     .summary = "Converts to another dtype.",
     .inputs = {{"input", kAllDTypes}},
     .outputs = {{"output", kAllDTypes}},
     .attributes = {kRoundMode, kSaturate, {"to", kDType, kRequired}},
     .infer = InferCast,
     .traits = kExact},
    {.name = "CastLike",
     .summary = "Converts to the dtype of another tensor.",
     .inputs = {{"input", kAllDTypes}, {"target_type", kAllDTypes, kLayoutOnly}},
     .outputs = {{"output", kAllDTypes}},
     .attributes = {kRoundMode, kSaturate},
     .infer = InferCast,
     .traits = kExact},
    {.name = "CastUp",
     .summary = "Converts f16 and bf16 to f32, and copies wider floats.",
     .inputs = {{"input", kFloats}},
     .outputs = {{"output"}},
     .infer = InferCastUp,
     .traits = kPrivate | kExact},
    {.name = "Clip",
     .summary = "Clamps to [min, max].",
     .inputs = {{"input", kNumbers},
                {"min", kNumbers, kOptional | kLikeFirst},
                {"max", kNumbers, kOptional | kLikeFirst}},
     .outputs = {{"output"}},
     .infer = InferClip},
    {.name = "Where",
     .summary = "X where the condition holds, else Y.",
     .inputs = {{"condition", kBools}, {"X"}, {"Y"}},
     .outputs = {{"output"}},
     .infer = InferWhere,
     .traits = kExact},
};

}  // namespace

std::span<const OpDef> OtherElementwiseOps() {
  static constexpr auto kAll = WithTraits(kOtherElementwiseOps, kTakesSymbols);
  return kAll;
}

}  // namespace tenon
