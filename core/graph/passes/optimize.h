// The passes that rewrite a graph before it is planned.
#ifndef TENON_CORE_GRAPH_PASSES_OPTIMIZE_H_
#define TENON_CORE_GRAPH_PASSES_OPTIMIZE_H_

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/graph/ir/graph.h"

namespace tenon {

// Runs one operator on constants and gives dense outputs. Handed in, as graph/ sees no kernel.
using Evaluator = absl::FunctionRef<absl::StatusOr<std::vector<Tensor>>(
    const Operator& op, std::span<const Tensor> inputs, size_t output_count)>;

class FoldingBudget;

struct OptimizeOptions {
  AllocatorPtr allocator;
  // Keeps the constants of every replaced node, so that fused nodes can be verified.
  bool keep_originals = false;
  // Allows the fusions that only the simd backend has kernels for.
  bool for_own_kernels = true;
  // Shared by a model's graph and its subgraphs. Null gives the graph one of its own.
  FoldingBudget* budget = nullptr;
  bool is_subgraph = false;
  // For a policy that may leave a fused operator without a fast algorithm, whatever its shapes.
  bool keep_fallbacks = false;
};

// Folds constants, fuses, and drops what no output needs. No pass depends on the batch size.
// Fixed input dimensions are relied on, so they must be final, and enforced in every run. Values
// keep their ids, and some are left unused. Refuses a graph with anything unsupported.
absl::Status Optimize(Graph& graph, const OptimizeOptions& options, Evaluator evaluate);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_PASSES_OPTIMIZE_H_
