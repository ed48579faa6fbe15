#include "core/ops/nn/attention.h"

#include <algorithm>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kDType;
using AttributeType::kFloat;
using AttributeType::kInt;

// The length of the past, which is zero without one.
absl::StatusOr<int64_t> CountPastKeys(const Problem& problem, const QueryKeyValue& shapes) {
  const View& keys = problem.inputs[AttentionParams::kPastKey];
  const View& values = problem.inputs[AttentionParams::kPastValue];
  if (keys.present() != values.present()) {
    return InvalidError("'past_key' and 'past_value' must be given together");
  }
  if (!keys.present()) return 0;
  if (problem.inputs[AttentionParams::kKeyCounts].present()) {
    return InvalidError("'nonpad_kv_seqlen' cannot be used with 'past_key'");
  }
  if (const DType dtype = problem.inputs[AttentionParams::kValue].dtype; values.dtype != dtype) {
    return InvalidError("input 'past_value' must be ", dtype, " like 'V', got ", values.dtype);
  }
  TENON_RETURN_IF_ERROR(CheckRank(problem, AttentionParams::kPastKey, 4));
  Dims shape = {shapes.key.batch, shapes.key.heads, keys.shape[2], shapes.key.size};
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, AttentionParams::kPastKey, shape));
  shape.back() = shapes.value.size;
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, AttentionParams::kPastValue, shape));
  return keys.shape[2];
}

absl::StatusOr<int64_t> ReadWindowSide(const Operator& op, std::string_view name) {
  const int64_t size = op.Int(name);
  if (size < -1) return InvalidError("'", name, "' must be -1 or more, got ", size);
  return size == -1 ? kUnboundedKeys : std::min(size, kUnboundedKeys);
}

absl::Status InferAttention(Problem& problem) {
  const Operator& op = *problem.op;
  TENON_RETURN_IF_ERROR(CheckFloatTypeAttribute(op, "softmax_precision"));
  const int64_t mode = op.Int("qk_matmul_output_mode");
  if (mode < 0 || mode > 3)
    return InvalidError("'qk_matmul_output_mode' must be 0 to 3, got ", mode);
  AttentionParams params = {.softcap = op.Float("softcap"), .shown = static_cast<ScoreStage>(mode)};
  TENON_ASSIGN_OR_RETURN(params.keys_before, ReadWindowSide(op, "left_window_size"));
  TENON_ASSIGN_OR_RETURN(params.keys_after, ReadWindowSide(op, "right_window_size"));
  if (op.Flag("is_causal")) params.keys_after = 0;
  TENON_ASSIGN_OR_RETURN(params.shapes, QueryKeyValue::Of(problem));
  TENON_ASSIGN_OR_RETURN(params.past_keys, CountPastKeys(problem, params.shapes));
  const auto& [query, key, value] = params.shapes;
  params.scale = op.Has("scale") ? op.Float("scale") : query.DefaultScale();
  const int64_t total = params.total_keys();
  const View& mask = problem.inputs[AttentionParams::kMask];
  params.mask_keys = mask.rank() > 0 ? std::min(mask.shape.back(), total) : total;
  TENON_RETURN_IF_ERROR(
      CheckBroadcastsTo(problem, AttentionParams::kMask,
                        {query.batch, query.heads, query.sequence, params.mask_keys}));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, AttentionParams::kKeyCounts, {query.batch}));

  const View& q = problem.inputs[AttentionParams::kQuery];
  HeadShape result = query;
  result.size = value.size;
  problem.SetOutput(AttentionParams::kResult, q.dtype, result.InRank(q.rank()));
  problem.SetOutput(AttentionParams::kPresentKey, q.dtype, {key.batch, key.heads, total, key.size});
  problem.SetOutput(AttentionParams::kPresentValue, problem.inputs[AttentionParams::kValue].dtype,
                    {key.batch, key.heads, total, value.size});
  problem.SetOutput(AttentionParams::kScores, q.dtype,
                    {query.batch, query.heads, query.sequence, total});
  SetParams(problem, params);
  return absl::OkStatus();
}

// The shape of keys or values once their heads are repeated. `targets` is the first of two inputs.
absl::StatusOr<Dims> RepeatedShape(const Problem& problem, size_t input, size_t targets) {
  if (problem.symbolic) return UnsupportedError("repeated heads need real lengths");
  TENON_RETURN_IF_ERROR(CheckRank(problem, input, 4));
  TENON_ASSIGN_OR_RETURN(const Dims expanded, ReadDims(problem, targets));
  TENON_ASSIGN_OR_RETURN(const Dims reshaped, ReadDims(problem, targets + 1));
  Dims shape = problem.inputs[input].shape;
  Dims repeated = shape;
  repeated.insert(2, expanded.size() == 5 ? expanded[2] : 0);
  shape[1] = SaturatingMul(shape[1], std::max<int64_t>(repeated[2], 0));
  // A Reshape gives 0 another meaning.
  if (shape.contains(0) || !BroadcastsTo(expanded, repeated) || reshaped != shape)
    return UnsupportedError("the Expand and the Reshape do more than repeat heads");
  return shape;
}

absl::Status InferFusedAttention(Problem& problem) {
  using enum FusedAttentionParams::Input;
  const View& q = problem.inputs[kQuery];
  const int rank = q.rank();
  if (rank != 3 && rank != 4) return UnsupportedError("input 'Q' must have rank 3 or 4");
  TENON_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(problem.op->Int("axis"), rank));
  if (axis != rank - 1) return UnsupportedError("'axis' must be the last");
  for (const size_t input : {kKey, kValue}) TENON_RETURN_IF_ERROR(CheckRank(problem, input, rank));
  const auto stacked = [&](int64_t rows, int64_t columns) {
    Dims shape = q.shape.slice(0, rank - 2);
    shape.append(Dims{rows, columns});
    return shape;
  };
  Dims k = problem.inputs[kKey].shape;
  Dims v = problem.inputs[kValue].shape;
  const bool repeats = problem.inputs[kKeyRepeats].present();
  if (repeats) {
    if (k[1] != v[1]) return UnsupportedError("'K' and 'V' must have as many heads");
    TENON_ASSIGN_OR_RETURN(k, RepeatedShape(problem, kKey, kKeyRepeats));
    TENON_ASSIGN_OR_RETURN(v, RepeatedShape(problem, kValue, kValueRepeats));
    std::swap(k[2], k[3]);
  }
  const int64_t keys = k.back();
  const int64_t size = v.back();
  const Dims scores = stacked(q.shape[rank - 2], keys);
  if (k != stacked(q.shape.back(), keys) || v != stacked(keys, size))
    return InvalidError("shapes ", k, " and ", v, " do not suit the queries' ", q.shape);
  TENON_RETURN_IF_ERROR(CheckBroadcastsTo(problem, kMask, scores));
  for (const size_t input : {kQueryFactor, kKeyFactor})
    TENON_RETURN_IF_ERROR(CheckBroadcastsTo(problem, input, Dims::Filled(rank, 1)));
  // The heads then lie side by side as Q's did, so joining them again is a view.
  problem.SetOutputLike(0, q.dtype, stacked(q.shape[rank - 2], size), q);
  SetParams(problem, FusedAttentionParams{scores, problem.op->Float("scale"),
                                          problem.op->Flag("zero_if_hidden"), repeats});
  return absl::OkStatus();
}

constexpr OpDef kAttentionOps[] = {
    {.name = "Attention",
     .summary = "Scaled dot-product attention, with masks, windows, grouped heads and a cache.",
     .inputs = {{"Q", kFloats},
                {"K", kFloats, kLikeFirst},
                {"V", kFloats},
                {"attn_mask", kNumbers | kBools, kOptional},
                {"past_key", kFloats, kOptional | kLikeFirst},
                {"past_value", kFloats, kOptional},
                {"nonpad_kv_seqlen", {DType::kI64}, kOptional}},
     .outputs = {{"Y"},
                 {"present_key", kFloats, kOptional},
                 {"present_value", kFloats, kOptional},
                 {"qk_matmul_output", kFloats, kOptional}},
     .attributes = {{"is_causal", kInt, "0"},
                    {"kv_num_heads", kInt},
                    {"left_window_size", kInt, "-1"},
                    {"q_num_heads", kInt},
                    {"qk_matmul_output_mode", kInt, "0"},
                    {"right_window_size", kInt, "-1"},
                    {"scale", kFloat},
                    {"softcap", kFloat, "0"},
                    {"softmax_precision", kDType}},
     .infer = InferAttention,
     .traits = kSumsProducts},
    {.name = "FusedAttention",
     .summary = "MatMul, scaling, Add of a mask, Softmax and MatMul.",
     .inputs = {{"Q", {DType::kF32}},
                {"K", kFloats, kLikeFirst},
                {"V", kFloats, kLikeFirst},
                {"mask", {DType::kF32}, kOptional},
                {"a", kFloats, kOptional | kLikeFirst},
                {"b", kFloats, kOptional | kLikeFirst},
                {"key_repeats", {DType::kI64}, kOptional | kShaping},
                {"key_shape", {DType::kI64}, kOptional | kShaping},
                {"value_repeats", {DType::kI64}, kOptional | kShaping},
                {"value_shape", {DType::kI64}, kOptional | kShaping}},
     .outputs = {{"Y"}},
     .attributes = {{"axis", kInt, "-1"}, {"scale", kFloat, "1"}, {"zero_if_hidden", kInt, "0"}},
     .infer = InferFusedAttention,
     .traits = kPrivate | kSumsProducts | kTakesSymbols | kProvesShapes},
};

}  // namespace

int64_t AttentionParams::FirstPosition(const View& key_counts, int64_t sample) const {
  if (!key_counts.present()) return past_keys;
  return key_counts.as<int64_t>()[key_counts.OffsetOf({sample})] - shapes.query.sequence;
}

View FusedAttentionParams::KeyRows(const View& keys) const {
  if (repeats) return keys;
  return {keys.Permuted(keys.rank() == 3 ? Dims{0, 2, 1} : Dims{0, 1, 3, 2}), keys.data};
}

std::span<const OpDef> AttentionOps() { return kAttentionOps; }

}  // namespace tenon
