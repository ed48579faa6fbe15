#include "core/ops/fused/reductions.h"

#include "core/ops/nn/activation.h"
#include "core/ops/nn/standardization.h"
#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"
#include "core/ops/tensor/reduce.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kInt;
using AttributeType::kInts;

absl::Status CheckProgram(const ElementwiseProgram& program, size_t inputs) {
  TENON_RETURN_IF_ERROR(program.Check());
  return MapsFloats(program, inputs)
             ? absl::OkStatus()
             : InvalidError("the program must compute in f32, from the first ", inputs, " inputs");
}

absl::Status InferReduce(Problem& problem) {
  const Operator& op = *problem.op;
  if (problem.inputs.size() > kMostReducedInputs)
    return InvalidError("there are more than ", kMostReducedInputs, " inputs");
  const ElementwiseProgram program(op.Ints("program"));
  TENON_RETURN_IF_ERROR(CheckProgram(program, problem.inputs.size()));
  Dims shape;
  for (const View& input : problem.inputs) {
    TENON_ASSIGN_OR_RETURN(shape, Broadcast(problem, shape, input.shape));
  }
  TENON_ASSIGN_OR_RETURN(const Layout mapped,
                         program.ResultLayout(problem, ProgramInputs::Of(problem.inputs), shape));
  TENON_RETURN_IF_ERROR(CheckLengths(problem, mapped.shape));
  return ResolveReduction(problem, op.Flag("mean") ? ReduceKind::kMean : ReduceKind::kSum, mapped,
                          Dims(op.Ints("axes")));
}

absl::Status InferGroupNorm(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 2));
  const ElementwiseProgram program(problem.op->Ints("program"));
  if (!program.empty()) TENON_RETURN_IF_ERROR(CheckProgram(program, 1));
  // A scale that was a Mul's operand lines up with the channels only at one rank.
  const View& x = problem.inputs[0];
  Dims weights = Dims::Filled(problem.inputs[1].rank() == 1 ? 1 : x.rank() - 1, 1);
  weights[0] = x.shape[1];
  return ResolveGroupNorm(problem, weights);
}

constexpr DTypeSet kF32 = {DType::kF32};

constexpr OpDef kFusedReductionOps[] = {
    {.name = "FusedGroupNormalization",
     .summary = "A normalisation of groups, or else of single channels, and then an activation.",
     .inputs = {{"X", kF32}, {"scale", kF32}, {"bias", kF32}},
     .outputs = {{"Y"}},
     .attributes = {{"epsilon", kFloat, "1e-5"}, {"num_groups", kInt}, kActivationProgram},
     .infer = InferGroupNorm,
     .traits = kPrivate | kTakesSymbols},
    {.name = "FusedReduce",
     .summary = "The sum or mean of elementwise results, which are never stored.",
     .inputs = {{"inputs", kF32, kVariadic}},
     .outputs = {{"reduced"}},
     .attributes = {{"axes", kInts},
                    {"keepdims", kInt, "1"},
                    {"mean", kInt, "0"},
                    {"program", kInts, kRequired}},
     .infer = InferReduce,
     .traits = kPrivate | kTakesSymbols | kSumsProducts},
};

}  // namespace

bool MapsFloats(const ElementwiseProgram& program, size_t inputs) {
  for (int value = 0; value < program.size(); ++value) {
    const Instruction read = program[value];
    if (read.reads_input() && (read.primitive != Primitive::kInput || read.input >= inputs ||
                               read.dtype() != DType::kF32))
      return false;
  }
  return CanBeActivation(program) && OperandCount(program.back().primitive) != 0;
}

Dims MappedShape(std::span<const View> inputs) {
  Dims shape;
  for (const View& input : inputs) shape = BroadcastShapes(shape, input.shape).value_or(shape);
  return shape;
}

std::span<const OpDef> FusedReductionOps() { return kFusedReductionOps; }

}  // namespace tenon
