#include "core/ops/nn/standardization.h"

#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kDType;
using AttributeType::kFloat;
using AttributeType::kInt;
using AttributeType::kInts;

absl::Status InferGroupNorm(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 2));
  TENON_RETURN_IF_ERROR(CheckFloatTypeAttribute(*problem.op, "stash_type"));
  return ResolveGroupNorm(problem, {problem.inputs[0].shape[1]});
}

absl::Status InferRmsNorm(Problem& problem) {
  const Operator& op = *problem.op;
  const View& x = problem.inputs[0];
  TENON_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(op.Int("axis"), x.rank()));
  TENON_RETURN_IF_ERROR(CheckBroadcastsTo(problem, 1, x.shape));
  TENON_RETURN_IF_ERROR(CheckFloatTypeAttribute(op, "stash_type"));
  problem.SetOutputLike(0, problem.inputs[1].dtype, x.shape, x);
  SetParams(problem, RmsNormParams{.axis = axis, .epsilon = op.Float("epsilon")});
  return absl::OkStatus();
}

absl::Status InferLpNorm(Problem& problem) {
  const Operator& op = *problem.op;
  TENON_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(op.Int("axis"), problem.inputs[0].rank()));
  const int64_t p = op.Int("p");
  if (p != 1 && p != 2) return InvalidError("'p' must be 1 or 2, got ", p);
  SetOutputLikeInput(problem);
  SetParams(problem, LpNormParams{.axis = axis, .p = static_cast<int>(p)});
  return absl::OkStatus();
}

absl::Status InferMeanVarianceNorm(Problem& problem) {
  const int rank = problem.inputs[0].rank();
  std::span<const int64_t> given = problem.op->Ints("axes");
  // The default means each channel on its own, also where there is one spatial axis.
  if (rank == 3 && Dims(given) == Dims{0, 2, 3}) given = given.first(2);
  TENON_ASSIGN_OR_RETURN(const Dims axes, NormalizeAxisSet(given, rank));
  SetOutputLikeInput(problem);
  SetParams(problem, MeanVarianceNormParams{.axes = axes.empty() ? AllAxes(rank) : axes,
                                            .epsilon = problem.op->Float("epsilon")});
  return absl::OkStatus();
}

absl::Status InferLrn(Problem& problem) {
  const Operator& op = *problem.op;
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 2));
  const int64_t size = op.Int("size");
  if (size < 1) return InvalidError("'size' must be positive, got ", size);
  SetOutputLikeInput(problem);
  SetParams(problem, LrnParams{.before = (size - 1) / 2,
                               .after = size / 2,
                               .scale = op.Float("alpha") / static_cast<double>(size),
                               .bias = op.Float("bias"),
                               .beta = op.Float("beta")});
  return absl::OkStatus();
}

constexpr AttributeSpec kEpsilon = {"epsilon", kFloat, "1e-5"};
constexpr AttributeSpec kStashType = {"stash_type", kDType, "f32"};

constexpr OpDef kStandardizationOps[] = {
    {.name = "GroupNormalization",
     .summary = "Normalises each group of channels of each sample.",
     .inputs = {{"X", kFloats}, {"scale", kFloats, kLikeFirst}, {"bias", kFloats, kLikeFirst}},
     .outputs = {{"Y"}},
     .attributes = {kEpsilon, {"num_groups", kInt, kRequired}, kStashType},
     .infer = InferGroupNorm,
     .traits = kTakesSymbols},
    {.name = "InstanceNormalization",
     .summary = "Normalises each channel of each sample.",
     .inputs = {{"input", kFloats}, {"scale", kFloats, kLikeFirst}, {"B", kFloats, kLikeFirst}},
     .outputs = {{"output"}},
     .attributes = {kEpsilon},
     .infer = InferGroupNorm,
     .traits = kTakesSymbols},
    {.name = "LRN",
     .summary = "Divides by a power of the sum of squares over neighbouring channels.",
     .inputs = {{"X", kFloats}},
     .outputs = {{"Y"}},
     .attributes = {{"alpha", kFloat, "1e-4"},
                    {"beta", kFloat, "0.75"},
                    {"bias", kFloat, "1"},
                    {"size", kInt, kRequired}},
     .infer = InferLrn},
    {.name = "LpNormalization",
     .summary = "Divides by the L1 or L2 norm along an axis. A norm of zero gives zeros.",
     .inputs = {{"input", kFloats}},
     .outputs = {{"output"}},
     .attributes = {{"axis", kInt, "-1"}, {"p", kInt, "2"}},
     .infer = InferLpNorm},
    {.name = "MeanVarianceNormalization",
     .summary = "Subtracts the mean over some axes and divides by the standard deviation.",
     .inputs = {{"X", kFloats}},
     .outputs = {{"Y"}},
     .attributes = {{"axes", kInts, "0,2,3"}, {"epsilon", kFloat, "1e-9"}},
     .infer = InferMeanVarianceNorm},
    {.name = "RMSNormalization",
     .summary = "Divides by the root mean square over the last axes, from `axis` on.",
     .inputs = {{"X", kFloats}, {"scale", kFloats}},
     .outputs = {{"Y"}},
     .attributes = {{"axis", kInt, "-1"}, kEpsilon, kStashType},
     .infer = InferRmsNorm,
     .traits = kTakesSymbols},
};

}  // namespace

absl::Status ResolveGroupNorm(Problem& problem, const Dims& weights) {
  const Operator& op = *problem.op;
  const int64_t channels = problem.inputs[0].shape[1];
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 1, weights));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, weights));
  GroupNormParams params = {.epsilon = op.Float("epsilon")};
  if (op.Has("num_groups")) {
    const int64_t groups = op.Int("num_groups");
    if (groups < 1 || channels % groups != 0) {
      return InvalidError("'num_groups' must be positive and divide the ", channels,
                          " channels, got ", groups);
    }
    params.group_channels = channels / groups;
  }
  SetOutputLikeInput(problem);
  SetParams(problem, params);
  return absl::OkStatus();
}

std::span<const OpDef> StandardizationOps() { return kStandardizationOps; }

}  // namespace tenon
