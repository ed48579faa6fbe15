#include "core/ops/nn/decoder_state.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/match.h"
#include "core/base/arithmetic.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kInt;
using AttributeType::kString;

absl::Status InferTensorScatter(Problem& problem) {
  const View& cache = problem.inputs[0];
  TENON_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(problem.op->Int("axis"), cache.rank()));
  if (axis == 0) return InvalidError("'axis' cannot be the batch axis of shape ", cache.shape);
  TENON_RETURN_IF_ERROR(CheckRank(problem, 1, cache.rank()));
  Dims update = cache.shape;
  update[axis] = std::min(update[axis], problem.inputs[1].shape[axis]);
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 1, update));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, {cache.shape[0]}));
  SetOutputLikeInput(problem);
  problem.updates_output = true;
  SetParams(problem, TensorScatterParams{.axis = axis,
                                         .circular = problem.op->String("mode") == "circular"});
  return absl::OkStatus();
}

absl::Status InferCausalConv(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, 3));
  TENON_RETURN_IF_ERROR(CheckRank(problem, 1, 3));
  const View& x = problem.inputs[0];
  const int64_t dilation = problem.op->Int("dilation");
  if (dilation < 1) return InvalidError("'dilation' must be positive, got ", dilation);
  const int64_t taps = std::max<int64_t>(problem.inputs[1].shape[2], 1);
  const int64_t history = SaturatingMul(taps - 1, dilation);
  const Dims state = {x.shape[0], x.shape[1], history};
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 1, {x.shape[1], 1, taps}));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, {x.shape[1]}));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 3, state));
  SetOutputLikeInput(problem);
  problem.SetOutput(1, x.dtype, state);
  SetParams(problem, CausalConvParams{.dilation = dilation,
                                      .history = history,
                                      .silu = problem.op->String("activation") != "none"});
  return absl::OkStatus();
}

// An input that is given just when the update rule has `word`, with one of two widths for a token.
absl::Status CheckGate(const Problem& problem, size_t input, std::string_view word, int64_t narrow,
                       int64_t wide) {
  const View& gate = problem.inputs[input];
  const std::string_view rule = problem.op->String("update_rule");
  if (gate.present() != absl::StrContains(rule, word)) {
    return InvalidError("update_rule '", rule, gate.present() ? "' takes no" : "' needs the",
                        " input '", problem.op->def().input(input).name, "'");
  }
  Dims shape = problem.inputs[0].shape;
  shape.back() = gate.rank() == 3 && gate.shape.back() == narrow ? narrow : wide;
  return CheckInputShape(problem, input, shape);
}

absl::Status InferLinearAttention(Problem& problem) {
  using enum LinearAttentionParams::Input;
  TENON_RETURN_IF_ERROR(CheckRank(problem, kQuery, 3));
  TENON_ASSIGN_OR_RETURN(const QueryKeyValue shapes, QueryKeyValue::Of(problem));
  const auto& [query, key, value] = shapes;
  if (problem.op->Int("v_num_heads") != 0 &&
      (query.heads != key.heads || value.heads % key.heads != 0)) {
    return InvalidError("with 'v_num_heads', the ", query.heads, " query heads must equal the ",
                        key.heads, " key heads, and divide the ", value.heads, " value heads");
  }
  const int64_t key_width = key.heads * key.size;
  Dims state = {key.batch, value.heads, key.size, value.size};
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, kKey, {query.batch, query.sequence, key_width}));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, kPastState, state));
  TENON_RETURN_IF_ERROR(
      CheckGate(problem, kDecay, "gated", value.heads, SaturatingMul(value.heads, key.size)));
  TENON_RETURN_IF_ERROR(CheckGate(problem, kBeta, "delta", 1, value.heads));
  HeadShape result = query;
  result.heads = std::max(query.heads, value.heads);
  result.size = value.size;
  const DType dtype = problem.inputs[kQuery].dtype;
  const View& past = problem.inputs[kPastState];
  problem.SetOutput(0, dtype, result.InRank(3));
  const DType state_dtype = past.present() ? past.dtype : dtype;
  problem.SetOutput(1, state_dtype, state);
  state.insert(1, query.sequence);
  problem.SetOutput(2, state_dtype, state);
  const float scale = problem.op->Float("scale");
  SetParams(problem, LinearAttentionParams{.shapes = shapes,
                                           .output_heads = result.heads,
                                           .scale = scale != 0 ? scale : query.DefaultScale()});
  return absl::OkStatus();
}

constexpr OpDef kDecoderStateOps[] = {
    {.name = "TensorScatter",
     .summary = "Writes new tokens into a key-value cache, at a position for each sample.",
     .inputs = {{"past_cache", kAllDTypes, kDestination},
                {"update", kAllDTypes, kLikeFirst},
                {"write_indices", {DType::kI64}, kOptional}},
     .outputs = {{"present_cache", kAllDTypes}},
     .attributes = {{"axis", kInt, "-2"}, {"mode", kString, "linear", "linear,circular"}},
     .infer = InferTensorScatter,
     .traits = kExact},
    {.name = "CausalConvWithState",
     .summary = "Depthwise 1-D convolution over the past and present, keeping the last inputs.",
     .inputs = {{"input", kFloats},
                {"weight", kFloats, kWeight | kLikeFirst},
                {"bias", kFloats, kOptional | kWeight | kLikeFirst},
                {"past_state", kFloats, kOptional | kLikeFirst}},
     .outputs = {{"output"}, {"present_state"}},
     .attributes = {{"activation", kString, "none", "none,silu,swish"}, {"dilation", kInt, "1"}},
     .infer = InferCausalConv,
     .traits = kSumsProducts},
    {.name = "LinearAttention",
     .summary = "Attention through a recurrent state, with optional decay and delta rule.",
     .inputs = {{"query", kFloats},
                {"key", kFloats, kLikeFirst},
                {"value", kFloats, kLikeFirst},
                {"past_state", kFloats, kOptional},
                {"decay", kFloats, kOptional | kLikeFirst},
                {"beta", kFloats, kOptional | kLikeFirst}},
     .outputs = {{"output"}, {"present_state"}, {"states", kFloats, kOptional}},
     .attributes = {{"chunk_size", kInt, "64"},
                    {"kv_num_heads", kInt, kRequired},
                    {"q_num_heads", kInt, kRequired},
                    {"scale", kFloat, "0"},
                    {"update_rule", kString, "gated_delta", "linear,gated,delta,gated_delta"},
                    {"v_num_heads", kInt, "0"}},
     .infer = InferLinearAttention,
     .traits = kSumsProducts},
};

}  // namespace

std::span<const OpDef> DecoderStateOps() { return kDecoderStateOps; }

}  // namespace tenon
