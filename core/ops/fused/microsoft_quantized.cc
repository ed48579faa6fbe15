#include "core/ops/fused/microsoft.h"
#include "core/ops/nn/window.h"
#include "core/ops/quantized/quantize.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kFloats;
using AttributeType::kInt;
using AttributeType::kInts;
using AttributeType::kString;
using AttributeType::kStrings;

constexpr DTypeSet kF32 = {DType::kF32};
constexpr AttributeSpec kChannelsLast = {"channels_last", kInt, "0"};

// clang-format off
constexpr std::initializer_list<OperandSpec> kUnary = {
    {"X", kByteCodes}, {"X_scale", kF32}, {"X_zero_point", kByteCodes, kOptional}, {"Y_scale", kF32},
    {"Y_zero_point", kByteCodes, kOptional}};

constexpr OpDef kMicrosoftQuantizedOps[] = {
    {"com.microsoft.DequantizeLinear", "DequantizeLinear, for opsets that lack its newer dtypes.",
     {{"x", kAllDTypes}, {"x_scale"}, {"x_zero_point", kAllDTypes, kOptional}}, {{"y"}},
     {{"axis", kInt, "1"}}},
    {"com.microsoft.QuantizeLinear", "QuantizeLinear, for opsets that lack its newer dtypes.",
     {{"x"}, {"y_scale"}, {"y_zero_point", kAllDTypes, kOptional}}, {{"y"}}, {{"axis", kInt, "1"}}},
    {"com.microsoft.DynamicQuantizeLSTM", "LSTM with quantised weights. It computes in f32.",
     {{"X", kF32}, {"W", kByteCodes}, {"R", kByteCodes}, {"B", kF32, kOptional},
      {"sequence_lens", {DType::kI32}, kOptional}, {"initial_h", kF32, kOptional},
      {"initial_c", kF32, kOptional}, {"P", kF32, kOptional}, {"W_scale", kF32},
      {"W_zero_point", kByteCodes}, {"R_scale", kF32}, {"R_zero_point", kByteCodes}},
     {{"Y", kF32, kOptional}, {"Y_h", kF32, kOptional}, {"Y_c", kF32, kOptional}},
     {{"activation_alpha", kFloats}, {"activation_beta", kFloats}, {"activations", kStrings},
      {"clip", kFloat}, {"direction", kString}, {"hidden_size", kInt}, {"input_forget", kInt}}},
    {"com.microsoft.DynamicQuantizeMatMul", "DynamicQuantizeLinear, then MatMulIntegerToFloat.",
     {{"A", kF32}, {"B", kByteCodes}, {"b_scale", kF32}, {"b_zero_point", kByteCodes, kOptional},
      {"bias", kF32, kOptional}},
     {{"Y"}}, {}},
    {"com.microsoft.NhwcMaxPool", "MaxPool of codes, with the channels last.", {{"x", kByteCodes}},
     {{"y"}},
     {kAutoPadAttribute, {"ceil_mode", kInt}, {"dilations", kInts},
      {"kernel_shape", kInts, kRequired}, {"pads", kInts}, {"strides", kInts}}},
    {"com.microsoft.QLinearAveragePool", "AveragePool from codes to codes.", kUnary, {{"Y"}},
     {kAutoPadAttribute, {"ceil_mode", kInt}, kChannelsLast, {"count_include_pad", kInt},
      {"kernel_shape", kInts, kRequired}, {"pads", kInts}, {"strides", kInts}}},
    {"com.microsoft.QLinearConcat", "Concat from codes to codes.",
     {{"Y_scale", kF32}, {"Y_zero_point", kByteCodes}, {"inputs", kPlainDTypes, kVariadic}}, {{"Y"}},
     {{"axis", kInt, kRequired}}},
    {"com.microsoft.QLinearConv", "QLinearConv, whose data may have the channels last.",
     {{"x", kByteCodes}, {"x_scale", kF32}, {"x_zero_point", kByteCodes}, {"w", kByteCodes},
      {"w_scale", kF32}, {"w_zero_point", kByteCodes}, {"y_scale", kF32},
      {"y_zero_point", kByteCodes}, {"B", {DType::kI32}, kOptional}},
     {{"y"}},
     {kAutoPadAttribute, kChannelsLast, {"dilations", kInts}, {"group", kInt, "1"},
      {"kernel_shape", kInts}, {"pads", kInts}, {"strides", kInts}}},
    {"com.microsoft.QLinearGlobalAveragePool", "GlobalAveragePool from codes to codes.", kUnary,
     {{"Y"}}, {kChannelsLast}},
    {"com.microsoft.QLinearLeakyRelu", "LeakyRelu from codes to codes.", kUnary, {{"Y"}},
     {{"alpha", kFloat, "0.01"}}},
    {"com.microsoft.QLinearSigmoid", "Sigmoid from codes to codes.", kUnary, {{"Y"}}, {}},
    {"com.microsoft.QLinearSoftmax", "Softmax from codes to codes.", kUnary, {{"Y"}},
     {{"axis", kInt, "-1"}, {"opset", kInt, kRequired}}},
    {"com.microsoft.QLinearWhere", "Where from codes to codes.",
     {{"condition", kBools}, {"X", kByteCodes}, {"x_scale", kF32}, {"x_zero_point", kByteCodes},
      {"Y", kByteCodes}, {"y_scale", kF32}, {"y_zero_point", kByteCodes}, {"z_scale", kF32},
      {"z_zero_point", kByteCodes}},
     {{"Z"}}, {}},
};
// clang-format on

}  // namespace

std::span<const OpDef> MicrosoftQuantizedOps() { return kMicrosoftQuantizedOps; }

}  // namespace tenon
