// Finds x * Sigmoid(x) and x * HardSigmoid(x), which older opsets have no operator for.
#include <array>
#include <cmath>

#include "core/graph/passes/passes.h"

namespace tenon {
namespace {

bool IsRampOfHardSwish(const Node& node) {
  return Is(node, "HardSigmoid") && std::abs(node.op.Float("alpha") * 6 - 1) < 1e-6 &&
         node.op.Float("beta") == 0.5F;
}

}  // namespace

absl::Status FuseSwish(Rewriter& rewriter) {
  for (Node& mul : rewriter.nodes()) {
    for (size_t side = 0; side < 2 && Is(mul, "Mul"); ++side) {
      Node* gate = rewriter.Producer(mul.inputs[side]);
      const ValueId x = mul.inputs[1 - side];
      if (gate == nullptr || InputOf(*gate, 0) != x ||
          !(Is(*gate, "Sigmoid") || IsRampOfHardSwish(*gate)))
        continue;
      TENON_RETURN_IF_ERROR(rewriter.Fuse(std::array{gate, &mul},
                                          {Is(*gate, "Sigmoid") ? "Swish" : "HardSwish", {}, {x}}));
    }
  }
  return absl::OkStatus();
}

}  // namespace tenon
