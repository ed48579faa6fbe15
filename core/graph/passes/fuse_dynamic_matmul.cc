// Finds what dynamic quantisation makes of a linear layer:
// Cast(MatMulInteger(a, B)) * (scale of a * scales of B) + bias.
#include <vector>

#include "core/graph/passes/passes.h"

namespace tenon {
namespace {

// `add` is null without a bias.
absl::Status FuseAt(Rewriter& rewriter, Node& mul, Node* add, ValueId bias) {
  const auto [cast, factor] = SplitAt(rewriter, mul, "Cast");
  Node* product = cast != nullptr ? rewriter.Producer(cast->inputs[0], "MatMulInteger") : nullptr;
  const Node* scales = rewriter.Producer(factor, "Mul");
  if (product == nullptr || scales == nullptr || cast->op.Type("to") != DType::kF32)
    return absl::OkStatus();
  const auto [quantize, weight_scales] = SplitAt(rewriter, *scales, "DynamicQuantizeLinear");
  const View weights = rewriter.Constant(product->inputs[1]).view();
  if (quantize == nullptr || weights.rank() != 2) return absl::OkStatus();
  const auto is_by_column = [&](ValueId value) {
    const View view = rewriter.Constant(value).view();
    return view.dtype == DType::kF32 && BroadcastsTo(view.shape, {weights.shape[1]});
  };
  if (!is_by_column(weight_scales) || (add != nullptr && !is_by_column(bias)))
    return absl::OkStatus();
  std::vector<Node*> parts = {product, cast, &mul};
  if (add != nullptr) parts.push_back(add);
  return rewriter.Fuse(parts,
                       {.op_name = "com.microsoft.MatMulIntegerToFloat",
                        .inputs = {product->inputs[0], product->inputs[1], quantize->outputs[1],
                                   weight_scales, InputOf(*product, 2), InputOf(*product, 3), bias},
                        .shared = {scales}});
}

}  // namespace

absl::Status FuseDynamicMatMul(Rewriter& rewriter) {
  TENON_RETURN_IF_ERROR(ForEachScaleAndShift(rewriter, FuseAt));
  RemoveDeadNodes(rewriter);
  return absl::OkStatus();
}

}  // namespace tenon
