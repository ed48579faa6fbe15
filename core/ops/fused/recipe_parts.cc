#include "core/ops/fused/recipe_parts.h"

#include "core/ops/nn/heads.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kInt;

struct MoveAxisParams {
  Dims axes;
};

absl::Status InferMoveAxis(Problem& problem) {
  const View& data = problem.inputs[0];
  Dims axes = AllAxes(data.rank());
  if (data.rank() > 1) {
    TENON_ASSIGN_OR_RETURN(const int from, NormalizeAxis(problem.op->Int("from"), data.rank()));
    TENON_ASSIGN_OR_RETURN(const int to, NormalizeAxis(problem.op->Int("to"), data.rank()));
    axes.erase(from);
    axes.insert(to, from);
  }
  problem.SetOutput(0, data.dtype, data.Permuted(axes).shape);
  SetParams(problem, MoveAxisParams{axes});
  return absl::OkStatus();
}

std::optional<Alias> WithAxisMoved(const Problem& problem, size_t /*output*/) {
  return Alias{problem.inputs[0].Permuted(problem.params<MoveAxisParams>().axes)};
}

absl::Status InferSplitHeads(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const HeadShape shape, ReadHeadShape(problem, 0, "num_heads"));
  problem.SetOutput(0, problem.inputs[0].dtype, shape.InRank(4));
  return absl::OkStatus();
}

std::optional<Alias> WithHeadsSplit(const Problem& problem, size_t /*output*/) {
  return Alias{SplitHeads(problem.inputs[0], problem.op->Int("num_heads")).layout()};
}

absl::StatusOr<KeyMaskParams::Form> FormOf(const Dims& mask, int64_t batch, int64_t queries,
                                           int64_t keys) {
  using enum KeyMaskParams::Form;
  if (mask == Dims{batch} || mask == Dims{3 * batch + 2}) return kEnds;
  if (mask == Dims{2 * batch}) return kEndsAndStarts;
  if (mask == Dims{batch, keys}) return kByKey;
  if (mask == Dims{batch, 1} || mask == Dims{1, 1}) return kNone;
  if (mask == Dims{batch, queries, keys}) return kByQuery;
  return InvalidError("the mask must have shape ", Dims{batch}, ", ", Dims{2 * batch}, ", ",
                      Dims{3 * batch + 2}, ", ", Dims{batch, keys}, " or ",
                      Dims{batch, queries, keys}, ", got ", mask);
}

absl::Status InferKeyMask(Problem& problem) {
  using enum KeyMaskParams::Input;
  for (const size_t input : {kQuery, kKey, kPastKey})
    TENON_RETURN_IF_ERROR(CheckMinRank(problem, input, 3));
  const auto length = [&](size_t input) {
    const View& view = problem.inputs[input];
    return view.present() ? view.shape[view.rank() - 2] : 0;
  };
  const int64_t batch = problem.inputs[kQuery].shape[0];
  const int64_t queries = length(kQuery);
  const int64_t keys = length(kPastKey) + length(kKey);
  KeyMaskParams params = {.filter = problem.op->Float("filter"),
                          .causal = problem.op->Flag("causal") && queries > 1,
                          .past_keys = length(kPastKey)};
  TENON_ASSIGN_OR_RETURN(params.form, FormOf(problem.inputs[kMask].shape, batch, queries, keys));
  const bool by_query = params.causal || params.form == KeyMaskParams::Form::kByQuery;
  problem.SetOutput(0, DType::kF32, {batch, 1, by_query ? queries : 1, keys});
  SetParams(problem, params);
  return absl::OkStatus();
}

constexpr OpDef kRecipePartOps[] = {
    {.name = "MoveAxis",
     .summary = "Moves one axis, keeping the order of the others.",
     .inputs = {{"data"}},
     .outputs = {{"moved"}},
     .attributes = {{"from", kInt, kRequired}, {"to", kInt, kRequired}},
     .infer = InferMoveAxis,
     .alias = WithAxisMoved,
     .traits = kPrivate | kExact},
    {.name = "SplitHeads",
     .summary = "Gives the heads an axis of their own, unless they have one.",
     .inputs = {{"X", kFloats}},
     .outputs = {{"Y"}},
     .attributes = {{"num_heads", kInt, kRequired}},
     .infer = InferSplitHeads,
     .alias = WithHeadsSplit,
     .traits = kPrivate | kExact},
    {.name = "KeyMask",
     .summary = "What a padding mask adds to attention's scores.",
     .inputs = {{"mask", {DType::kI32}},
                {"Q", kFloats, kLayoutOnly},
                {"K", kFloats, kLayoutOnly},
                {"past_key", kFloats, kOptional | kLayoutOnly}},
     .outputs = {{"added"}},
     .attributes = {{"causal", kInt, "0"}, {"filter", kFloat, kRequired}},
     .infer = InferKeyMask,
     .traits = kPrivate},
};

}  // namespace

std::span<const OpDef> RecipePartOps() { return kRecipePartOps; }

}  // namespace tenon
