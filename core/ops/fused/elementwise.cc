#include "core/ops/fused/elementwise.h"

#include "core/ops/tensor/elementwise_program.h"

namespace tenon {
namespace {

absl::Status Infer(Problem& problem) {
  const ElementwiseProgram program(problem.op->Ints("program"));
  TENON_RETURN_IF_ERROR(program.Check());
  TENON_ASSIGN_OR_RETURN(problem.outputs[0],
                         program.ResultLayout(problem, ProgramInputs::Of(problem.inputs)));
  return absl::OkStatus();
}

constexpr OpDef kFusedElementwiseOps[] = {
    {.name = "FusedElementwise",
     .summary = "Several elementwise operators in one pass over memory.",
     .inputs = {{"inputs", kPlainDTypes, kVariadic}},
     .outputs = {{"output"}},
     .attributes = {{"program", AttributeType::kInts, kRequired}},
     .infer = Infer,
     .traits = kPrivate | kTakesSymbols},
};

}  // namespace

std::span<const OpDef> FusedElementwiseOps() { return kFusedElementwiseOps; }

}  // namespace tenon
