// Finds what dynamic quantisation makes of a linear layer:
// Cast(MatMulInteger(a, B)) * (scale of a * scales of B) + bias.
#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"

namespace tenon::pattern {
namespace {

enum Slot { kProduct, kCodes, kCast, kInputScale, kWeightScales, kBias };

bool IsDynamicScale(const Rewriter& rewriter, ValueId value) {
  const Node* quantize = rewriter.Producer(value, "DynamicQuantizeLinear");
  return quantize != nullptr && quantize->outputs[1] == value;
}

constexpr Pattern kSums =
    Op("Cast", Op("MatMulInteger", Any(), Any(kCodes)).As(kProduct)).As(kCast);
constexpr Pattern kScaled =
    Op("Mul", kSums, Op("Mul", Any(kInputScale, IsDynamicScale), Any(kWeightScales)).Shared());
constexpr Pattern kWithBias = Op("Add", kScaled, Any(kBias));

Result IntegerToFloat(const Match& match) {
  const View weights = match.constant(kCodes);
  if (weights.rank() != 2 || match.node(kCast).op.Type("to") != DType::kF32) return std::nullopt;
  const auto is_by_column = [&](const View& view) {
    return view.dtype == DType::kF32 && BroadcastsTo(view.shape, {weights.shape[1]});
  };
  if (!is_by_column(match.constant(kWeightScales)) ||
      (match.Has(kBias) && !is_by_column(match.constant(kBias))))
    return std::nullopt;
  const Node& product = match.node(kProduct);
  return Fusion{
      .op_name = "com.microsoft.MatMulIntegerToFloat",
      .inputs = {product.inputs[0], match[kCodes], match[kInputScale], match[kWeightScales],
                 InputOf(product, 2), InputOf(product, 3), match[kBias]}};
}

}  // namespace

absl::Status FuseDynamicMatMul(Rewriter& rewriter) {
  TENON_RETURN_IF_ERROR(FuseAll(rewriter, kWithBias, IntegerToFloat));
  TENON_RETURN_IF_ERROR(FuseAll(rewriter, kScaled, IntegerToFloat));
  RemoveDeadNodes(rewriter);
  return absl::OkStatus();
}

}  // namespace tenon::pattern
