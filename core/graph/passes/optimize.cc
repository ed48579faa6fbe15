#include "core/graph/passes/optimize.h"

#include <optional>
#include <utility>

#include "absl/strings/str_join.h"
#include "core/base/interrupt.h"
#include "core/graph/passes/folding_budget.h"
#include "core/graph/passes/passes.h"

namespace tenon {
namespace {

struct Pass {
  absl::Status (*run)(Rewriter& rewriter);
  bool needs_own_kernels = false;
};

// Those after folding, in order.
constexpr Pass kPasses[] = {
    {pattern::ExpandBlockWeights},
    {SimplifyReshapes},
    {MergeShapeLists},
    {pattern::FoldPadding},
    {pattern::FoldIntoConv},
    {pattern::FuseLayerNormalization},
    {pattern::FuseRmsNormalization, /*needs_own_kernels=*/true},
    {pattern::FuseGroupNormalization, /*needs_own_kernels=*/true},
    {pattern::FuseGelu},
    {pattern::FuseSwish},
    {pattern::FuseRotation, /*needs_own_kernels=*/true},
    {pattern::FuseAttention},
    {pattern::FuseRepeatedHeads, /*needs_own_kernels=*/true},
    {pattern::FuseDynamicMatMul},
    {pattern::FuseMatMulBias},
    {pattern::FuseEpilogues},
    {pattern::FuseGates, /*needs_own_kernels=*/true},
    {FuseElementwise, /*needs_own_kernels=*/true},
    {pattern::FuseBottlenecks, /*needs_own_kernels=*/true},
    {DropFallbacks},
};

}  // namespace

absl::Status Optimize(Graph& graph, const OptimizeOptions& options, Evaluator evaluate) {
  if (!graph.unsupported.empty()) return UnsupportedError(absl::StrJoin(graph.unsupported, "; "));
  std::optional<FoldingBudget> own_budget;
  FoldingBudget& budget = options.budget != nullptr ? *options.budget : own_budget.emplace(graph);
  if (options.for_own_kernels) TENON_RETURN_IF_ERROR(TieEmbeddings(graph));
  GatherNarrowTables(graph);
  Rewriter rewriter(graph, options, evaluate);
  // First, so that nothing dead is evaluated or counts as a reader.
  RemoveDeadNodes(rewriter);
  RemoveIdentities(rewriter);
  // Also before folding, which hides that an old Softmax keeps its input's shape.
  absl::Status status = pattern::FuseAttention(rewriter);
  if (FoldConstants(rewriter, evaluate, budget, /*keep_quantized=*/true)) {
    if (options.for_own_kernels) status.Update(pattern::FuseQuantized(rewriter));
    FoldConstants(rewriter, evaluate, budget, /*keep_quantized=*/false);
  }
  // Again, for what only a folded Shape read.
  RemoveDeadNodes(rewriter);
  for (const Pass& pass : kPasses) {
    status.Update(CheckInterrupt());
    if (status.ok() && (options.for_own_kernels || !pass.needs_own_kernels))
      status = pass.run(rewriter);
  }
  std::move(rewriter).Finish();
  return status;
}

}  // namespace tenon
