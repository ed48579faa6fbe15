#include "core/ops/nn/normalization.h"

#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kDType;
using AttributeType::kFloat;
using AttributeType::kInt;

absl::Status InferBatchNorm(Problem& problem) {
  const Operator& op = *problem.op;
  const View& x = problem.inputs[0];
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 1));
  const BatchNormParams params = {.channels = x.rank() == 1 ? 1 : x.shape[1],
                                  .epsilon = op.Float("epsilon"),
                                  .momentum = op.Float("momentum"),
                                  .training = op.Flag("training_mode")};
  for (size_t input = 1; input < problem.inputs.size(); ++input) {
    TENON_RETURN_IF_ERROR(CheckInputShape(problem, input, {params.channels}));
  }
  if (!params.training && problem.outputs.size() > 1) {
    return InvalidError("expected 1 output without training_mode, got ", problem.outputs.size());
  }
  SetOutputLikeInput(problem);
  problem.SetOutput(1, problem.inputs[3].dtype, {params.channels});
  problem.SetOutput(2, problem.inputs[4].dtype, {params.channels});
  SetParams(problem, params);
  return absl::OkStatus();
}

absl::Status InferLayerNorm(Problem& problem) {
  const Operator& op = *problem.op;
  const View& x = problem.inputs[0];
  TENON_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(op.Int("axis"), x.rank()));
  TENON_RETURN_IF_ERROR(CheckBroadcastsTo(problem, 1, x.shape));
  TENON_RETURN_IF_ERROR(CheckBroadcastsTo(problem, 2, x.shape));
  TENON_RETURN_IF_ERROR(CheckFloatTypeAttribute(op, "stash_type"));
  const DType stash = op.Type("stash_type");
  Dims statistics = x.shape.slice(0, axis);
  statistics.append(Dims::Filled(x.rank() - axis, 1));
  SetOutputLikeInput(problem);
  problem.SetOutput(1, stash, statistics);
  problem.SetOutput(2, stash, statistics);
  SetParams(problem, LayerNormParams{.axis = axis,
                                     .rows = statistics.product(),
                                     .columns = x.shape.slice(axis).product(),
                                     .epsilon = op.Float("epsilon")});
  return absl::OkStatus();
}

constexpr OpDef kNormalizationOps[] = {
    {.name = "BatchNormalization",
     .summary = "Normalises each channel by given statistics or, in training, by its own.",
     .inputs = {{"X", kFloats},
                {"scale", kFloats},
                {"B", kFloats},
                {"input_mean", kFloats},
                {"input_var", kFloats}},
     .outputs = {{"Y"}, {"running_mean", kFloats, kOptional}, {"running_var", kFloats, kOptional}},
     .attributes = {{"epsilon", kFloat, "1e-5"},
                    {"momentum", kFloat, "0.9"},
                    {"training_mode", kInt, "0"}},
     .infer = InferBatchNorm},
    {.name = "LayerNormalization",
     .summary = "Normalises over the last axes, from `axis` on.",
     .inputs = {{"X", kFloats},
                {"Scale", kFloats, kLikeFirst},
                {"B", kFloats, kOptional | kLikeFirst}},
     .outputs = {{"Y"}, {"Mean", kFloats, kOptional}, {"InvStdDev", kFloats, kOptional}},
     .attributes = {{"axis", kInt, "-1"},
                    {"epsilon", kFloat, "1e-5"},
                    {"stash_type", kDType, "f32"}},
     .infer = InferLayerNorm},
};

}  // namespace

std::span<const OpDef> NormalizationOps() {
  static constexpr auto kAll = WithTraits(kNormalizationOps, kTakesSymbols | kProvesShapes);
  return kAll;
}

}  // namespace tenon
