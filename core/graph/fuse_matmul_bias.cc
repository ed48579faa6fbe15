#include <array>

#include "core/graph/passes.h"

namespace tenon {

absl::Status FuseMatMulBias(Rewriter& rewriter) {
  for (Node& add : rewriter.nodes()) {
    if (!Is(add, "Add")) continue;
    const auto [matmul, other] = SplitAt(rewriter, add, "MatMul");
    if (matmul == nullptr) continue;
    const View weights = rewriter.Constant(matmul->inputs[1]).view();
    const View bias = rewriter.Constant(other).view();
    // A bias of [1, N] would add an axis to the product of a vector.
    if (!kFloats.contains(weights.dtype) || weights.rank() != 2 || bias.dtype != weights.dtype ||
        bias.shape != Dims{weights.shape[1]}) {
      continue;
    }
    TENON_RETURN_IF_ERROR(
        rewriter.Fuse(std::array{matmul, &add},
                      {"FusedMatMul", {}, {matmul->inputs[0], matmul->inputs[1], other}}));
  }
  return absl::OkStatus();
}

}  // namespace tenon
