#include "core/ops/fused/microsoft.h"
#include "core/ops/nn/window.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kInt;
using AttributeType::kInts;
using AttributeType::kString;

constexpr AttributeSpec kAlpha = {"alpha", kFloat, "1"};
constexpr AttributeSpec kTransposeA = {"transA", kInt, "0"};
constexpr AttributeSpec kTransposeB = {"transB", kInt, "0"};

// clang-format off
constexpr OpDef kMicrosoftLayerOps[] = {
    {"com.microsoft.BiasAdd", "X + bias + skip.",
     {{"X", kFloats}, {"bias", kFloats}, {"skip", kFloats}}, {{"Y"}}, {}},
    {"com.microsoft.BiasGelu", "Add, then Gelu.", {{"A", kFloats}, {"B", kFloats}}, {{"C"}}, {}},
    {"com.microsoft.BiasSplitGelu", "Adds a bias, and gates one half by the Gelu of the other.",
     {{"X", kFloats}, {"bias", kFloats}}, {{"Y"}}, {}},
    {"com.microsoft.FastGelu", "Add, then Gelu by its tanh approximation.",
     {{"X", kFloats}, {"bias", kFloats, kOptional}}, {{"Y"}}, {}},
    {"com.microsoft.FusedConv", "Conv, then Add of Z, then an activation.",
     {{"X", kFloats}, {"W", kFloats}, {"B", kFloats, kOptional}, {"Z", kFloats, kOptional}}, {{"Y"}},
     {{"activation", kString, "", "Clip,HardSigmoid,HardSwish,LeakyRelu,Relu,Sigmoid,Tanh"},
      {"activation_params", AttributeType::kFloats}, kAutoPadAttribute, {"dilations", kInts}, {"group", kInt, "1"},
      {"kernel_shape", kInts}, {"pads", kInts}, {"strides", kInts}}},
    {"com.microsoft.FusedGemm", "Gemm, then an activation.",
     {{"A", kFloats}, {"B", kFloats}, {"C", kFloats, kOptional}}, {{"Y"}},
     {{"activation", kString, "",
       "Celu,Elu,HardSigmoid,LeakyRelu,ParametricSoftplus,Relu,ScaledTanh,Selu,Sigmoid,Softplus,"
       "Softsign,Tanh,ThresholdedRelu"},
      {"activation_alpha", kFloat}, {"activation_beta", kFloat}, {"activation_gamma", kFloat},
      kAlpha, {"beta", kFloat, "1"}, kTransposeA, kTransposeB}},
    {"com.microsoft.FusedMatMul", "MatMul of operands that may be transposed, times alpha.",
     {{"A", kFloats}, {"B", kFloats}}, {{"Y"}},
     {kAlpha, kTransposeA, kTransposeB, {"transBatchA", kInt, "0"}, {"transBatchB", kInt, "0"}}},
    {"com.microsoft.Gelu", "Gelu, for opsets that lack it.", {{"X", kFloats}}, {{"Y"}}, {}},
    {"com.microsoft.GemmFastGelu", "MatMul, then FastGelu.",
     {{"X", kFloats}, {"W", kFloats}, {"bias", kFloats, kOptional}}, {{"Y"}}, {}},
    {"com.microsoft.NhwcConv", "Conv with the channels of the data and the weights last.",
     {{"X", kFloats}, {"W", kFloats}, {"B", kFloats, kOptional}}, {{"Y"}},
     {kAutoPadAttribute, {"dilations", kInts}, {"group", kInt, "1"}, {"kernel_shape", kInts},
      {"pads", kInts}, {"strides", kInts}}},
    {"com.microsoft.QuickGelu", "X * Sigmoid(alpha * X).", {{"X", kFloats}}, {{"Y"}},
     {{"alpha", kFloat, "1.702"}}},
    {"com.microsoft.TransposeMatMul", "The former name of com.microsoft.FusedMatMul.",
     {{"A", kFloats}, {"B", kFloats}}, {{"Y"}}, {kAlpha, kTransposeA, kTransposeB}},
};
// clang-format on

}  // namespace

std::span<const OpDef> MicrosoftLayerOps() { return kMicrosoftLayerOps; }

}  // namespace tenon
