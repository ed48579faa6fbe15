#include <cstdint>
#include <vector>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/graph/passes/folding_budget.h"
#include "core/graph/passes/passes.h"
#include "core/ops/schema/problem.h"

namespace tenon {
namespace {

class Folder {
 public:
  Folder(Rewriter& rewriter, Evaluator evaluate, FoldingBudget& budget)
      : rewriter_(rewriter),
        evaluate_(evaluate),
        budget_(budget),
        layouts_(rewriter.graph().values.size()) {
    for (const Port& port : rewriter.graph().inputs) {
      if (port.kind == Port::Kind::kTensor && !port.optional && port.shape &&
          !port.shape->contains(Port::kFree)) {
        layouts_[port.value] = Layout::Dense(port.dtype, *port.shape);
      }
    }
  }

  // A failure just leaves the node, for a run to report with the rest of what it knows.
  void Visit(Node& node, bool may_fold) {
    if (!Resolve(node)) return;
    if (!node.op.def().Is(kDataDependentShape)) {
      for (size_t i = 0; i < node.outputs.size(); ++i) {
        layouts_[node.outputs[i]] =
            Layout::Dense(problem_.outputs[i].dtype, problem_.outputs[i].shape);
      }
    }
    std::vector<Tensor> inputs;
    if (!may_fold || node.op.def().Is(kRandom) || !GatherInputs(node, inputs)) return;
    if (!budget_.Spend(problem_, Growth(node))) return;
    const absl::StatusOr<std::vector<Tensor>> outputs =
        evaluate_(node.op, inputs, node.outputs.size());
    if (!outputs.ok() || outputs->size() != node.outputs.size()) return;
    rewriter_.Fold(node, *outputs);
  }

 private:
  static int64_t Bytes(const Layout& layout) { return static_cast<int64_t>(layout.bytes()); }

  // False unless the shapes of all inputs are known, and valid.
  bool Resolve(const Node& node) {
    std::vector<View> views;
    for (const ValueId input : node.inputs) {
      View& view = views.emplace_back(rewriter_.Constant(input).view());
      if (view.present() || input == kNoValue) continue;
      if (!layouts_[input].present()) return false;
      view = View{layouts_[input]};
    }
    return problem_.Resolve(node.op, views, node.outputs.size()).ok();
  }

  // False unless all the values that the node reads are known.
  bool GatherInputs(const Node& node, std::vector<Tensor>& tensors) const {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueId input = node.inputs[i];
      Tensor& tensor = tensors.emplace_back(rewriter_.Constant(input));
      if (tensor.present() || input == kNoValue) continue;
      if ((node.op.def().input(i).flags & kLayoutOnly) == 0) return false;
      // One element stands in for all, as none is read.
      Layout stand_in = layouts_[input];
      if (!kPacked.contains(stand_in.dtype)) stand_in.strides = Dims::Filled(stand_in.rank(), 0);
      tensor = Tensor::Allocate(rewriter_.allocator(), stand_in).value_or(Tensor());
      if (!tensor.present()) return false;
    }
    return true;
  }

  // The bytes of the outputs, less those of the constants that would go with the node. One
  // that a subgraph came with may be captured, and then stays.
  int64_t Growth(const Node& node) const {
    int64_t growth = 0;
    for (const Layout& output : problem_.outputs) growth = SaturatingAdd(growth, Bytes(output));
    for (const ValueId input : node.inputs) {
      if (rewriter_.Readers(input) != 1) continue;
      const bool made_here = layouts_[input].present();
      if (made_here || !rewriter_.options().is_subgraph) {
        growth -= Bytes(rewriter_.Constant(input).view());
      }
    }
    return growth;
  }

  Rewriter& rewriter_;
  Evaluator evaluate_;
  FoldingBudget& budget_;
  std::vector<Layout> layouts_;  // Of the values that have the same shape in every run.
  Problem problem_;
};

}  // namespace

bool FoldConstants(Rewriter& rewriter, Evaluator evaluate, FoldingBudget& budget,
                   bool keep_quantized) {
  Folder folder(rewriter, evaluate, budget);
  bool left = false;
  for (Node& node : rewriter.nodes()) {
    if (Interrupted()) return false;
    const bool kept = keep_quantized && Is(node, "DequantizeLinear");
    if (node.op.valid()) folder.Visit(node, !kept);
    left |= kept;
  }
  return left;
}

}  // namespace tenon
