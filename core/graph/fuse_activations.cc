#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "core/graph/passes.h"

namespace tenon {
namespace {

using Fusion = Rewriter::Fusion;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

struct Bounds {
  float min;
  float max;
};

std::optional<float> ReadBound(const Rewriter& rewriter, ValueId value, float if_absent) {
  if (value == kNoValue) return if_absent;
  const std::optional<double> bound = rewriter.Scalar(value, 0);
  // The fused operators hold their bounds as f32.
  if (!bound || static_cast<float>(*bound) != *bound) return std::nullopt;
  return static_cast<float>(*bound);
}

std::optional<Bounds> BoundsOf(const Rewriter& rewriter, const Node& node) {
  if (Is(node, "Relu")) return Bounds{0, kInfinity};
  if (!Is(node, "Clip")) return std::nullopt;
  const std::optional<float> min = ReadBound(rewriter, InputOf(node, 1), -kInfinity);
  const std::optional<float> max = ReadBound(rewriter, InputOf(node, 2), kInfinity);
  if (!min || !max || *min >= *max) return std::nullopt;
  return Bounds{*min, *max};
}

bool HasConstantMatrix(const Rewriter& rewriter, const Node& node) {
  const View weights = rewriter.Constant(node.inputs[1]).view();
  return kFloats.contains(weights.dtype) && weights.rank() == 2;
}

// Whether it is a product with constant weights, plus at most a bias of shape [N].
bool IsLinearLayer(const Rewriter& rewriter, const Node& gemm) {
  if (!HasConstantMatrix(rewriter, gemm) || gemm.op.Flag("transA") || gemm.op.Float("alpha") != 1) {
    return false;
  }
  if (InputOf(gemm, 2) == kNoValue) return true;
  const Dims weights = rewriter.Constant(gemm.inputs[1]).view().shape;
  return gemm.op.Float("beta") == 1 && rewriter.Constant(gemm.inputs[2]).view().shape ==
                                           Dims{weights[gemm.op.Flag("transB") ? 0 : 1]};
}

// The node that makes the value, and the same as a fused operator that has no bounds yet.
std::optional<std::pair<Node*, Fusion>> FindHost(const Rewriter& rewriter, ValueId value) {
  if (Node* conv = rewriter.Producer(value, "Conv")) {
    return {{conv, {"FusedConv", conv->op.attributes(), conv->inputs}}};
  }
  if (Node* matmul = rewriter.Producer(value, "MatMul");
      matmul != nullptr && HasConstantMatrix(rewriter, *matmul)) {
    return {{matmul, {"FusedMatMul", {}, matmul->inputs}}};
  }
  if (Node* biased = rewriter.Producer(value, "FusedMatMul");
      biased != nullptr && Is(biased->replaced.back(), "Add")) {
    return {{biased, {"FusedMatMul", {}, biased->inputs}}};
  }
  if (Node* gemm = rewriter.Producer(value, "Gemm");
      gemm != nullptr && IsLinearLayer(rewriter, *gemm)) {
    const int64_t transposed = gemm->op.Flag("transB") ? 1 : 0;
    return {{gemm, {"FusedMatMul", {{"transB", transposed}}, gemm->inputs}}};
  }
  return std::nullopt;
}

}  // namespace

absl::Status FuseActivations(Rewriter& rewriter) {
  for (Node& activation : rewriter.nodes()) {
    const std::optional<Bounds> bounds = BoundsOf(rewriter, activation);
    if (!bounds) continue;
    auto found = FindHost(rewriter, activation.inputs[0]);
    if (!found) continue;
    auto& [host, fusion] = *found;
    fusion.attributes.push_back({"min", bounds->min});
    fusion.attributes.push_back({"max", bounds->max});
    TENON_RETURN_IF_ERROR(rewriter.Fuse(std::array{host, &activation}, std::move(fusion)));
  }
  return absl::OkStatus();
}

}  // namespace tenon
