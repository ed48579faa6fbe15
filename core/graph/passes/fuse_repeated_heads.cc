// Exports of grouped-query attention copy the whole cache for each query head, by an Unsqueeze, an
// Expand and a Reshape. Attention takes those in, and reads the cache where it is.
#include <algorithm>
#include <utility>
#include <vector>

#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"
#include "core/ops/nn/attention.h"

namespace tenon::pattern {
namespace {

enum Slot { kAttention, kQ, kK, kKRepeats, kKShape, kV, kVRepeats, kVShape };

bool FollowsHeads(const Rewriter& rewriter, const Node& unsqueeze) {
  return rewriter.Scalar(InputOf(unsqueeze, 1), 1) == 2.0;
}

template <int... kOrder>
bool Permutes(const Rewriter& /*rewriter*/, const Node& transpose) {
  return Dims(transpose.op.Ints("perm")) == Dims{kOrder...};
}

bool JoinsHeads(const Rewriter& rewriter, const Node& reshape) {
  const View target = rewriter.Constant(reshape.inputs[1]).view();
  return !reshape.op.Flag("allowzero") && target.layout() == Layout::Dense(DType::kI64, {3}) &&
         target.as<int64_t>()[0] == 0 && target.as<int64_t>()[1] == 0;
}

// The two slots after `heads` are for its targets.
constexpr auto Repeated(int heads) {
  return Op("Reshape", Op("Expand", Op("Unsqueeze", Any(heads)).If(FollowsHeads), Any(heads + 1)),
            Any(heads + 2));
}

// For MultiHeadAttention, which splits the heads again.
constexpr auto Joined(int heads) {
  return Op(
      "SplitHeads",
      Op("Reshape", Op("Transpose", Repeated(heads)).If(Permutes<0, 2, 1, 3>)).If(JoinsHeads));
}

constexpr Pattern kSpelledOut =
    Op("FusedAttention", Any(kQ), Op("Transpose", Repeated(kK)).If(Permutes<0, 1, 3, 2>),
       Repeated(kV))
        .As(kAttention);
constexpr Pattern kMultiHead = Op("Attention", Any(kQ), Joined(kK), Joined(kV)).As(kAttention);

// Whether it is made of lengths, and so holds no -1.
bool HoldsLengths(const Rewriter& rewriter, ValueId value, int depth = 0) {
  const Node* node = rewriter.Producer(value);
  if (node == nullptr || depth > 5) return rewriter.Scalar(value, 1).value_or(0) > 0;
  const auto holds = [&](ValueId input) { return HoldsLengths(rewriter, input, depth + 1); };
  if (Is(*node, "Concat") || Is(*node, "Mul"))
    return node->inputs.size() <= kMaxRank && std::ranges::all_of(node->inputs, holds);
  return Is(*node, "Shape") ||
         ((Is(*node, "Gather") || Is(*node, "Unsqueeze")) && holds(node->inputs[0]));
}

// The mask is cut to the length of the repeated keys, which would keep them from being fused.
void ReadTargetsForShapes(Rewriter& rewriter) {
  for (Node& node : rewriter.nodes()) {
    const Node* shape = Is(node, "Gather") && node.replaced.empty()
                            ? rewriter.Producer(node.inputs[0], "Shape")
                            : nullptr;
    if (shape == nullptr || shape->op.Int("start") != 0 || shape->op.Has("end")) continue;
    const Node* reshape = rewriter.Producer(shape->inputs[0], "Reshape");
    const Node* expand =
        reshape != nullptr ? rewriter.Producer(reshape->inputs[0], "Expand") : nullptr;
    if (expand != nullptr && rewriter.Producer(expand->inputs[0], "Unsqueeze") != nullptr &&
        rewriter.Producer(reshape->inputs[1], "Concat") != nullptr &&
        HoldsLengths(rewriter, reshape->inputs[1]))
      rewriter.Redirect(node.inputs[0], reshape->inputs[1]);
  }
  RemoveDeadNodes(rewriter);
}

Fusion OnUnrepeated(const Match& match, std::vector<Attribute> attributes) {
  using enum FusedAttentionParams::Input;
  Fusion fusion = {.op_name = "FusedAttention",
                   .attributes = std::move(attributes),
                   .inputs = match.node(kAttention).inputs,
                   .falls_back = true};
  fusion.SetInput(kKey, match[kK]);
  fusion.SetInput(kValue, match[kV]);
  fusion.SetInput(kKeyRepeats, match[kKRepeats]);
  fusion.SetInput(kKeyShape, match[kKShape]);
  fusion.SetInput(kValueRepeats, match[kVRepeats]);
  fusion.SetInput(kValueShape, match[kVShape]);
  return fusion;
}

Result FromSpelledOut(const Match& match) {
  const Node& attention = match.node(kAttention);
  if (InputOf(attention, FusedAttentionParams::kKeyRepeats) != kNoValue) return std::nullopt;
  return OnUnrepeated(match, attention.op.attributes());
}

// Only its recipe makes a SplitHeads, so any mask is added, and there is no window or cap.
Result FromMultiHead(const Match& match) {
  const Node& attention = match.node(kAttention);
  if (attention.outputs.size() != 1 || InputOf(attention, AttentionParams::kPastKey) != kNoValue ||
      attention.op.Flag("is_causal") || !attention.op.Has("scale"))
    return std::nullopt;
  return OnUnrepeated(match,
                      {{"scale", attention.op.Float("scale")}, {"zero_if_hidden", int64_t{1}}});
}

}  // namespace

absl::Status FuseRepeatedHeads(Rewriter& rewriter) {
  ReadTargetsForShapes(rewriter);
  TENON_RETURN_IF_ERROR(FuseAll(rewriter, kSpelledOut, FromSpelledOut));
  return FuseAll(rewriter, kMultiHead, FromMultiHead);
}

}  // namespace tenon::pattern
