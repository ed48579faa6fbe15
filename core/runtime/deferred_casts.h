// The Casts that widen large constants (graph/ir/narrow_constants.h) become no steps. Each runs
// just before its first reader is bound, so the f32 forms are never all in memory together.
#ifndef TENON_CORE_RUNTIME_DEFERRED_CASTS_H_
#define TENON_CORE_RUNTIME_DEFERRED_CASTS_H_

#include <span>
#include <unordered_map>

#include "core/graph/ir/value_types.h"
#include "core/select/context.h"

namespace tenon {

class DeferredCasts {
 public:
  // Takes them out of the graph.
  DeferredCasts(Graph& graph, ContextPtr context, Backend backend);

  // Sets the types of the results that are yet to be made.
  void Describe(ValueTypes& types) const;

  // Makes constants of those values that are results.
  absl::Status Run(std::span<const ValueId> values);

 private:
  struct Cast {
    Operator op;
    Tensor source;
  };

  Graph& graph_;
  ContextPtr context_;
  Backend backend_;
  std::unordered_map<ValueId, Cast> casts_;  // By result.
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_DEFERRED_CASTS_H_
