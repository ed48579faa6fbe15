// Finds x * Sigmoid(x) and x * HardSigmoid(x), which older opsets have no operator for.
#include <cmath>

#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"

namespace tenon::pattern {
namespace {

enum Slot { kX, kRamp };

bool IsRampOfHardSwish(const Rewriter& /*rewriter*/, const Node& node) {
  return std::abs(node.op.Float("alpha") * 6 - 1) < 1e-6 && node.op.Float("beta") == 0.5F;
}

constexpr Pattern kSwish =
    Op("Mul", Any(kX),
       AnyOf(Op("Sigmoid", Any(kX)), Op("HardSigmoid", Any(kX)).If(IsRampOfHardSwish).As(kRamp)));

Result Swish(const Match& match) {
  return Fusion{match.Has(kRamp) ? "HardSwish" : "Swish", {}, {match[kX]}};
}

}  // namespace

absl::Status FuseSwish(Rewriter& rewriter) { return FuseAll(rewriter, kSwish, Swish); }

}  // namespace tenon::pattern
