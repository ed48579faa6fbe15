// Finds MatMul(Softmax(MatMul(Q * a, K * b) * scale + mask), V), in which each factor and the mask
// may be missing, and NaN after the Softmax may be replaced by 0.
#include <cmath>

#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"

namespace tenon::pattern {
namespace {

enum Slot {
  kQ,
  kK,
  kV,
  kA,
  kB,
  kMask,
  kScale,
  kScaling,
  kLogits,
  kFlatten,
  kSoftmax,
  kWeights,
  kGuard
};

bool IsPlainNumber(const Rewriter& rewriter, ValueId value) {
  return std::isnormal(static_cast<float>(rewriter.Scalar(value, 3).value_or(0)));
}

// Exporters work it out from the shape, ending in a Sqrt, when that is not fixed.
bool IsFactor(const Rewriter& rewriter, ValueId value) {
  return IsPlainNumber(rewriter, value) || rewriter.Producer(value, "Sqrt") != nullptr;
}

bool IsScaling(const Rewriter& /*rewriter*/, const Node& node) {
  return Is(node, "Mul") || Is(node, "Div");
}

bool IsWholeShape(const Rewriter& /*rewriter*/, const Node& node) {
  return node.op.Int("start") == 0 && !node.op.Has("end");
}

constexpr Pattern kProduct = Op("MatMul", Maybe(Op("Mul", Any(kQ), Any(kA, IsFactor)).InOrder()),
                                Maybe(Op("Mul", Any(kK), Any(kB, IsFactor)).InOrder()));
constexpr Pattern kScores = Maybe(Op(IsScaling, kProduct, Any(kScale, IsPlainNumber)).As(kScaling));
constexpr Pattern kMasked = Maybe(Op("Add", kScores, Any(kMask)));
// Before opset 13, Softmax is spelled on a matrix.
constexpr Pattern kNormalized =
    AnyOf(Op("Softmax", kMasked).As(kSoftmax),
          Op("Reshape", Op("Softmax", Op("Flatten", kMasked).As(kFlatten)).As(kSoftmax),
             Op("Shape", Any(kLogits)).If(IsWholeShape)));
constexpr Pattern kGuarded =
    Op("Where", Op("IsNaN", Any(kWeights)), Number(0, 1), kNormalized.As(kWeights));
constexpr Pattern kAttention = Op("MatMul", AnyOf(kNormalized, kGuarded.As(kGuard)), Any(kV));

Result Attention(const Match& match) {
  int64_t axis = match.node(kSoftmax).op.Int("axis");
  if (match.Has(kFlatten)) {
    if (axis != -1 || match.node(kFlatten).inputs[0] != match[kLogits]) return std::nullopt;
    axis = match.node(kFlatten).op.Int("axis");
  }
  double scale = match.rewriter.Scalar(match[kScale], 3).value_or(1);
  if (match.Has(kScaling) && Is(match.node(kScaling), "Div")) scale = 1 / scale;
  return Fusion{.op_name = "FusedAttention",
                .attributes = {{"axis", axis},
                               {"scale", static_cast<float>(scale)},
                               {"zero_if_hidden", int64_t{match.Has(kGuard) ? 1 : 0}}},
                .inputs = {match[kQ], match[kK], match[kV], match[kMask], match[kA], match[kB]},
                .falls_back = true};
}

}  // namespace

absl::Status FuseAttention(Rewriter& rewriter) { return FuseAll(rewriter, kAttention, Attention); }

}  // namespace tenon::pattern
