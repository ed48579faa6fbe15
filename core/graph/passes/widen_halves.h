// Makes an f16 or bf16 graph compute in f32, so that nothing overflows or loses places between its
// nodes, and every later pass sees the graph that it would see for f32.
//
// A value is rounded only where it leaves the model, meets one of the model's Casts from another
// dtype, or goes to an operator that needs its very bits: BitCast, or a user's. One that is merely
// moved, as by the Gather of an embedding, stays narrow until something computes with it.
#ifndef TENON_CORE_GRAPH_PASSES_WIDEN_HALVES_H_
#define TENON_CORE_GRAPH_PASSES_WIDEN_HALVES_H_

#include "core/graph/ir/graph.h"
#include "core/graph/passes/optimize.h"

namespace tenon {

// For a model's graph with all its subgraphs, none of which may hold a composite operator.
// `evaluate` casts the small constants. As dtypes are known here, each CastLike also becomes a
// Cast, and a Cast that changes nothing an Identity, in graphs of any dtype.
absl::Status WidenHalves(Graph& graph, const AllocatorPtr& allocator, Evaluator evaluate);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_PASSES_WIDEN_HALVES_H_
