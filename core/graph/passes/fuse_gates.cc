// In a squeeze-and-excite block, joins the Mul by the gate to the pointwise convolution after it.
// That the gate has one value for each sample and channel is proved from how it is made.
#include <algorithm>
#include <vector>

#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"
#include "core/ops/nn/conv.h"

namespace tenon::pattern {
namespace {

bool PoolsWholeImage(const Rewriter& rewriter, const Node& node, int rank) {
  if (Is(node, "GlobalAveragePool")) return true;
  if (!Is(node, "ReduceMean") || !node.op.Flag("keepdims")) return false;
  std::vector<int64_t> axes = ToIntegers(rewriter.Constant(InputOf(node, 1)).view());
  for (int64_t& axis : axes) axis += axis < 0 ? rank : 0;
  std::ranges::sort(axes);
  return std::ssize(axes) == rank - 2 && axes.front() == 2 && axes.back() == rank - 1;
}

// `weights` is the shape of those of the convolution that takes x * gate.
bool IsGateOf(const Rewriter& rewriter, ValueId gate, ValueId x, const Dims& weights) {
  constexpr int kLongestChain = 8;
  int64_t channels = weights[1];
  const Node* node = rewriter.Producer(gate);
  for (int i = 0; i < kLongestChain && node != nullptr;
       ++i, node = rewriter.Producer(InputOf(*node, 0))) {
    if (PoolsWholeImage(rewriter, *node, weights.size()))
      return node->inputs[0] == x && channels == weights[1];
    if (std::ranges::count(UnaryOps(), node->op.name(), &OpDef::name) != 0) continue;
    const Dims inner = PointwiseWeights(rewriter, *node);
    if (inner.size() != weights.size() || inner[0] != channels ||
        node->inputs.size() > kResidualInput)
      return false;
    channels = inner[1];
  }
  return false;
}

bool IsPointwise(const Rewriter& rewriter, const Node& node) {
  return !PointwiseWeights(rewriter, node).empty();
}

enum Slot { kX, kGate, kConv };

constexpr Pattern kGated = Op(IsPointwise, Op("Mul", Any(kGate), Any(kX))).As(kConv);

Result WithGate(const Match& match) {
  const Node& conv = match.node(kConv);
  if (!IsGateOf(match.rewriter, match[kGate], match[kX], PointwiseWeights(match.rewriter, conv)))
    return std::nullopt;
  Fusion fusion = {"FusedConv", conv.op.attributes(), conv.inputs};
  fusion.SetInput(0, match[kX]);
  fusion.SetInput(kGateInput, match[kGate]);
  return fusion;
}

}  // namespace

Dims PointwiseWeights(const Rewriter& rewriter, const Node& node) {
  if (!Is(node, "Conv") && !Is(node, "FusedConv")) return {};
  const Layout weights = rewriter.Weights(node.inputs[1]);
  const auto all_are = [&](std::string_view name, int64_t wanted) {
    return std::ranges::count(node.op.Ints(name), wanted) == std::ssize(node.op.Ints(name));
  };
  const bool pointwise =
      weights.dtype == DType::kF32 && weights.rank() >= 3 && weights.rank() <= 5 &&
      !weights.empty() && weights.shape.slice(2).product() == 1 && node.op.Int("group") == 1 &&
      all_are("strides", 1) && all_are("pads", 0) &&
      (InputOf(node, 2) == kNoValue || rewriter.Constant(node.inputs[2]).present());
  return pointwise ? weights.shape : Dims();
}

absl::Status FuseGates(Rewriter& rewriter) { return FuseAll(rewriter, kGated, WithGate); }

}  // namespace tenon::pattern
