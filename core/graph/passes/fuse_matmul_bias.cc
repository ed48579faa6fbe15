// Joins the Add of a bias to the product by constant weights before it.
#include <optional>

#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"
#include "core/ops/nn/activation.h"
#include "core/ops/quantized/quantized_products.h"

namespace tenon::pattern {
namespace {

// A product by a constant matrix, as an operator that takes a bias.
struct Host {
  std::string_view op_name;
  size_t bias_input = 0;
  int64_t columns = 0;
  DType dtype = DType::kUndefined;
};

std::optional<Host> AsHost(const Rewriter& rewriter, const Node& node) {
  const Layout weights = rewriter.Weights(InputOf(node, 1));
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

enum Slot { kProduct, kBias };

bool IsHost(const Rewriter& rewriter, const Node& node) {
  return AsHost(rewriter, node).has_value();
}

constexpr Pattern kBiased = Op("Add", Op(IsHost).As(kProduct), Any(kBias));

Result WithBias(const Match& match) {
  const Node& product = match.node(kProduct);
  const std::optional<Host> host = AsHost(match.rewriter, product);
  const View bias = match.constant(kBias);
  // A bias of [1, N] would add an axis to the product of a vector.
  if (!host || InputOf(product, host->bias_input) != kNoValue || !kFloats.contains(bias.dtype) ||
      bias.dtype != host->dtype || bias.shape != Dims{host->columns})
    return std::nullopt;
  Fusion fusion = {host->op_name, product.op.attributes(), product.inputs};
  fusion.SetInput(host->bias_input, match[kBias]);
  return fusion;
}

}  // namespace

absl::Status FuseMatMulBias(Rewriter& rewriter) { return FuseAll(rewriter, kBiased, WithBias); }

}  // namespace tenon::pattern
