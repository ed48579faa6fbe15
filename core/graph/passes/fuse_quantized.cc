// In a QDQ graph, turns DequantizeLinear, an operator and QuantizeLinear into one operator on
// codes.
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"
#include "core/graph/passes/quantization.h"
#include "core/ops/quantized/quantize.h"

namespace tenon::pattern {
namespace {

enum Slot { kLeft, kRight, kNode, kRelu, kOutput };

bool IsPerTensor(const Rewriter& rewriter, const Node& node) {
  return TensorQuantization::Of(rewriter, &node).has_value();
}

bool IsMatrixProduct(const Rewriter& /*rewriter*/, const Node& node) {
  return Is(node, "Gemm") || Is(node, "MatMul");
}

bool IsProduct(const Rewriter& rewriter, const Node& node) {
  return Is(node, "Conv") || IsMatrixProduct(rewriter, node);
}

bool IsAddOrMul(const Rewriter& /*rewriter*/, const Node& node) {
  return Is(node, "Add") || Is(node, "Mul");
}

// Such a node can pick codes that keep their meaning.
bool OnlyPicks(const Rewriter& /*rewriter*/, const Node& node) {
  return node.outputs.size() == 1 && (Is(node, "MaxPool") || node.op.def().alias != nullptr);
}

template <size_t kSize>
constexpr auto Quantized(const Pattern<kSize>& op) {
  return Op("QuantizeLinear", Maybe(Op("Relu", op.As(kNode)).As(kRelu)))
      .If(IsPerTensor)
      .As(kOutput);
}

constexpr Pattern kCodes = Op("DequantizeLinear").If(IsPerTensor).Shared();
constexpr Pattern kWeights = Op("DequantizeLinear").Shared().As(kRight);
constexpr Pattern kProduct = Quantized(Op(IsProduct, kCodes.As(kLeft), kWeights));
constexpr Pattern kFloatProduct = Op(IsMatrixProduct, kCodes.As(kLeft), kWeights).As(kNode);
constexpr Pattern kBinary =
    Quantized(Op(IsAddOrMul, kCodes.As(kLeft), kCodes.As(kRight)).InOrder());
constexpr Pattern kMovement = Quantized(Op(OnlyPicks, kCodes.As(kLeft)));

// Its dtype is undefined if the slot is empty.
TensorQuantization CodingOf(const Match& match, Slot slot) {
  return TensorQuantization::Of(match.rewriter, match.rewriter.Producer(match[slot]))
      .value_or(TensorQuantization());
}

// Saturating at the code of 0 does what a Relu would.
bool LosesRelu(const Match& match) {
  const TensorQuantization output = CodingOf(match, kOutput);
  return match.Has(kRelu) && output.zero != (output.dtype == DType::kU8 ? 0 : -128);
}

void AppendInputs(Fusion& fusion, const Node& from, int64_t first) {
  fusion.inputs.insert(fusion.inputs.end(), from.inputs.begin() + first, from.inputs.end());
}

absl::StatusOr<ValueId> NewConstant(const Match& match, DType dtype, const Dims& shape,
                                    std::span<const double> values) {
  TENON_ASSIGN_OR_RETURN(Tensor tensor,
                         Tensor::FromDoubles(match.rewriter.allocator(), dtype, shape, values));
  return match.rewriter.AddConstant(absl::StrCat(match.node(kNode).name, "/", dtype),
                                    std::move(tensor));
}

// The bias in units of the sums, unless rounding it to those would show in the result.
std::optional<std::vector<double>> WholeBias(const Match& match, int64_t columns, Fusion& fusion) {
  const Rewriter& rewriter = match.rewriter;
  const auto spread = [&](ValueId value) {
    std::vector<double> values = ToDoubles(rewriter.Constant(value).view());
    values.resize(columns, values.empty() ? 0 : values[0]);
    return values;
  };
  const ValueId given = match.node(kNode).inputs[2];
  const Node* dequantize = rewriter.Producer(given, "DequantizeLinear");
  const bool quantized = IsQuantizedConstant(rewriter, dequantize, {DType::kI32}, 0);
  const ValueId source = quantized ? dequantize->inputs[0] : given;
  if (rewriter.Constant(source).view().shape != Dims{columns}) return std::nullopt;
  std::vector<double> bias = spread(source);
  if (quantized) {
    fusion.shared.push_back(dequantize);
    const std::vector<double> scales = spread(dequantize->inputs[1]);
    const std::vector<double> zeros = spread(InputOf(*dequantize, 2));
    for (int64_t i = 0; i < columns; ++i) bias[i] = (bias[i] - zeros[i]) * scales[i];
  }
  const std::vector<double> scales = spread(match.node(kRight).inputs[1]);
  const double input_scale = CodingOf(match, kLeft).scale;
  const double output_scale = CodingOf(match, kOutput).scale;
  for (int64_t i = 0; i < columns; ++i) {
    const double unit = input_scale * scales[i];
    const double whole = std::nearbyint(bias[i] / unit);
    const double allowed = 1e-6 * std::abs(bias[i]) + output_scale / 100;
    if (!(std::abs(whole) < 0x1p31 && std::abs(whole * unit - bias[i]) <= allowed))
      return std::nullopt;
    bias[i] = whole;
  }
  return bias;
}

Result Product(const Match& match) {
  const Node& node = match.node(kNode);
  const Node& weights = match.node(kRight);
  const Operator& op = node.op;
  const bool convolves = Is(node, "Conv");
  const int axis = convolves || op.Flag("transB") ? 0 : 1;
  if (LosesRelu(match) || !IsQuantizedConstant(match.rewriter, &weights, kByteCodes, axis))
    return std::nullopt;
  const View codes = match.rewriter.Constant(weights.inputs[0]).view();
  if (convolves ? codes.rank() > 5 : codes.rank() != 2) return std::nullopt;
  if (codes.count() > kDeepestExactSum * codes.shape[axis]) return std::nullopt;
  if (Is(node, "Gemm") && (op.Flag("transA") || op.Float("alpha") != 1 || op.Float("beta") != 1))
    return std::nullopt;

  Fusion fusion = {.inputs = match.node(kLeft).inputs};
  ValueId bias = kNoValue;
  if (InputOf(node, 2) != kNoValue) {
    const auto whole = WholeBias(match, codes.shape[axis], fusion);
    if (!whole) return std::nullopt;
    TENON_ASSIGN_OR_RETURN(bias, NewConstant(match, DType::kI32, {codes.shape[axis]}, *whole));
  }
  ValueId zero = InputOf(weights, 2);
  if (zero == kNoValue) {
    TENON_ASSIGN_OR_RETURN(zero, NewConstant(match, codes.dtype, {}, std::array{0.0}));
  }
  std::vector<ValueId>& inputs = fusion.inputs;
  if (Is(node, "MatMul") && !match.Has(kOutput)) {
    return Fusion{"com.microsoft.MatMulIntegerToFloat",
                  {},
                  {inputs[0], weights.inputs[0], inputs[1], weights.inputs[1], inputs[2], zero}};
  }
  inputs.insert(inputs.end(), {weights.inputs[0], weights.inputs[1], zero});
  if (Is(node, "Gemm")) inputs.push_back(bias);
  if (match.Has(kOutput)) AppendInputs(fusion, match.node(kOutput), 1);
  if (convolves) {
    fusion.op_name = "QLinearConv";
    fusion.attributes = op.attributes();
    inputs.push_back(bias);
  } else if (Is(node, "Gemm")) {
    fusion.op_name = "com.microsoft.QGemm";
    fusion.attributes = {{"transB", op.Int("transB")}};
  } else {
    fusion.op_name = "QLinearMatMul";
  }
  return fusion;
}

Result Binary(const Match& match) {
  const DType dtype = CodingOf(match, kLeft).dtype;
  if (LosesRelu(match) || CodingOf(match, kRight).dtype != dtype ||
      CodingOf(match, kOutput).dtype != dtype)
    return std::nullopt;
  Fusion fusion = {Is(match.node(kNode), "Add") ? "com.microsoft.QLinearAdd"
                                                : "com.microsoft.QLinearMul"};
  AppendInputs(fusion, match.node(kLeft), 0);
  AppendInputs(fusion, match.node(kRight), 0);
  AppendInputs(fusion, match.node(kOutput), 1);
  return fusion;
}

Result Movement(const Match& match) {
  const Node& node = match.node(kNode);
  const TensorQuantization input = CodingOf(match, kLeft);
  if (LosesRelu(match) || CodingOf(match, kOutput) != input ||
      !node.op.def().input(0).dtypes.contains(input.dtype))
    return std::nullopt;
  Fusion fusion = {node.op.name(), node.op.attributes(), node.inputs};
  fusion.SetInput(0, match.node(kLeft).inputs[0]);
  return fusion;
}

}  // namespace

absl::Status FuseQuantized(Rewriter& rewriter) {
  TENON_RETURN_IF_ERROR(FuseAll(rewriter, kProduct, Product));
  TENON_RETURN_IF_ERROR(FuseAll(rewriter, kBinary, Binary));
  TENON_RETURN_IF_ERROR(FuseAll(rewriter, kMovement, Movement));
  TENON_RETURN_IF_ERROR(FuseAll(rewriter, kFloatProduct, Product));
  TENON_RETURN_IF_ERROR(FuseBlockDequantization(rewriter));
  RemoveDeadNodes(rewriter);
  return absl::OkStatus();
}

}  // namespace tenon::pattern
