#include <array>
#include <optional>

#include "core/graph/passes/passes.h"
#include "core/ops/nn/activation.h"
#include "core/ops/quantized/quantized_products.h"

namespace tenon {
namespace {

// A product by a constant matrix, as an operator that takes a bias.
struct Host {
  std::string_view op_name;
  size_t bias_input = 0;
  int64_t columns = 0;
  DType dtype = DType::kUndefined;
};

std::optional<Host> AsHost(const Rewriter& rewriter, const Node& node) {
  const View weights = rewriter.Constant(InputOf(node, 1)).view();
  if (Is(node, "com.microsoft.MatMulNBits")) {
    return Host{node.op.name(), BlockProductParams::kBias, node.op.Int("N"),
                rewriter.Constant(node.inputs[BlockProductParams::kScales]).view().dtype};
  }
  if (weights.rank() != 2) return std::nullopt;
  if (Is(node, "com.microsoft.MatMulIntegerToFloat")) {
    const QuantizedInputs at = QuantizedInputs::Of(node.op.def());
    return Host{node.op.name(), at.real_bias, weights.shape[1],
                rewriter.Constant(node.inputs[at.right_scale]).view().dtype};
  }
  const bool is_bare = Is(node, "FusedMatMul") && node.inputs.size() <= kResidualInput &&
                       Activation::Of(node.op).IsIdentity();
  if (!Is(node, "MatMul") && !is_bare) return std::nullopt;
  return Host{"FusedMatMul", 2, weights.shape[node.op.Flag("transB") ? 0 : 1], weights.dtype};
}

absl::Status FuseAt(Rewriter& rewriter, Node& add, size_t side) {
  Node* product = rewriter.Producer(add.inputs[side]);
  if (product == nullptr) return absl::OkStatus();
  const std::optional<Host> host = AsHost(rewriter, *product);
  const View bias = rewriter.Constant(add.inputs[1 - side]).view();
  // A bias of [1, N] would add an axis to the product of a vector.
  if (!host || InputOf(*product, host->bias_input) != kNoValue || !kFloats.contains(bias.dtype) ||
      bias.dtype != host->dtype || bias.shape != Dims{host->columns})
    return absl::OkStatus();
  Rewriter::Fusion fusion = {host->op_name, product->op.attributes(), product->inputs};
  fusion.SetInput(host->bias_input, add.inputs[1 - side]);
  return rewriter.Fuse(std::array{product, &add}, std::move(fusion));
}

}  // namespace

absl::Status FuseMatMulBias(Rewriter& rewriter) {
  for (Node& add : rewriter.nodes()) {
    for (size_t side = 0; side < 2 && Is(add, "Add"); ++side)
      TENON_RETURN_IF_ERROR(FuseAt(rewriter, add, side));
  }
  return absl::OkStatus();
}

}  // namespace tenon
