#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/base/arithmetic.h"
#include "core/graph/passes.h"
#include "core/ops/problem.h"

namespace tenon {
namespace {

// Folding may add as many bytes as the constants had, which is enough to widen f16 weights, and
// this many more. Beyond that, only results as small as a node's own bookkeeping are folded.
constexpr int64_t kSpareBudget = 16 << 20;
constexpr int64_t kNegligibleBytes = 256;

// A load cannot be cancelled, so its work has budgets too. Most operators take a step for each
// element; for the rest there is only a generous bound.
constexpr int64_t kSpareElements = int64_t{1} << 28;
constexpr int64_t kPassesOverConstants = 16;
constexpr int64_t kProductSteps = int64_t{1} << 32;

bool MayOutgrowItsOperands(const Operator& op) {
  return op.def().Is(kSumsProducts) || op.def().Is(kDataDependentShape) || op.Has("kernel_shape") ||
         op.name() == "LRN";
}

class Folder {
 public:
  Folder(Rewriter& rewriter, Evaluator evaluate)
      : rewriter_(rewriter), evaluate_(evaluate), layouts_(rewriter.graph().values.size()) {
    for (const Value& value : rewriter.graph().values) {
      budget_ += Bytes(value.constant.view());
      elements_ += kPassesOverConstants * Bytes(value.constant.view());
    }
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
    const int64_t growth = Growth(node);
    if (growth > std::max(budget_, kNegligibleBytes) || !SpendWork(node)) return;
    const absl::StatusOr<std::vector<Tensor>> outputs =
        evaluate_(node.op, inputs, node.outputs.size());
    if (!outputs.ok() || outputs->size() != node.outputs.size()) return;
    budget_ -= growth;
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

  // The bytes of the outputs, less those of the constants that would go with the node.
  int64_t Growth(const Node& node) const {
    int64_t growth = 0;
    for (const Layout& output : problem_.outputs) growth = SaturatingAdd(growth, Bytes(output));
    for (const ValueId input : node.inputs) {
      if (rewriter_.Readers(input) == 1) growth -= Bytes(rewriter_.Constant(input).view());
    }
    return growth;
  }

  bool SpendWork(const Node& node) {
    int64_t outputs = 0;
    int64_t largest_input = 0;
    int64_t inputs = 0;
    int64_t combinations = 1;
    for (const Layout& output : problem_.outputs) outputs = SaturatingAdd(outputs, output.count());
    for (size_t i = 0; i < problem_.inputs.size(); ++i) {
      const View& input = problem_.inputs[i];
      if (!input.present() || (node.op.def().input(i).flags & kLayoutOnly) != 0) continue;
      largest_input = std::max(largest_input, input.count());
      inputs = SaturatingAdd(inputs, input.count());
      combinations = SaturatingMul(combinations, input.count());
    }
    const bool outgrows = MayOutgrowItsOperands(node.op);
    if (Is(node, "Gather") || node.op.def().alias != nullptr)
      inputs = 0;  // They read what they write.
    const int64_t work = outgrows ? std::max(combinations, SaturatingMul(outputs, largest_input))
                                  : SaturatingAdd(inputs, outputs);
    int64_t& left = outgrows ? product_steps_ : elements_;
    if (work > std::max(left, kNegligibleBytes)) return false;
    left -= work;
    return true;
  }

  Rewriter& rewriter_;
  Evaluator evaluate_;
  std::vector<Layout> layouts_;  // Of the values that have the same shape in every run.
  Problem problem_;
  int64_t budget_ = kSpareBudget;
  int64_t elements_ = kSpareElements;
  int64_t product_steps_ = kProductSteps;
};

}  // namespace

bool FoldConstants(Rewriter& rewriter, Evaluator evaluate, bool keep_quantized) {
  Folder folder(rewriter, evaluate);
  bool left = false;
  for (Node& node : rewriter.nodes()) {
    const bool kept = keep_quantized && Is(node, "DequantizeLinear");
    if (node.op.valid()) folder.Visit(node, !kept);
    left |= kept;
  }
  return left;
}

}  // namespace tenon
