// A fused node needs no fallback if its operator accepts all the shapes that can reach it.
#include "core/graph/passes/passes.h"

namespace tenon {

absl::Status DropFallbacks(Rewriter& rewriter) {
  if (rewriter.options().keep_fallbacks) return absl::OkStatus();
  for (Node& node : rewriter.nodes()) {
    if (node.falls_back && rewriter.types().AlwaysAccepts(node)) rewriter.DropFallback(node);
  }
  return absl::OkStatus();
}

}  // namespace tenon
