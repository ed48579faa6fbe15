#include "core/check/step_reference.h"

#include <map>
#include <span>
#include <utility>

#include "core/check/values.h"
#include "core/select/single_op.h"

namespace tenon {
namespace {

class NaiveInterpreter {
 public:
  // A fused f16 or bf16 step rounds once, where the originals would round after each node and be
  // the less accurate side. So with `widen` they run in f32.
  NaiveInterpreter(const Runner& runner, const PlannedStep& step, bool widen)
      : runner_(runner),
        program_(*step.step().program),
        allocator_(runner.model().context()->allocator()),
        widen_(widen) {
    const std::vector<ValueId>& ids = step.step().node->inputs;
    for (size_t i = 0; i < ids.size(); ++i) known_[ids[i]] = step.inputs()[i];
  }

  absl::Status Run(const Node& node, StepReference& reference) {
    std::vector<View> inputs;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      TENON_ASSIGN_OR_RETURN(View input, Find(node.inputs[i]));
      const bool read = (node.op.def().input(i).flags & kLayoutOnly) == 0;
      if (widen_ && read && kHalfFloats.contains(input.dtype)) {
        TENON_ASSIGN_OR_RETURN(owned_.emplace_back(), DenseCopy(allocator_, input, DType::kF32));
        input = owned_.back().view();
      }
      reference.unspecified |= NeedsFinite(node.op.def(), i) && !AllFinite(input);
      inputs.push_back(input);
    }
    TENON_ASSIGN_OR_RETURN(
        const auto naive,
        SingleOp::Create(runner_.model().context(), node.op,
                         {runner_.threads().count(), Policy{.backend = Backend::kNaive}}));
    TENON_ASSIGN_OR_RETURN(const std::vector<Tensor> outputs,
                           naive->Evaluate(inputs, node.outputs.size()));
    for (size_t i = 0; i < outputs.size(); ++i) {
      known_[node.outputs[i]] = owned_.emplace_back(outputs[i]).view();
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

 private:
  const Runner& runner_;
  const Program& program_;
  AllocatorPtr allocator_;
  bool widen_;
  std::map<ValueId, View> known_;
  std::vector<Tensor> owned_;
};

}  // namespace

absl::StatusOr<StepReference> StepReference::Compute(const Runner& runner,
                                                     const PlannedStep& step) {
  const Node& node = *step.step().node;
  const bool fused = !node.replaced.empty();
  NaiveInterpreter interpreter(runner, step, fused);
  // Other numbers are drawn here than in the run.
  StepReference reference{.traits = node.op.def().traits, .unspecified = node.op.def().Is(kRandom)};
  for (const Node& original : fused ? std::span(node.replaced) : std::span(&node, 1)) {
    TENON_RETURN_IF_ERROR(interpreter.Run(original, reference));
    reference.traits |= original.op.def().traits & (kSumsProducts | kRoundsToCodes);
    if (!original.op.def().Is(kExact)) reference.traits &= ~kExact;
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    TENON_ASSIGN_OR_RETURN(const View output, interpreter.Find(node.outputs[i]));
    const DType dtype = step.outputs()[i].dtype;
    TENON_ASSIGN_OR_RETURN(reference.outputs.emplace_back(),
                           DenseCopy(runner.model().context()->allocator(), output,
                                     WidenedDType(dtype) == output.dtype ? dtype : output.dtype));
  }
  return reference;
}

}  // namespace tenon
