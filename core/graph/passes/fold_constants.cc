// Runs nodes on constants, and types the rest of the graph on the way.
#include <cstdint>
#include <vector>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/graph/ir/narrow_constants.h"
#include "core/graph/passes/folding_budget.h"
#include "core/graph/passes/passes.h"
#include "core/ops/schema/symbols.h"

namespace tenon {
namespace {

class Folder {
 public:
  Folder(Rewriter& rewriter, Evaluator evaluate, FoldingBudget& budget)
      : rewriter_(rewriter),
        evaluate_(evaluate),
        budget_(budget),
        folded_(rewriter.graph().values.size()) {}

  // A failure just leaves the node, for a run to report with the rest of what it knows.
  void Visit(Node& node, bool may_fold) {
    WidenInputs(node);
    const Problem* problem = rewriter_.types().Visit(node);
    if (problem == nullptr || !may_fold || node.op.def().Is(kRandom) || FoldLengths(node, *problem))
      return;
    std::vector<Tensor> inputs;
    if (problem->symbolic || !GatherInputs(node, *problem, inputs)) return;
    if (!budget_.Spend(*problem, Growth(node, *problem))) return;
    const absl::StatusOr<std::vector<Tensor>> outputs =
        evaluate_(node.op, inputs, node.outputs.size());
    if (outputs.ok() && outputs->size() == node.outputs.size()) Fold(node, *outputs);
  }

 private:
  static int64_t Bytes(const Layout& layout) { return static_cast<int64_t>(layout.bytes()); }

  // Widens its constants, but for weights that will be packed. Binding retries a Cast that fails.
  void WidenInputs(const Node& node) {
    // The passes on ONNX Runtime's operators read their scales.
    const bool packs = !node.op.name().starts_with("com.microsoft.") &&
                       !rewriter_.Weights(InputOf(node, 0)).present();
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (packs && node.op.def().input(i).Is(kWeight)) continue;
      rewriter_.Widen(node.inputs[i]).IgnoreError();
    }
  }

  void Fold(Node& node, std::span<const Tensor> outputs) {
    for (const ValueId output : node.outputs) folded_[output] = true;
    rewriter_.Fold(node, outputs);
  }

  // Such as the width that a Gather picks from a shape whose other lengths are free.
  bool FoldLengths(Node& node, const Problem& problem) {
    const ValueType& type = rewriter_.types().types()[node.outputs[0]];
    if (node.outputs.size() != 1 || type.elements.empty() || HasSymbols(type.elements))
      return false;
    const absl::StatusOr<Tensor> lengths = Tensor::FromIntegers(
        rewriter_.allocator(), type.dtype, problem.outputs[0].shape, type.elements);
    if (lengths.ok()) Fold(node, {&*lengths, 1});
    return lengths.ok();
  }

  // False unless all the values that the node reads are known.
  bool GatherInputs(const Node& node, const Problem& problem, std::vector<Tensor>& tensors) const {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueId input = node.inputs[i];
      Tensor& tensor = tensors.emplace_back(rewriter_.Constant(input));
      if (tensor.present() || input == kNoValue) continue;
      if (!node.op.def().input(i).Is(kLayoutOnly)) return false;
      // One element stands in for all, as none is read.
      Layout stand_in = problem.inputs[i];
      if (!kPacked.contains(stand_in.dtype)) stand_in.strides = Dims::Filled(stand_in.rank(), 0);
      tensor = Tensor::Allocate(rewriter_.allocator(), stand_in).value_or(Tensor());
      if (!tensor.present()) return false;
    }
    return true;
  }

  // The bytes of the outputs, less those of the constants that would go with the node. One
  // that a subgraph came with may be captured, and then stays.
  int64_t Growth(const Node& node, const Problem& problem) const {
    int64_t growth = 0;
    for (const Layout& output : problem.outputs) growth = SaturatingAdd(growth, Bytes(output));
    for (const ValueId input : node.inputs) {
      if (rewriter_.Readers(input) != 1) continue;
      if (folded_[input] || !rewriter_.options().is_subgraph) {
        growth -= Bytes(rewriter_.Constant(input).view());
      }
    }
    return growth;
  }

  Rewriter& rewriter_;
  Evaluator evaluate_;
  FoldingBudget& budget_;
  std::vector<bool> folded_;
};

}  // namespace

bool FoldConstants(Rewriter& rewriter, Evaluator evaluate, FoldingBudget& budget,
                   bool keep_quantized) {
  Folder folder(rewriter, evaluate, budget);
  bool left = false;
  for (Node& node : rewriter.nodes()) {
    if (Interrupted()) return false;
    const bool kept = keep_quantized && Is(node, "DequantizeLinear");
    if (node.op.valid()) folder.Visit(node, !kept && !IsDeferredCast(rewriter.graph(), node));
    left |= kept;
  }
  return left;
}

}  // namespace tenon
