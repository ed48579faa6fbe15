// Joins what follows a convolution or a product by a constant matrix: first the Add of a residual,
// and then a clamp. FuseElementwise adds the rest of the activation.
#include <optional>
#include <vector>

#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"
#include "core/ops/nn/conv.h"

namespace tenon::pattern {
namespace {

using Attributes = std::vector<Attribute>;

std::optional<float> ReadBound(const Rewriter& rewriter, ValueId value, float if_absent) {
  if (value == kNoValue) return if_absent;
  const std::optional<double> bound = rewriter.Scalar(value, 0);
  // The fused operators hold their bounds as f32.
  if (!bound || static_cast<float>(*bound) != *bound) return std::nullopt;
  return static_cast<float>(*bound);
}

std::optional<Attributes> AsClamp(const Rewriter& rewriter, const Node& node) {
  if (Is(node, "Relu")) return {{{"min", 0.0F}}};
  if (!Is(node, "Clip")) return std::nullopt;
  const std::optional<float> min = ReadBound(rewriter, InputOf(node, 1), -Activation::kInfinity);
  const std::optional<float> max = ReadBound(rewriter, InputOf(node, 2), Activation::kInfinity);
  if (!min || !max || *min >= *max) return std::nullopt;
  return {{{"min", *min}, {"max", *max}}};
}

bool HasConstantMatrix(const Rewriter& rewriter, const Node& node) {
  const Layout weights = rewriter.Weights(node.inputs[1]);
  return kFloats.contains(weights.dtype) && weights.rank() == 2;
}

// Whether it is a product with constant weights, plus at most a bias of shape [N].
bool IsLinearLayer(const Rewriter& rewriter, const Node& gemm) {
  if (!HasConstantMatrix(rewriter, gemm) || gemm.op.Flag("transA") || gemm.op.Float("alpha") != 1) {
    return false;
  }
  if (InputOf(gemm, 2) == kNoValue) return true;
  const Dims weights = rewriter.Weights(gemm.inputs[1]).shape;
  return gemm.op.Float("beta") == 1 && rewriter.Constant(gemm.inputs[2]).view().shape ==
                                           Dims{weights[gemm.op.Flag("transB") ? 0 : 1]};
}

// A node as a fused operator.
std::optional<Fusion> AsHost(const Rewriter& rewriter, const Node& node) {
  if (Is(node, "Conv")) return Fusion{"FusedConv", node.op.attributes(), node.inputs};
  if (Is(node, "FusedConv") || Is(node, "FusedMatMul"))
    return Fusion{node.op.name(), node.op.attributes(), node.inputs};
  if (Is(node, "MatMul") && HasConstantMatrix(rewriter, node))
    return Fusion{"FusedMatMul", {}, node.inputs};
  if (Is(node, "Gemm") && IsLinearLayer(rewriter, node)) {
    return Fusion{
        "FusedMatMul", {{"transB", int64_t{node.op.Flag("transB") ? 1 : 0}}}, node.inputs};
  }
  return std::nullopt;
}

// Only our own kernels do more than clamp, and they need constant weights.
bool TakesAnyEpilogue(const Rewriter& rewriter, const Fusion& host) {
  const Layout weights = rewriter.Weights(host.inputs[1]);
  const ValueId bias = host.inputs.size() > 2 ? host.inputs[2] : kNoValue;
  return rewriter.options().for_own_kernels && weights.dtype == DType::kF32 &&
         weights.rank() <= 5 && !weights.empty() &&
         (bias == kNoValue || rewriter.Constant(bias).present());
}

bool IsHost(const Rewriter& rewriter, const Node& node) {
  return AsHost(rewriter, node) && Activation::Of(node.op).IsIdentity();
}

bool TakesResidual(const Rewriter& rewriter, const Node& node) {
  return IsHost(rewriter, node) && HostOfProgram(rewriter, node) &&
         InputOf(node, kResidualInput) == kNoValue && rewriter.Readers(node.outputs[0]) == 1;
}

bool IsClamp(const Rewriter& rewriter, const Node& node) {
  return AsClamp(rewriter, node).has_value();
}

enum Slot { kHost, kAddend, kClamp };

constexpr Pattern kSum = Op("Add", Op(TakesResidual).As(kHost), Any(kAddend));
constexpr Pattern kClamped = Op(IsClamp, Op(IsHost).As(kHost)).As(kClamp);

Result WithResidual(const Match& match) {
  // Of two that could take it, the later does, so that the other is ready when it runs.
  const Node* other = match.rewriter.Producer(match[kAddend]);
  if (other > &match.node(kHost) && TakesResidual(match.rewriter, *other)) return std::nullopt;
  std::optional<Fusion> fusion = AsHost(match.rewriter, match.node(kHost));
  if (fusion) fusion->SetInput(kResidualInput, match[kAddend]);
  return fusion;
}

Result WithClamp(const Match& match) {
  const std::optional<Attributes> clamp = AsClamp(match.rewriter, match.node(kClamp));
  std::optional<Fusion> fusion = AsHost(match.rewriter, match.node(kHost));
  if (!clamp || !fusion) return std::nullopt;
  for (const Attribute& attribute : *clamp) {
    std::erase_if(fusion->attributes,
                  [&](const Attribute& old) { return old.name == attribute.name; });
    fusion->attributes.push_back(attribute);
  }
  return fusion;
}

}  // namespace

std::optional<Fusion> HostOfProgram(const Rewriter& rewriter, const Node& node) {
  std::optional<Fusion> host = AsHost(rewriter, node);
  if (!host || !Activation::Of(node.op).IsClamp() || !TakesAnyEpilogue(rewriter, *host))
    return std::nullopt;
  return host;
}

absl::Status FuseEpilogues(Rewriter& rewriter) {
  TENON_RETURN_IF_ERROR(FuseAll(rewriter, kSum, WithResidual));
  return FuseAll(rewriter, kClamped, WithClamp);
}

}  // namespace tenon::pattern
