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
  FoldConstants(rewriter, evaluate);
  // Again, for what only a folded Shape read.
  RemoveDeadNodes(rewriter);
  absl::Status status;
  for (const auto fuse :
       {FoldIntoConv, FuseLayerNormalization, FuseGelu, FuseMatMulBias, FuseActivations}) {
    if (status.ok()) status = fuse(rewriter);
  }
  std::move(rewriter).Finish();
  return status;
}

}  // namespace tenon
