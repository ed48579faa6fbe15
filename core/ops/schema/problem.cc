#include "core/ops/schema/problem.h"

#include <algorithm>

#include "core/ops/schema/control.h"
#include "core/ops/schema/symbols.h"

namespace tenon {
namespace {

absl::Status CheckInput(const OperandSpec& spec, const View& input, DType first) {
  if (!input.present()) {
    if (spec.Is(kOptional)) return absl::OkStatus();
    return InvalidError("input '", spec.name, "' is missing");
  }
  if (spec.Is(kLikeFirst) && input.dtype != first) {
    return InvalidError("input '", spec.name, "' must be ", first, " like the first input, got ",
                        input.dtype);
  }
  if (!spec.dtypes.contains(input.dtype)) {
    return UnsupportedError("input '", spec.name, "' must be one of ", spec.dtypes.ToString(),
                            ", got ", input.dtype);
  }
  TENON_RETURN_IF_ERROR(input.CheckPacking());
  if (spec.Is(kShaping) && input.data == nullptr && !input.empty()) {
    return InvalidError("the values of input '", spec.name, "' are needed for the output's shape");
  }
  return absl::OkStatus();
}

absl::Status FinishOutput(const Problem& problem, const OperandSpec& spec, Layout& output) {
  if (!output.present()) return InternalError("it was not inferred");
  if (!kPlainDTypes.contains(output.dtype) && !spec.dtypes.contains(output.dtype)) {
    return UnsupportedError("it cannot be ", output.dtype, "; add a Cast");
  }
  if (kPacked.contains(output.dtype)) output = Layout::Dense(output.dtype, output.shape);
  return CheckLengths(problem, output.shape);
}

}  // namespace

absl::Status Problem::Resolve(const Operator& resolved_op, std::span<const View> given_inputs,
                              size_t output_count) {
  op = &resolved_op;
  const OpDef& def = op->def();
  if (IsInterpreted(def)) return UnsupportedError("it runs only as a node of a model");
  if (symbolic && !def.Is(kTakesSymbols)) return UnsupportedError("it needs real lengths");
  TENON_RETURN_IF_ERROR(op->CheckCounts(given_inputs.size(), output_count));
  inputs.assign(given_inputs.begin(), given_inputs.end());
  inputs.resize(std::max(inputs.size(), def.inputs.size()));
  for (size_t i = 0; i < inputs.size(); ++i) {
    TENON_RETURN_IF_ERROR(CheckInput(def.input(i), inputs[i], inputs[0].dtype));
    if (!def.input(i).Is(kShaping)) inputs[i].data = nullptr;
  }
  outputs.assign(output_count, Layout());
  updates_output = false;

  TENON_RETURN_IF_ERROR(def.infer(*this));

  for (View& input : inputs) input.data = nullptr;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const absl::Status status = FinishOutput(*this, def.output(i), outputs[i]);
    if (!status.ok()) return Within(absl::StrCat("output '", def.output(i).name, "'"), status);
  }
  return absl::OkStatus();
}

void Problem::CopyFrom(const Problem& other) {
  op = other.op;
  inputs = other.inputs;
  outputs = other.outputs;
  if (other.copy_resolved != nullptr) other.copy_resolved(other, *this);
  updates_output = other.updates_output;
  symbolic = other.symbolic;
}

void Problem::SetOutput(size_t index, DType dtype, const Dims& shape) {
  if (index < outputs.size()) outputs[index] = Layout::Dense(dtype, shape);
}

void Problem::SetOutputLike(size_t index, DType dtype, const Dims& shape, const Layout& model) {
  if (index >= outputs.size()) return;
  outputs[index] = model.rank() == shape.size() ? Layout::InOrder(dtype, shape, model.StrideOrder())
                                                : Layout::Dense(dtype, shape);
}

std::optional<size_t> DestinationInput(const OpDef& def) {
  for (size_t i = 0; i < def.inputs.size(); ++i) {
    if (def.input(i).Is(kDestination)) return i;
  }
  return std::nullopt;
}

}  // namespace tenon
