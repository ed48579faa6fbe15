#include "core/ops/nn/unpool.h"

#include "core/ops/nn/window.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kInts;

absl::Status InferMaxUnpool(Problem& problem) {
  const View& x = problem.inputs[0];
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 3));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 1, x.shape));
  const Dims kernel(problem.op->Ints("kernel_shape"));
  TENON_ASSIGN_OR_RETURN(const Window window,
                         ResolveTransposedWindow(*problem.op, x.shape.slice(2), kernel));
  Dims shape = x.shape.slice(0, 2);
  shape.append(window.input);
  if (problem.inputs[2].present()) {
    TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, {x.rank()}));
    TENON_ASSIGN_OR_RETURN(shape, ReadDims(problem, 2));
    if (shape.contains(0) && !x.empty()) {
      return InvalidError("an 'output_shape' of ", shape, " has no place for the elements of 'X'");
    }
  }
  problem.SetOutputLike(0, x.dtype, shape, x);
  return absl::OkStatus();
}

constexpr OpDef kUnpoolOps[] = {
    {.name = "MaxUnpool",
     .summary = "Puts MaxPool's results back at their positions, among zeros.",
     .inputs = {{"X", kFloats},
                {"I", {DType::kI64}},
                {"output_shape", {DType::kI64}, kOptional | kShaping}},
     .outputs = {{"output"}},
     .attributes = {{"kernel_shape", kInts, kRequired}, {"pads", kInts}, {"strides", kInts}},
     .infer = InferMaxUnpool,
     .traits = kExact},
};

}  // namespace

std::span<const OpDef> UnpoolOps() { return kUnpoolOps; }

}  // namespace tenon
