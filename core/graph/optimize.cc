#include "core/graph/optimize.h"

#include <utility>

#include "absl/strings/str_join.h"
#include "core/graph/passes.h"

namespace tenon {

absl::Status Optimize(Graph& graph, const OptimizeOptions& options, Evaluator evaluate) {
  if (!graph.unsupported.empty()) return UnsupportedError(absl::StrJoin(graph.unsupported, "; "));
  Rewriter rewriter(graph, options);
  // First, so that nothing dead is evaluated or counts as a reader.
  RemoveDeadNodes(rewriter);
  RemoveIdentities(rewriter);
  // Also before folding, which hides that an old Softmax keeps its input's shape.
  absl::Status status = FuseAttention(rewriter);
  if (FoldConstants(rewriter, evaluate, /*keep_quantized=*/true)) {
    if (options.for_own_kernels) status.Update(FuseQuantized(rewriter));
    FoldConstants(rewriter, evaluate, /*keep_quantized=*/false);
  }
  // Again, for what only a folded Shape read.
  RemoveDeadNodes(rewriter);
  for (const auto fuse :
       {SimplifyReshapes, FoldIntoConv, FuseLayerNormalization, FuseGelu, FuseSwish, FuseAttention,
        FuseDynamicMatMul, FuseMatMulBias, FuseEpilogues, FuseGates, FuseBottlenecks}) {
    if (status.ok()) status = fuse(rewriter);
  }
  std::move(rewriter).Finish();
  return status;
}

}  // namespace tenon
