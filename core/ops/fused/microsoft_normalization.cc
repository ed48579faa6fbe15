#include "core/ops/fused/microsoft.h"
#include "core/ops/quantized/quantize.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kInt;

constexpr DTypeSet kI32 = {DType::kI32};
constexpr AttributeSpec kTinyEpsilon = {"epsilon", kFloat, "1e-12"};
constexpr AttributeSpec kEpsilon = {"epsilon", kFloat, "1e-5"};

// clang-format off
constexpr std::initializer_list<OperandSpec> kSkipOutputs = {
    {"output"}, {"mean", kFloats, kOptional}, {"inv_std_var", kFloats, kOptional},
    {"input_skip_bias_sum", kFloats, kOptional}};
constexpr std::initializer_list<AttributeSpec> kGroupAttributes = {
    {"activation", kInt, kRequired}, {"channels_last", kInt, "1"}, kEpsilon,
    {"groups", kInt, kRequired}};

constexpr OpDef kMicrosoftNormalizationOps[] = {
    {"SimplifiedLayerNormalization", "ONNX Runtime's name for RMSNormalization.",
     {{"X", kFloats}, {"scale", kFloats}}, {{"Y"}, {"inv_std_var", kFloats, kOptional}},
     {{"axis", kInt, "-1"}, kEpsilon, {"stash_type", AttributeType::kDType, "f32"}}},
    {"com.microsoft.SkipLayerNormalization", "LayerNormalization of input + bias + skip.",
     {{"input", kFloats}, {"skip", kFloats}, {"gamma", kFloats}, {"beta", kFloats, kOptional},
      {"bias", kFloats, kOptional}},
     kSkipOutputs, {kTinyEpsilon}},
    {"com.microsoft.SkipSimplifiedLayerNormalization", "RMSNormalization of input + bias + skip.",
     {{"input", kFloats}, {"skip", kFloats}, {"gamma", kFloats}, {"bias", kFloats, kOptional}},
     kSkipOutputs, {kTinyEpsilon}},
    {"com.microsoft.EmbedLayerNormalization", "LayerNormalization of the sum of BERT's embeddings.",
     {{"input_ids", kI32}, {"segment_ids", kI32, kOptional}, {"word_embedding", kFloats},
      {"position_embedding", kFloats}, {"segment_embedding", kFloats, kOptional},
      {"gamma", kFloats}, {"beta", kFloats}, {"mask", kI32, kOptional},
      {"position_ids", kI32, kOptional}},
     {{"output"}, {"mask_index", kI32, kOptional}, {"embedding_sum", kFloats, kOptional}},
     {kTinyEpsilon, {"mask_index_type", kInt}}},
    {"com.microsoft.QEmbedLayerNormalization", "EmbedLayerNormalization with tables of codes.",
     {{"input_ids", kI32}, {"segment_ids", kI32, kOptional}, {"word_embedding_quant", kByteCodes},
      {"position_embedding_quant", kByteCodes}, {"segment_embedding", kByteCodes, kOptional},
      {"gamma_quant", kByteCodes}, {"beta_quant", kByteCodes}, {"mask", kI32, kOptional},
      {"word_embedding_scale", kFloats}, {"position_embedding_scale", kFloats},
      {"segment_embedding_scale", kFloats, kOptional}, {"gamma_scale", kFloats},
      {"beta_scale", kFloats}, {"word_embedding_zero_point", kByteCodes},
      {"position_embedding_zero_point", kByteCodes},
      {"segment_embedding_zero_point", kByteCodes, kOptional}, {"gamma_zero_point", kByteCodes},
      {"beta_zero_point", kByteCodes}},
     {{"layernorm_out"}, {"mask_index_out", kI32, kOptional}},
     {kTinyEpsilon, {"mask_index_type", kInt}}},
    {"com.microsoft.GroupNorm", "GroupNormalization, then Swish if `activation` is 1.",
     {{"X", kFloats}, {"gamma", kFloats}, {"beta", kFloats}}, {{"Y"}}, kGroupAttributes},
    {"com.microsoft.SkipGroupNorm", "GroupNorm of X + bias + skip.",
     {{"X", kFloats}, {"gamma", kFloats}, {"beta", kFloats}, {"skip", kFloats},
      {"bias", kFloats, kOptional}},
     {{"Y"}, {"S", kFloats, kOptional}}, kGroupAttributes},
};
// clang-format on

}  // namespace

std::span<const OpDef> MicrosoftNormalizationOps() { return kMicrosoftNormalizationOps; }

}  // namespace tenon
