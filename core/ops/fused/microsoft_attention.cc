#include "core/ops/fused/microsoft.h"
#include "core/ops/quantized/quantize.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kInt;
using AttributeType::kInts;

constexpr DTypeSet kI32 = {DType::kI32};
constexpr DTypeSet kI64 = {DType::kI64};
constexpr AttributeSpec kHeads = {"num_heads", kInt, kRequired};
constexpr AttributeSpec kFilter = {"mask_filter_value", kFloat, "-10000"};
constexpr AttributeSpec kScale = {"scale", kFloat, "0"};
constexpr AttributeSpec kUnidirectional = {"unidirectional", kInt, "0"};
constexpr AttributeSpec kRotates = {"do_rotary", kInt, "0"};
constexpr AttributeSpec kSharesBuffer = {"past_present_share_buffer", kInt, "0"};
constexpr AttributeSpec kRotatedLength = {"rotary_embedding_dim", kInt, "0"};

// clang-format off
constexpr OpDef kMicrosoftAttentionOps[] = {
    {"com.microsoft.Attention", "Projects to queries, keys and values, and attends.",
     {{"input", kFloats}, {"weights", kFloats}, {"bias", kFloats, kOptional},
      {"mask_index", kI32, kOptional}, {"past", kFloats, kOptional},
      {"attention_bias", kFloats, kOptional}, {"past_sequence_length", kI32, kOptional}},
     {{"output"}, {"present", kFloats, kOptional}},
     {kRotates, kFilter, kHeads, kSharesBuffer, {"qkv_hidden_sizes", kInts}, kRotatedLength, kScale,
      kUnidirectional}},
    {"com.microsoft.QAttention", "com.microsoft.Attention whose projection is of codes.",
     {{"input", kByteCodes}, {"weight", kByteCodes}, {"bias", kFloats}, {"input_scale", kFloats},
      {"weight_scale", kFloats}, {"mask_index", kI32, kOptional},
      {"input_zero_point", kByteCodes, kOptional}, {"weight_zero_point", kByteCodes, kOptional},
      {"past", kFloats, kOptional}},
     {{"output"}, {"present", kFloats, kOptional}},
     {kRotates, kFilter, kHeads, kSharesBuffer, kScale, kUnidirectional}},
    {"com.microsoft.MultiHeadAttention", "Attention on queries, keys and values that lack a bias.",
     {{"query", kFloats}, {"key", kFloats, kOptional}, {"value", kFloats, kOptional},
      {"bias", kFloats, kOptional}, {"key_padding_mask", kI32, kOptional},
      {"attention_bias", kFloats, kOptional}, {"past_key", kFloats, kOptional},
      {"past_value", kFloats, kOptional}, {"past_sequence_length", kI32, kOptional},
      {"cache_indirection", kI32, kOptional}},
     {{"output"}, {"present_key", kFloats, kOptional}, {"present_value", kFloats, kOptional},
      {"qk", kFloats, kOptional}},
     {kFilter, kHeads, kScale, kUnidirectional}},
    {"com.microsoft.RelativePositionBias", "T5's bias for each distance from a query to a key.",
     {{"bias_table", kFloats}, {"query_length", kI64}, {"key_length", kI64}}, {{"output"}},
     {{"is_bidirectional", kInt, "0"}, {"max_distance", kInt, kRequired}}},
};
// clang-format on

}  // namespace

std::span<const OpDef> MicrosoftAttentionOps() { return kMicrosoftAttentionOps; }

}  // namespace tenon
