#include "core/ops/nn/group_query_attention.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kInt;
using AttributeType::kString;
using enum GroupQueryParams::Input;

// Of a list or a column with one number for each sample.
int64_t CountOf(const View& counts, int64_t sample) {
  return counts.as<int32_t>()[sample == 0 ? 0 : sample * counts.strides[0]];
}

absl::Status CheckCounts(const Problem& problem, size_t input, int64_t batch) {
  const View& counts = problem.inputs[input];
  if (counts.count() == batch && (counts.rank() == 0 || counts.shape[0] == batch))
    return absl::OkStatus();
  return CheckInputShape(problem, input, {batch});
}

absl::Status RefuseWhatIsForGpus(const Problem& problem) {
  for (const size_t input : {kKeyScale, kValueScale, kQueryNorm, kKeyNorm}) {
    if (problem.inputs[input].present())
      return UnsupportedError("input '", problem.op->def().input(input).name, "' is not supported");
  }
  if (problem.op->String("k_quant_type") != "NONE" || problem.op->String("v_quant_type") != "NONE")
    return UnsupportedError("a quantised cache is not supported");
  return absl::OkStatus();
}

absl::StatusOr<QueryKeyValue> ReadShapes(const Problem& problem) {
  const int64_t heads = problem.op->Int("num_heads");
  const int64_t key_heads = problem.op->Int("kv_num_heads");
  if (heads < 1 || heads > kMaxElements || key_heads < 1 || heads % key_heads != 0) {
    return InvalidError("'num_heads' must be a positive multiple of 'kv_num_heads', got ", heads,
                        " and ", key_heads);
  }
  TENON_RETURN_IF_ERROR(CheckRank(problem, kQuery, 3));
  const bool packed = !problem.inputs[kKey].present();
  if (packed == problem.inputs[kValue].present())
    return InvalidError("'key' and 'value' must be given together");
  const Dims& shape = problem.inputs[kQuery].shape;
  const int64_t parts = packed ? heads + 2 * key_heads : heads;
  if (shape[2] == 0 || shape[2] % parts != 0)
    return InvalidError("input 'query' of shape ", shape, " does not divide into ", parts,
                        " heads");
  const HeadShape query = {shape[0], heads, shape[1], shape[2] / parts};
  HeadShape key = {query.batch, key_heads, query.sequence, query.size};
  // A layer that shares the cache of another brings no keys.
  if (problem.inputs[kKey].rank() == 3 && problem.inputs[kKey].shape[1] == 0) key.sequence = 0;
  for (const size_t input : {kKey, kValue})
    TENON_RETURN_IF_ERROR(CheckInputShape(problem, input, key.InRank(3)));
  return QueryKeyValue{query, key, key};
}

absl::Status ReadCache(const Problem& problem, GroupQueryParams& params) {
  const View& past = problem.inputs[kPastKey];
  if (past.present() != problem.inputs[kPastValue].present())
    return InvalidError("'past_key' and 'past_value' must be given together");
  TENON_RETURN_IF_ERROR(CheckRank(problem, kPastKey, 4));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, kPastValue, past.shape));
  HeadShape cache = params.shapes.key;
  cache.sequence = params.past_rows = past.present() ? past.shape[2] : 0;
  // Files leave the size of a head open, so an empty past may have any.
  if (params.past_rows != 0)
    TENON_RETURN_IF_ERROR(CheckInputShape(problem, kPastKey, cache.InRank(4)));

  TENON_RETURN_IF_ERROR(CheckOneElement(problem, kTotalLength));
  params.total_length = *problem.inputs[kTotalLength].as<int32_t>();
  if (params.total_length < 0)
    return InvalidError("'total_sequence_length' is negative: ", params.total_length);
  const bool is_window = problem.op->Flag("sliding_window_cache");
  params.evicts = is_window && params.past_rows != 0 && params.total_length > params.past_rows;
  if (params.evicts && params.past_rows <= params.keys_before) {
    return InvalidError("a sliding cache of ", params.past_rows,
                        " positions needs a 'local_window_size' from 1 to that, got ",
                        problem.op->Int("local_window_size"));
  }
  params.present_rows =
      params.evicts ? params.past_rows : std::max(params.past_rows, params.total_length);
  return absl::OkStatus();
}

absl::Status ReadRotation(const Problem& problem, GroupQueryParams& params) {
  if (!problem.op->Flag("do_rotary")) return absl::OkStatus();
  const View& cosines = problem.inputs[kCosines];
  if (!cosines.present() || !problem.inputs[kSines].present())
    return InvalidError("'do_rotary' needs the inputs 'cos_cache' and 'sin_cache'");
  TENON_RETURN_IF_ERROR(CheckRank(problem, kCosines, 2));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, kSines, cosines.shape));
  const HeadShape& query = params.shapes.query;
  params.pairs = cosines.shape[1];
  params.interleaved = problem.op->Flag("rotary_interleaved");
  if (2 * params.pairs > query.size) {
    return InvalidError("input 'cos_cache' has ", params.pairs, " pairs, but a head has only ",
                        query.size, " elements");
  }
  return CheckInputShape(problem, kPositions, {query.batch, query.sequence});
}

absl::Status ReadSoftmax(const Problem& problem, GroupQueryParams& params) {
  const Operator& op = *problem.op;
  const int64_t window = op.Int("local_window_size");
  if (window != -1 && (window < 1 || !op.Flag("causal"))) {
    return InvalidError("'local_window_size' must be -1, or positive with 'causal', got ", window);
  }
  params.keys_before = window == -1 ? kUnboundedKeys : std::min(window - 1, kUnboundedKeys);
  params.keys_after = op.Flag("causal") ? 0 : kUnboundedKeys;
  params.scale = op.Float("scale") != 0 ? op.Float("scale") : params.shapes.query.DefaultScale();
  params.softcap = op.Float("softcap");
  params.smooths = op.Int("smooth_softmax") == 1 || problem.inputs[kSinks].present();
  const int64_t shown = op.Int("qk_output");
  if (shown < 0 || shown > 2) return InvalidError("'qk_output' must be 0 to 2, got ", shown);
  if (shown == 0 && problem.outputs.size() > GroupQueryParams::kScores)
    return InvalidError("output 'output_qk' needs a 'qk_output' of 1 or 2");
  params.shown = shown == 2 ? ScoreStage::kSoftmax : ScoreStage::kMasked;
  return CheckInputShape(problem, kSinks, {params.shapes.query.heads});
}

absl::Status Infer(Problem& problem) {
  using enum GroupQueryParams::Output;
  TENON_RETURN_IF_ERROR(RefuseWhatIsForGpus(problem));
  GroupQueryParams params;
  TENON_ASSIGN_OR_RETURN(params.shapes, ReadShapes(problem));
  TENON_RETURN_IF_ERROR(ReadSoftmax(problem, params));
  TENON_RETURN_IF_ERROR(ReadCache(problem, params));
  TENON_RETURN_IF_ERROR(ReadRotation(problem, params));
  const auto& [query, key, value] = params.shapes;
  for (const size_t input : {kLastPositions, kQueryCounts})
    TENON_RETURN_IF_ERROR(CheckCounts(problem, input, query.batch));
  const Dims scores = {query.batch, query.heads, query.sequence, params.total_length};
  TENON_RETURN_IF_ERROR(CheckBroadcastsTo(problem, kBias, scores));

  const DType dtype = problem.inputs[kQuery].dtype;
  problem.SetOutput(kResult, dtype, query.InRank(3));
  for (const size_t output : {kPresentKey, kPresentValue})
    problem.SetOutput(output, dtype, {key.batch, key.heads, params.present_rows, key.size});
  problem.SetOutput(kScores, dtype, scores);
  SetParams(problem, params);
  return absl::OkStatus();
}

constexpr uint32_t kOptionalAlike = kOptional | kLikeFirst;
constexpr DTypeSet kI32 = {DType::kI32};
constexpr std::string_view kQuantizations = "NONE,PER_TENSOR,PER_CHANNEL";

constexpr OpDef kGroupQueryAttentionOps[] = {
    {.name = "com.microsoft.GroupQueryAttention",
     .summary = "Rotates queries and keys, extends a key-value cache, and attends to it.",
     .inputs = {{"query", kFloats},
                {"key", kFloats, kOptionalAlike},
                {"value", kFloats, kOptionalAlike},
                {"past_key", kFloats, kOptionalAlike},
                {"past_value", kFloats, kOptionalAlike},
                {"seqlens_k", kI32},
                {"total_sequence_length", kI32, kShaping},
                {"cos_cache", kFloats, kOptionalAlike},
                {"sin_cache", kFloats, kOptionalAlike},
                {"position_ids", {DType::kI64}, kOptional},
                {"attention_bias", kFloats, kOptionalAlike},
                {"head_sink", kFloats, kOptionalAlike},
                {"k_scale", kFloats, kOptional},
                {"v_scale", kFloats, kOptional},
                {"q_norm_weight", kFloats, kOptional},
                {"k_norm_weight", kFloats, kOptional},
                {"query_seqlens", kI32, kOptional}},
     .outputs = {{"output"},
                 {"present_key", kFloats, kOptional},
                 {"present_value", kFloats, kOptional},
                 {"output_qk", kFloats, kOptional}},
     .attributes = {{"causal", kInt, "1"},
                    {"do_rotary", kInt, "0"},
                    {"k_norm_epsilon", kFloat},
                    {"k_quant_type", kString, "NONE", kQuantizations},
                    {"kv_cache_bit_width", kInt},
                    {"kv_num_heads", kInt, kRequired},
                    {"local_window_size", kInt, "-1"},
                    {"num_heads", kInt, kRequired},
                    {"q_norm_epsilon", kFloat},
                    {"qk_norm_epsilon", kFloat, "1e-6"},
                    {"qk_output", kInt, "0"},
                    {"rotary_interleaved", kInt, "0"},
                    {"scale", kFloat, "0"},
                    {"sliding_window_cache", kInt, "0"},
                    {"smooth_softmax", kInt, "-1"},
                    {"softcap", kFloat, "0"},
                    {"v_quant_type", kString, "NONE", kQuantizations}},
     .infer = Infer,
     .traits = kSumsProducts},
};

}  // namespace

GroupQueryParams::Chunk GroupQueryParams::ChunkOf(std::span<const View> inputs,
                                                  int64_t sample) const {
  const int64_t end = CountOf(inputs[kLastPositions], sample) + 1;
  const bool is_counted = inputs.size() > kQueryCounts && inputs[kQueryCounts].present();
  const int64_t count =
      is_counted ? CountOf(inputs[kQueryCounts], sample) : std::min(shapes.query.sequence, end);
  return {end - count, count, shapes.key.sequence == 0 ? end : end - count};
}

int64_t GroupQueryParams::AngleOf(std::span<const View> inputs, int64_t sample,
                                  int64_t token) const {
  const View& positions = inputs[kPositions];
  if (!positions.present()) return ChunkOf(inputs, sample).position + token;
  return positions.as<int64_t>()[positions.OffsetOf({sample, token})];
}

// A full window drops its slack and one more at a time, so that it seldom moves.
int64_t GroupQueryParams::OldestKept(int64_t length) const {
  if (!evicts || length <= past_rows) return 0;
  return RoundUp(length - past_rows, past_rows - keys_before);
}

absl::Status GroupQueryParams::CheckLengths(std::span<const View> inputs) const {
  for (int64_t sample = 0; sample < shapes.query.batch; ++sample) {
    const Chunk chunk = ChunkOf(inputs, sample);
    if (chunk.end() < 0 || chunk.end() > total_length) {
      return InvalidError("input 'seqlens_k' must be from -1 to ", total_length - 1, ", got ",
                          chunk.end() - 1);
    }
    if (const int64_t most = std::min(shapes.query.sequence, chunk.end());
        chunk.count < 0 || chunk.count > most)
      return InvalidError("input 'query_seqlens' must be from 0 to ", most, ", got ", chunk.count);
    if (!evicts && chunk.written > past_rows) {
      return InvalidError("input 'seqlens_k', which comes from the attention mask, counts ",
                          chunk.written, " earlier positions, but the cache has ", past_rows);
    }
    for (int64_t token = 0; pairs != 0 && token < chunk.count; ++token) {
      const int64_t angle = AngleOf(inputs, sample, token);
      if (angle >= 0 && angle < inputs[kCosines].shape[0]) continue;
      return InvalidError("position ", angle, " is outside the ", inputs[kCosines].shape[0],
                          " of input 'cos_cache'");
    }
  }
  return absl::OkStatus();
}

std::array<View, 3> GroupQueryParams::Split(std::span<const View> inputs) const {
  const int64_t heads = shapes.query.heads;
  const int64_t key_heads = shapes.key.heads;
  if (inputs[kKey].present()) {
    return {SplitHeads(inputs[kQuery], heads), SplitHeads(inputs[kKey], key_heads),
            SplitHeads(inputs[kValue], key_heads)};
  }
  const View all = SplitHeads(inputs[kQuery], heads + 2 * key_heads);
  return {SliceOf(all, 1, 0, heads), SliceOf(all, 1, heads, key_heads),
          SliceOf(all, 1, heads + key_heads, key_heads)};
}

std::span<const OpDef> GroupQueryAttentionOps() { return kGroupQueryAttentionOps; }

}  // namespace tenon
