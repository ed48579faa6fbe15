// How much memory and work constant folding may spend on one model, its subgraphs included. The
// budgets grow with the model's constants, so a small file cannot make a load long or large.
#ifndef TENON_CORE_GRAPH_PASSES_FOLDING_BUDGET_H_
#define TENON_CORE_GRAPH_PASSES_FOLDING_BUDGET_H_

#include <cstdint>

#include "core/graph/ir/graph.h"
#include "core/ops/schema/problem.h"

namespace tenon {

class FoldingBudget {
 public:
  explicit FoldingBudget(const Graph& graph, bool has_fast_products = false);

  // Whether the evaluator must use our own kernels, if the budget counts on fast products.
  static bool IsFastProduct(const Operator& op, DType dtype) {
    return op.name() == "MatMul" && dtype == DType::kF32;
  }

  // Pays for evaluating the problem, which adds `growth` bytes of constants, or says that it
  // cannot.
  bool Spend(const Problem& problem, int64_t growth);

 private:
  bool has_fast_products_;
  int64_t bytes_;
  int64_t elements_;
  int64_t product_steps_;
};

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_PASSES_FOLDING_BUDGET_H_
