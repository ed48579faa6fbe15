// The passes behind Optimize, one to a file.
//
// Shapes are mostly unknown here. So a fusion is right for every shape on which the original nodes
// are valid, or else it falls back, and its operator refuses the shapes on which they would differ.
#ifndef TENON_CORE_GRAPH_PASSES_H_
#define TENON_CORE_GRAPH_PASSES_H_

#include "core/graph/optimize.h"
#include "core/graph/rewriter.h"

namespace tenon {

void RemoveDeadNodes(Rewriter& rewriter);

// Identity, and Dropout outside training.
void RemoveIdentities(Rewriter& rewriter);

// Also Shape and Size, where fixed input dimensions settle them.
void FoldConstants(Rewriter& rewriter, Evaluator evaluate);

// BatchNormalization, and Mul and Add by channel, into the weights of the Conv before them.
absl::Status FoldIntoConv(Rewriter& rewriter);

// MatMul and Add into FusedMatMul.
absl::Status FuseMatMulBias(Rewriter& rewriter);

// Relu and Clip into the Conv, MatMul or Gemm before them.
absl::Status FuseActivations(Rewriter& rewriter);

// Both find the operator where an exporter has spelled it in primitives.
absl::Status FuseLayerNormalization(Rewriter& rewriter);
absl::Status FuseGelu(Rewriter& rewriter);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_PASSES_H_
