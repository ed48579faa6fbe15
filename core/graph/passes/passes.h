// The passes behind Optimize, one to a file.
//
// Shapes may be unknown here. So a fusion is right for every shape on which the original nodes
// are valid, or else it falls back, and its operator refuses the shapes on which they would differ.
#ifndef TENON_CORE_GRAPH_PASSES_PASSES_H_
#define TENON_CORE_GRAPH_PASSES_PASSES_H_

#include <optional>

#include "core/graph/passes/optimize.h"
#include "core/graph/passes/rewriter.h"

namespace tenon {

// These add nodes, so they come before there is a Rewriter.
absl::Status TieEmbeddings(Graph& graph);
void GatherNarrowTables(Graph& graph);

void RemoveDeadNodes(Rewriter& rewriter);

// Identity, and Dropout outside training.
void RemoveIdentities(Rewriter& rewriter);

// Also the lengths that types settle.
// Returns whether `keep_quantized` made it leave a DequantizeLinear.
bool FoldConstants(Rewriter& rewriter, Evaluator evaluate, FoldingBudget& budget,
                   bool keep_quantized);

// Lists of lengths that are sure to be equal, into the first of them.
absl::Status MergeShapeLists(Rewriter& rewriter);

// A Reshape that takes leading lengths from its own input, to one by a constant.
absl::Status SimplifyReshapes(Rewriter& rewriter);

// Elementwise nodes into one program, and that into the product or normalisation before it, or
// the sum after it.
absl::Status FuseElementwise(Rewriter& rewriter);

// Of the fused nodes whose types prove them needless.
absl::Status DropFallbacks(Rewriter& rewriter);

// The fusions, each of which is a pattern and its result.
namespace pattern {

// A Pad with zeros into the convolution after it.
absl::Status FoldPadding(Rewriter& rewriter);

// BatchNormalization, and Mul and Add by channel, into the weights of the Conv before them.
absl::Status FoldIntoConv(Rewriter& rewriter);

// The Add of a bias into the product by constant weights before it.
absl::Status FuseMatMulBias(Rewriter& rewriter);

// A residual Add and a clamp into the Conv, MatMul or Gemm before them.
absl::Status FuseEpilogues(Rewriter& rewriter);
// Such a node as a fused operator, if an elementwise program may yet follow its clamp.
std::optional<Fusion> HostOfProgram(const Rewriter& rewriter, const Node& node);

// The Mul of a squeeze-and-excite block into the Conv after it.
absl::Status FuseGates(Rewriter& rewriter);
// A depthwise Conv with the pointwise ones before and after it.
absl::Status FuseBottlenecks(Rewriter& rewriter);
// The shape of the weights of a convolution that is pointwise, f32 and constant; otherwise empty.
Dims PointwiseWeights(const Rewriter& rewriter, const Node& node);

// Quantised graphs, into operators on codes.
absl::Status FuseQuantized(Rewriter& rewriter);
absl::Status FuseDynamicMatMul(Rewriter& rewriter);

// A MatMul or Gemm whose constant weights come from a DequantizeLinear, into MatMulNBits.
absl::Status FuseBlockDequantization(Rewriter& rewriter);
// MatMulBnb4, and MatMulNBits with group indices, into a product by their f32 weights.
absl::Status ExpandBlockWeights(Rewriter& rewriter);

// These find the operator where an exporter has spelled it in primitives.
absl::Status FuseLayerNormalization(Rewriter& rewriter);
absl::Status FuseRmsNormalization(Rewriter& rewriter);
absl::Status FuseGroupNormalization(Rewriter& rewriter);
absl::Status FuseGelu(Rewriter& rewriter);
absl::Status FuseSwish(Rewriter& rewriter);
absl::Status FuseRotation(Rewriter& rewriter);
absl::Status FuseAttention(Rewriter& rewriter);
// The copies of keys and values for each query head, into the attention after them.
absl::Status FuseRepeatedHeads(Rewriter& rewriter);

}  // namespace pattern
}  // namespace tenon

#endif  // TENON_CORE_GRAPH_PASSES_PASSES_H_
