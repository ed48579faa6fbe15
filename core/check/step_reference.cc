#include "core/check/step_reference.h"

#include <map>
#include <span>
#include <utility>

#include "core/check/values.h"
#include "core/select/single_op.h"

namespace tenon {
namespace {

std::span<const Node> OriginalsOf(const Node& node) {
  return node.replaced.empty() ? std::span(&node, 1) : std::span(node.replaced);
}

class NaiveInterpreter {
 public:
  // The nudge may be null.
  NaiveInterpreter(const Runner& runner, const PlannedStep& step, Nudge* nudge)
      : runner_(runner),
        allocator_(runner.model().context()->allocator()),
        node_(*step.step().node),
        program_(*step.step().program),
        nudge_(nudge) {
    for (size_t i = 0; i < node_.inputs.size(); ++i) known_[node_.inputs[i]] = step.inputs()[i];
  }

  absl::StatusOr<std::vector<Tensor>> Outputs() {
    for (const Node& original : OriginalsOf(node_)) TENON_RETURN_IF_ERROR(Run(original));
    std::vector<Tensor> outputs;
    for (const ValueId id : node_.outputs) {
      TENON_ASSIGN_OR_RETURN(const View output, Find(id));
      TENON_ASSIGN_OR_RETURN(outputs.emplace_back(), Tensor::CopyOf(allocator_, output));
    }
    return outputs;
  }

  const Node* first_non_finite() const { return first_non_finite_; }

 private:
  absl::Status Run(const Node& node) {
    std::vector<View> inputs;
    std::vector<Tensor> nudged(node.inputs.size());
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      TENON_ASSIGN_OR_RETURN(inputs.emplace_back(), Find(node.inputs[i]));
      if (nudge_ == nullptr) continue;
      TENON_ASSIGN_OR_RETURN(nudged[i], nudge_->Apply(node.op.def(), i, inputs[i], allocator_));
      if (nudged[i].present()) inputs[i] = nudged[i].view();
    }
    TENON_ASSIGN_OR_RETURN(
        const auto naive,
        SingleOp::Create(runner_.model().context(), node.op,
                         {runner_.threads().count(), Policy{.backend = Backend::kNaive}}));
    TENON_ASSIGN_OR_RETURN(const std::vector<Tensor> outputs,
                           naive->Evaluate(inputs, node.outputs.size()));
    for (size_t i = 0; i < outputs.size(); ++i) {
      known_[node.outputs[i]] = owned_.emplace_back(outputs[i]).view();
      if (first_non_finite_ == nullptr && !AllFinite(outputs[i].view())) first_non_finite_ = &node;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<View> Find(ValueId id) const {
    if (id == kNoValue) return View();
    if (const auto found = known_.find(id); found != known_.end()) return found->second;
    const Value& value = program_.graph.values[id];
    if (value.constant.present()) return value.constant.view();
    return InternalError("the original nodes need '", value.name,
                         "', which the step does not have");
  }

  const Runner& runner_;
  AllocatorPtr allocator_;
  const Node& node_;
  const Program& program_;
  Nudge* nudge_;
  std::map<ValueId, View> known_;
  std::vector<Tensor> owned_;
  const Node* first_non_finite_ = nullptr;
};

// The originals of a fusion round after each node, so unless they all copy it is judged as a sum.
Accuracy AccuracyOf(const Node& node) {
  Accuracy accuracy = Accuracy::Of(node.op, node.inputs.size());
  for (const Node& original : node.replaced) {
    accuracy.rounds_to_codes |= original.op.def().Is(kRoundsToCodes);
    if (accuracy.kind == Accuracy::Kind::kCopy && original.op.def().Is(kExact)) continue;
    accuracy.kind = Accuracy::Kind::kSum;
    accuracy.may_cancel = true;
  }
  return accuracy;
}

}  // namespace

absl::StatusOr<StepReference> StepReference::Compute(const Runner& runner,
                                                     const PlannedStep& step) {
  NaiveInterpreter interpreter(runner, step, nullptr);
  TENON_ASSIGN_OR_RETURN(const std::vector<Tensor> outputs, interpreter.Outputs());
  StepReference reference;
  reference.first_non_finite_ = interpreter.first_non_finite();
  reference.accuracy_ = AccuracyOf(*step.step().node);
  reference.accuracy_.rounds_operands = LowersPrecision(step.Report().algorithm);
  for (const Tensor& output : outputs)
    reference.expected_.push_back(
        {output, DefaultLimits(output.view().dtype, reference.accuracy_)});
  return reference;
}

absl::StatusOr<Comparison> StepReference::Judge(const Runner& runner,
                                                const PlannedStep& step) const {
  if (step.step().node->op.def().Is(kRandom)) return Comparison();
  return CompareOutputs(expected_, step.outputs(), accuracy_, [&](Nudge& nudge) {
    return NaiveInterpreter(runner, step, &nudge).Outputs();
  });
}

}  // namespace tenon
