#include "core/ops/nn/activation.h"

#include "core/ops/schema/symbols.h"

namespace tenon {

Activation Activation::Of(const Operator& op, const std::string& prefix) {
  if (!op.Has(prefix + "min")) return {};
  return {op.Float(prefix + "min"), op.Float(prefix + "max"),
          ElementwiseProgram(op.Ints(prefix + "program"))};
}

bool CanBeActivation(const ElementwiseProgram& program) {
  for (int value = 0; value < program.size(); ++value) {
    if (!DTypeSet{DType::kF32, DType::kBool}.contains(program[value].dtype())) return false;
  }
  return program.back().dtype() == DType::kF32;
}

absl::Status CheckActivation(const Problem& problem, const Activation& activation) {
  const ElementwiseProgram& program = activation.program;
  if (program.empty()) return absl::OkStatus();
  TENON_RETURN_IF_ERROR(program.Check());
  if (!CanBeActivation(program)) return InvalidError("an activation must compute in f32");
  for (int value = 0; value < program.size(); ++value) {
    const Instruction read = program[value];
    if (!read.reads_input()) continue;
    const bool is_sound = read.input == 0 ? read.primitive == Primitive::kInput
                                          : problem.op->def().input(read.input).Is(kVariadic);
    if (!is_sound) return InvalidError("an activation cannot read input ", read.input);
  }
  return absl::OkStatus();
}

absl::Status BroadcastWithEpilogue(Problem& problem) {
  if (const View residual = ResidualOf(problem.inputs); residual.present()) {
    const Layout product = problem.outputs[0];
    TENON_ASSIGN_OR_RETURN(const Dims shape, Broadcast(problem, product.shape, residual.shape));
    problem.SetOutputLike(0, product.dtype, shape, product);
  }
  if (!problem.op->Has(kActivationProgram.name)) return absl::OkStatus();
  const Activation activation = Activation::Of(*problem.op);
  if (activation.IsClamp()) return absl::OkStatus();
  TENON_RETURN_IF_ERROR(CheckActivation(problem, activation));
  const View sum = {problem.outputs[0]};
  TENON_ASSIGN_OR_RETURN(problem.outputs[0],
                         activation.program.ResultLayout(
                             problem, {sum, std::span(problem.inputs).subspan(1)}, sum.shape));
  problem.outputs[0].dtype = sum.dtype;
  return absl::OkStatus();
}

}  // namespace tenon
