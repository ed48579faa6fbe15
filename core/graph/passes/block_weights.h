// Passes that bring weights quantised by block into a form that a fast product takes.
#ifndef TENON_CORE_GRAPH_PASSES_BLOCK_WEIGHTS_H_
#define TENON_CORE_GRAPH_PASSES_BLOCK_WEIGHTS_H_

#include "core/graph/passes/rewriter.h"

namespace tenon {

// A MatMul whose constant weights a DequantizeLinear scales by blocks of rows, into MatMulNBits.
absl::Status FuseBlockDequantization(Rewriter& rewriter);

// MatMulBnb4, and MatMulNBits with group indices, into a product by their f32 weights.
absl::Status ExpandBlockWeights(Rewriter& rewriter);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_PASSES_BLOCK_WEIGHTS_H_
