// In a QDQ graph, turns DequantizeLinear, an operator and QuantizeLinear into one operator on
// codes.
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/graph/passes/block_weights.h"
#include "core/graph/passes/passes.h"
#include "core/graph/passes/quantization.h"
#include "core/ops/quantized/quantize.h"

namespace tenon {
namespace {

constexpr std::string_view kDequantize = "DequantizeLinear";

// A float operator on its way to one on codes.
class Rewrite {
 public:
  // `quantize` is null where the result stays float.
  Rewrite(Rewriter& rewriter, std::vector<Node*> parts, const Node* quantize)
      : rewriter_(rewriter),
        parts_(std::move(parts)),
        node_(*parts_.front()),
        quantize_(quantize),
        output_(TensorQuantization::Of(rewriter, quantize)) {}

  absl::Status Apply() {
    const std::optional<TensorQuantization> input = TakeCodes(0);
    if (!input) return absl::OkStatus();
    if (Is(node_, "Conv") || Is(node_, "Gemm") || Is(node_, "MatMul")) return Product(*input);
    if (Is(node_, "Add") || Is(node_, "Mul")) return Binary(*input);
    return Movement(*input);
  }

 private:
  void Append(const Node& from, size_t first) {
    fusion_.inputs.insert(fusion_.inputs.end(), from.inputs.begin() + static_cast<int64_t>(first),
                          from.inputs.end());
  }

  // Appends the codes, scale and zero point behind an input.
  std::optional<TensorQuantization> TakeCodes(size_t input) {
    const Node* dequantize = rewriter_.Producer(InputOf(node_, input), kDequantize);
    const std::optional<TensorQuantization> found = TensorQuantization::Of(rewriter_, dequantize);
    if (!found) return found;
    fusion_.shared.push_back(dequantize);
    Append(*dequantize, 0);
    return found;
  }

  absl::Status Finish(std::string_view op_name) {
    fusion_.op_name = op_name;
    return rewriter_.Fuse(parts_, fusion_);
  }

  absl::StatusOr<ValueId> NewConstant(DType dtype, const Dims& shape,
                                      std::span<const double> values) {
    TENON_ASSIGN_OR_RETURN(Tensor tensor,
                           Tensor::FromDoubles(rewriter_.allocator(), dtype, shape, values));
    return rewriter_.AddConstant(absl::StrCat(node_.name, "/", dtype), std::move(tensor));
  }

  std::vector<double> Spread(ValueId value, int64_t count) const {
    std::vector<double> values = ToDoubles(rewriter_.Constant(value).view());
    values.resize(count, values.empty() ? 0 : values[0]);
    return values;
  }

  // The bias in units of the sums, unless rounding it to those would show in the result.
  std::optional<std::vector<double>> WholeBias(double input_scale, ValueId weight_scales,
                                               int64_t columns) {
    const Node* dequantize = rewriter_.Producer(node_.inputs[2], kDequantize);
    const bool quantized = IsQuantizedConstant(rewriter_, dequantize, {DType::kI32}, 0);
    const ValueId source = quantized ? dequantize->inputs[0] : node_.inputs[2];
    if (rewriter_.Constant(source).view().shape != Dims{columns}) return std::nullopt;
    std::vector<double> bias = Spread(source, columns);
    if (quantized) {
      fusion_.shared.push_back(dequantize);
      const std::vector<double> scales = Spread(dequantize->inputs[1], columns);
      const std::vector<double> zeros = Spread(InputOf(*dequantize, 2), columns);
      for (int64_t i = 0; i < columns; ++i) bias[i] = (bias[i] - zeros[i]) * scales[i];
    }
    const std::vector<double> scales = Spread(weight_scales, columns);
    for (int64_t i = 0; i < columns; ++i) {
      const double unit = input_scale * scales[i];
      const double whole = std::nearbyint(bias[i] / unit);
      const double allowed = 1e-6 * std::abs(bias[i]) + (output_ ? output_->scale / 100 : 0);
      if (!(std::abs(whole) < 0x1p31 && std::abs(whole * unit - bias[i]) <= allowed))
        return std::nullopt;
      bias[i] = whole;
    }
    return bias;
  }

  absl::Status Product(const TensorQuantization& input) {
    const Operator& op = node_.op;
    const bool convolves = Is(node_, "Conv");
    const int axis = convolves || op.Flag("transB") ? 0 : 1;
    const Node* weights = rewriter_.Producer(node_.inputs[1], kDequantize);
    if (!IsQuantizedConstant(rewriter_, weights, kByteCodes, axis) || (convolves && !output_))
      return absl::OkStatus();
    const View codes = rewriter_.Constant(weights->inputs[0]).view();
    if (convolves ? codes.rank() > 5 : codes.rank() != 2) return absl::OkStatus();
    if (codes.count() > kDeepestExactSum * codes.shape[axis]) return absl::OkStatus();
    if (Is(node_, "Gemm") && (op.Flag("transA") || op.Float("alpha") != 1 || op.Float("beta") != 1))
      return absl::OkStatus();
    fusion_.shared.push_back(weights);

    ValueId bias = kNoValue;
    if (InputOf(node_, 2) != kNoValue) {
      const auto whole = WholeBias(input.scale, weights->inputs[1], codes.shape[axis]);
      if (!whole) return absl::OkStatus();
      TENON_ASSIGN_OR_RETURN(bias, NewConstant(DType::kI32, {codes.shape[axis]}, *whole));
    }
    ValueId zero = InputOf(*weights, 2);
    if (zero == kNoValue) {
      TENON_ASSIGN_OR_RETURN(zero, NewConstant(codes.dtype, {}, std::array{0.0}));
    }
    std::vector<ValueId>& inputs = fusion_.inputs;
    if (Is(node_, "MatMul") && !output_) {
      inputs = {inputs[0], weights->inputs[0], inputs[1], weights->inputs[1], inputs[2], zero};
      return Finish("com.microsoft.MatMulIntegerToFloat");
    }
    inputs.insert(inputs.end(), {weights->inputs[0], weights->inputs[1], zero});
    if (Is(node_, "Gemm")) inputs.push_back(bias);
    if (output_) Append(*quantize_, 1);
    if (Is(node_, "MatMul")) return Finish("QLinearMatMul");
    if (convolves) inputs.push_back(bias);
    fusion_.attributes =
        convolves ? op.attributes() : std::vector<Attribute>{{"transB", op.Int("transB")}};
    return Finish(convolves ? "QLinearConv" : "com.microsoft.QGemm");
  }

  absl::Status Binary(const TensorQuantization& left) {
    const std::optional<TensorQuantization> right = TakeCodes(1);
    if (!right || !output_ || right->dtype != left.dtype || output_->dtype != left.dtype)
      return absl::OkStatus();
    Append(*quantize_, 1);
    return Finish(Is(node_, "Add") ? "com.microsoft.QLinearAdd" : "com.microsoft.QLinearMul");
  }

  // These only pick elements, so they can pick codes that keep their meaning.
  absl::Status Movement(const TensorQuantization& input) {
    const bool picks =
        Is(node_, "MaxPool") ||
        (node_.op.def().alias != nullptr && node_.op.def().input(0).dtypes.contains(input.dtype));
    if (!picks || node_.outputs.size() != 1 || output_ != input) return absl::OkStatus();
    fusion_.inputs.resize(1);
    Append(node_, 1);
    fusion_.attributes = node_.op.attributes();
    return Finish(node_.op.name());
  }

  Rewriter& rewriter_;
  std::vector<Node*> parts_;
  const Node& node_;
  const Node* quantize_;
  std::optional<TensorQuantization> output_;
  Rewriter::Fusion fusion_;
};

absl::Status FuseBefore(Rewriter& rewriter, Node& quantize) {
  const std::optional<TensorQuantization> output = TensorQuantization::Of(rewriter, &quantize);
  if (!output) return absl::OkStatus();
  std::vector<Node*> parts = {rewriter.Producer(quantize.inputs[0]), &quantize};
  // Saturating at the code of 0 does what a Relu would.
  if (parts[0] != nullptr && Is(*parts[0], "Relu") &&
      output->zero == (output->dtype == DType::kU8 ? 0 : -128)) {
    parts.insert(parts.begin(), rewriter.Producer(parts[0]->inputs[0]));
  }
  // The cheap tests come first, since a wide node may be the producer for any number of these.
  if (parts[0] == nullptr || parts[0]->outputs.size() != 1 ||
      rewriter.Readers(parts[0]->outputs[0]) != 1 || !rewriter.IsSelfContained(parts))
    return absl::OkStatus();
  return Rewrite(rewriter, parts, &quantize).Apply();
}

}  // namespace

absl::Status FuseQuantized(Rewriter& rewriter) {
  for (Node& node : rewriter.nodes()) {
    if (Is(node, "QuantizeLinear")) TENON_RETURN_IF_ERROR(FuseBefore(rewriter, node));
  }
  for (Node& node : rewriter.nodes()) {
    if (Is(node, "Gemm") || Is(node, "MatMul"))
      TENON_RETURN_IF_ERROR(Rewrite(rewriter, {&node}, nullptr).Apply());
  }
  TENON_RETURN_IF_ERROR(FuseBlockDequantization(rewriter));
  RemoveDeadNodes(rewriter);
  return absl::OkStatus();
}

}  // namespace tenon
