#include "core/graph/passes/optimize.h"

#include <optional>
#include <utility>

#include "absl/strings/str_join.h"
#include "core/base/interrupt.h"
#include "core/graph/passes/block_weights.h"
#include "core/graph/passes/folding_budget.h"
#include "core/graph/passes/passes.h"

namespace tenon {

absl::Status Optimize(Graph& graph, const OptimizeOptions& options, Evaluator evaluate) {
  if (!graph.unsupported.empty()) return UnsupportedError(absl::StrJoin(graph.unsupported, "; "));
  std::optional<FoldingBudget> own_budget;
  FoldingBudget& budget = options.budget != nullptr ? *options.budget : own_budget.emplace(graph);
  Rewriter rewriter(graph, options);
  // First, so that nothing dead is evaluated or counts as a reader.
  RemoveDeadNodes(rewriter);
  RemoveIdentities(rewriter);
  // Also before folding, which hides that an old Softmax keeps its input's shape.
  absl::Status status = FuseAttention(rewriter);
  if (FoldConstants(rewriter, evaluate, budget, /*keep_quantized=*/true)) {
    if (options.for_own_kernels) status.Update(FuseQuantized(rewriter));
    FoldConstants(rewriter, evaluate, budget, /*keep_quantized=*/false);
  }
  // Again, for what only a folded Shape read.
  RemoveDeadNodes(rewriter);
  for (const auto fuse :
       {ExpandBlockWeights, SimplifyReshapes, MergeShapeLists, FoldIntoConv, FuseLayerNormalization,
        FuseGelu, FuseSwish, FuseAttention, FuseDynamicMatMul, FuseMatMulBias, FuseEpilogues,
        FuseGates, FuseBottlenecks, DropFallbacks}) {
    status.Update(CheckInterrupt());
    if (status.ok()) status = fuse(rewriter);
  }
  std::move(rewriter).Finish();
  return status;
}

}  // namespace tenon
